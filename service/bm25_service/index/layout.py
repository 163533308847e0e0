"""The settings of a corpus that its index depends on."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from bm25_service.analysis.analyzer import DEPENDENCIES, Analyzer
from bm25_service.documents import TEXT
from bm25_service.sources import source_digest

# A segment is only read by the very code that wrote it. Any change to that code has the index built anew.
_CODE = source_digest("arrays", "analysis", "index")


@dataclass(frozen=True)
class Layout:
    fields: tuple[str, ...] = ()  # the searchable fields besides `text`
    analyzer: Analyzer = field(default_factory=Analyzer)

    @cached_property
    def all_fields(self) -> tuple[str, ...]:
        return (TEXT, *self.fields)

    @cached_property
    def fingerprint(self) -> str:
        """Two layouts share a fingerprint only if they turn the same documents into the same segments."""
        return hashlib.sha256(repr((_CODE, DEPENDENCIES, self)).encode()).hexdigest()[:16]
