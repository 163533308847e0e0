"""What a corpus's owner chooses: its fields, its analyzer and its query defaults."""

import threading
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any

import msgspec
from cachetools import LRUCache, cached

from bm25_service.documents import Json
from bm25_service.errors import InvalidRequestError
from bm25_service.index.layout import Layout
from bm25_service.search.query.options import Query
from bm25_service.search.query.synonyms import Synonyms
from bm25_service.store import long_settings
from bm25_service.store.transaction import CorpusRecord


@dataclass(frozen=True)
class Settings:
    layout: Layout = field(default_factory=Layout)
    defaults: Json = field(default_factory=dict)

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """Apply changes. `fields` and `analyzer` are replaced whole. `defaults` are merged, and null unsets
        one.
        """
        layout = self.layout
        if "fields" in changes:
            layout = replace(layout, fields=tuple(changes["fields"]))
        if "analyzer" in changes:
            layout = replace(layout, analyzer=changes["analyzer"])
        merged = self.defaults | changes.get("defaults", {})
        defaults = {key: value for key, value in merged.items() if value is not None}
        try:
            Query.resolve({}, defaults, layout).searched_fields(layout)
        except InvalidRequestError as error:
            raise error.under("defaults") from None
        return Settings(layout, defaults)

    def analyze(self, text: str, case_sensitive: bool | None = None) -> list[Json]:
        if case_sensitive is None:
            case_sensitive = self.defaults.get("case_sensitive", False)
        analyzer = self.layout.analyzer
        terms, spans, _ = analyzer.tokens([text], case_sensitive)
        return [
            {"term": term, "start": start, "end": end}
            for term, (start, end) in zip(analyzer.shown(terms), spans.tolist(), strict=True)
        ]

    def as_json(self) -> Json:
        return {**asdict(self.layout), "defaults": self.defaults}

    def encode(self) -> str:
        return long_settings.with_digest(msgspec.json.encode(self.as_json()))


def decode_settings(stored: str) -> Settings:
    """Recent settings are kept, with their analysed synonyms: short ones by count, and long ones by size."""
    return _decode_short(stored) if len(stored) <= long_settings.LONG else _decode_long(stored)


def _decode(stored: str) -> Settings:
    settings = msgspec.json.decode(stored)
    defaults = settings["defaults"]
    if "synonyms" in defaults:
        defaults["synonyms"] = Synonyms(defaults["synonyms"])
    return Settings(msgspec.convert(settings, Layout), defaults)


_decode_short = lru_cache(maxsize=1024)(_decode)
_decode_long = cached(
    LRUCache(long_settings.KEPT_CHARACTERS, lambda settings: len(settings.encode())),
    key=long_settings.key_of,
    lock=threading.Lock(),
)(_decode)


def layout_of(corpus: CorpusRecord) -> Layout:
    return decode_settings(corpus.settings).layout
