"""A query with all its options. Values keep their JSON shapes, so that a corpus's defaults merge in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bm25_service.documents import Json
from bm25_service.errors import invalid
from bm25_service.index.layout import Layout
from bm25_service.search.query.stopwords import stopword_language
from bm25_service.search.scoring.formulas import BASELINES, DEFAULT_DELTA

OPERATORS = ("or", "and", "and_cross")
STATISTICS = ("corpus", "filter")
DEFAULT_INCLUDE = ("text", "fields", "metadata", "contributions")
INCLUDES = (*DEFAULT_INCLUDE, "highlights")

FIELD_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}"
WEIGHTED_FIELD = re.compile(rf"({FIELD_NAME})(?:\^([0-9]+(?:\.[0-9]*)?|\.[0-9]+))?")
MAX_WEIGHT = 1_000_000


class SearchedField(NamedTuple):
    name: str
    number: int
    weight: float


@dataclass(slots=True)
class Query:
    query: str = ""
    k1: float = 1.2
    b: float = 0.75
    idf: str = "lucene"
    case_sensitive: bool = False
    formula: str = "bm25"
    delta: float | None = None
    count_repeats: bool = False
    term_weights: Mapping[str, float] = field(default_factory=dict)
    stopwords: str | Sequence[str] | None = None
    fields: Sequence[str] | None = None
    field_b: Mapping[str, float] = field(default_factory=dict)
    operator: str = "or"
    minimum_match: int = 1
    phrases: Sequence[str] = ()
    exclude: Sequence[str] = ()
    filter: Json | None = None
    statistics: str = "corpus"
    ids: Sequence[str] | None = None
    min_normalized_score: float = 0.0
    feedback: Json | None = None
    count: bool = False
    top_k: int = 10
    offset: int = 0
    include: Sequence[str] = DEFAULT_INCLUDE

    @classmethod
    def resolve(cls, request: Mapping[str, Any], defaults: Mapping[str, Any], layout: Layout) -> "Query":
        """The request over the corpus's defaults, over the defaults that depend on other keys."""
        query = cls(**{**defaults, **request})
        if query.ids is not None and "top_k" not in request:
            query.top_k = len(query.ids)
        if query.delta is None or query.formula not in DEFAULT_DELTA:
            query.delta = DEFAULT_DELTA.get(query.formula)
        if query.stopwords is None:
            query.stopwords = stopword_language(layout.analyzer.language) or ()
        if query.min_normalized_score and query.formula in BASELINES:
            raise invalid(f"The formula {query.formula} has no normalized score.", "min_normalized_score")
        return query

    @property
    def is_plain(self) -> bool:
        """Whether it asks for just the best hits, among documents that do not depend on its terms."""
        narrows = self.operator != "or" or self.minimum_match > 1 or self.min_normalized_score
        extras = self.feedback or self.count or self.offset or "highlights" in self.include
        return not (narrows or extras) and self.ids is None

    def searched_fields(self, layout: Layout) -> list[SearchedField]:
        """In the corpus's order, so that the order of `fields` cannot change how a sum is rounded."""
        known = layout.all_fields
        weights = dict.fromkeys(known, 1.0) if self.fields is None else _weights(self.fields)
        for key, names in (("fields", weights), ("field_b", self.field_b)):
            for name in names:
                if name not in known:
                    raise invalid(f"There is no field {name!r}. The fields are: {', '.join(known)}.", key)
        return [
            SearchedField(name, number, weights[name]) for number, name in enumerate(known) if name in weights
        ]


def _weights(fields: Sequence[str]) -> dict[str, float]:
    weights = {}
    for index, text in enumerate(fields):
        match = WEIGHTED_FIELD.fullmatch(text)
        if not match or not 1 / MAX_WEIGHT <= float(match[2] or 1) <= MAX_WEIGHT:
            problem = f"Must be a name, or name^weight with a weight from {1 / MAX_WEIGHT:f} to {MAX_WEIGHT}."
            raise invalid(problem, "fields", index)
        if match[1] in weights:
            raise invalid(f"The field {match[1]!r} is listed twice.", "fields", index)
        weights[match[1]] = float(match[2] or 1)
    return weights
