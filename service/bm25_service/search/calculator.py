"""Scores documents that are given with the query. It builds a segment and searches it like any other."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.budget import Budget
from bm25_service.config import Config
from bm25_service.errors import invalid
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from bm25_service.model import Document, Json, Row
from bm25_service.search.collection import Collection, LiveSegment
from bm25_service.search.searcher import Searcher


class _Given:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._rows = [Row(seq, seq, *document) for seq, document in enumerate(documents)]
        self.seqs = {row.id: row.seq for row in self._rows}  # as in a corpus, the last of a repeated id stays

    def seqs_of(self, ids: Iterable[str]) -> dict[str, int]:
        return {id: self.seqs[id] for id in ids if id in self.seqs}

    def rows(self, seqs: Sequence[int]) -> list[Row]:
        return [self._rows[seq] for seq in seqs]


def score(
    documents: Sequence[Document], analyzer: Analyzer, request: Mapping[str, Any], config: Config
) -> Json:
    given = _Given(documents)
    rows = given.rows(sorted(given.seqs.values()))
    fields = {name: None for row in rows for name in msgspec.json.decode(row.fields)}
    if len(fields) > config.limits.max_fields:
        raise invalid(f"They have more fields than {config.limits.describe('max_fields')}.", "documents")
    layout = Layout(tuple(fields), analyzer)
    collection = Collection([LiveSegment.whole(build_segment(rows, layout))])
    return Searcher(collection, given, layout, {}, config, Budget(config.limits)).search(
        {"ids": list(given.seqs), **request}
    )
