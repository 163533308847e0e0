"""A query with all its options. Values keep their JSON shapes, so that a corpus's defaults merge in."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any, NamedTuple

from bm25_service.documents import Json
from bm25_service.errors import invalid
from bm25_service.index.layout import Layout
from bm25_service.search.query.stopwords import stopword_language
from bm25_service.search.query.synonyms import Synonyms

IDFS = ("lucene", "classic", "atire")
BASELINES = ("tfidf", "tf")  # raw counts: no saturation and no length normalisation
FORMULAS = ("bm25", "bm25+", "bm25l", *BASELINES)
DEFAULT_DELTA = {"bm25+": 1.0, "bm25l": 0.5}
DEFAULT_FEEDBACK = {"documents": 10, "terms": 20, "weight": 0.3}
DEFAULT_RECENCY = {"half_life_days": 180.0, "weight": 0.5}
DEFAULT_CONTEXT = {"before": 1, "after": 1, "by": "source", "order": "position"}
DEFAULT_FACET_SIZE = 20
LANGUAGE_DEFAULTS = {"count_repeats": True, "typos": True}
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


def _option(default: object, *, in_params: bool = True, batchable: bool = False) -> Any:
    """Declare an option.

    `in_params` shows it in an answer's `params`. `batchable` says that the pipeline applies it rightly to
    several texts at once. Where any other option is set, each text is ranked alone, which is always safe.
    """
    metadata = {"in_params": in_params, "batchable": batchable}
    if isinstance(default, dict):
        return dataclasses.field(default_factory=dict, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


@dataclass(slots=True)
class Query:
    query: str = _option("", in_params=False, batchable=True)
    k1: float = _option(1.2, batchable=True)
    b: float = _option(0.75, batchable=True)
    idf: str = _option("lucene", batchable=True)
    case_sensitive: bool = _option(False, batchable=True)
    formula: str = _option("bm25", batchable=True)
    delta: float | None = _option(None, batchable=True)
    count_repeats: bool = _option(False, batchable=True)
    term_weights: Mapping[str, float] = _option({}, batchable=True)
    stopwords: str | Sequence[str] | None = _option(None, batchable=True)
    typos: bool = _option(False, batchable=True)
    synonyms: Synonyms | None = _option(None, in_params=False, batchable=True)
    fields: Sequence[str] | None = _option(None, batchable=True)
    field_b: Mapping[str, float] = _option({}, batchable=True)
    operator: str = _option("or")
    minimum_match: int = _option(1)
    phrases: Sequence[str] = _option((), in_params=False, batchable=True)
    exclude: Sequence[str] = _option((), in_params=False, batchable=True)
    filter: Json | None = _option(None, in_params=False, batchable=True)
    statistics: str = _option("corpus", batchable=True)
    ids: Sequence[str] | None = _option(None, in_params=False)
    feedback: Json | None = _option(None)
    min_normalized_score: float = _option(0.0)
    recency: Json | None = _option(None, batchable=True)
    group_by: str | None = _option(None)
    group_size: int | None = _option(None, batchable=True)
    count: bool = _option(False, in_params=False)
    facets: Sequence[str] | None = _option(None, in_params=False)
    facet_size: int = _option(DEFAULT_FACET_SIZE, in_params=False, batchable=True)
    context: Json | None = _option(None, in_params=False, batchable=True)
    top_k: int = _option(10, batchable=True)
    offset: int = _option(0)
    include: Sequence[str] = _option(DEFAULT_INCLUDE, in_params=False, batchable=True)
    # Only a query that brings vector hits reads these.
    alpha: float = _option(0.5, in_params=False, batchable=True)
    fusion: str = _option("relative_score", in_params=False, batchable=True)
    candidates: int = _option(100, in_params=False, batchable=True)

    @classmethod
    def resolve(cls, request: Mapping[str, Any], defaults: Mapping[str, Any], layout: Layout) -> "Query":
        """The request over the corpus's defaults, over the defaults that depend on other keys."""
        implied = LANGUAGE_DEFAULTS if layout.analyzer.language else {}
        query = cls(**{**implied, **defaults, **request})
        query.typos = query.typos and not query.case_sensitive
        if query.synonyms and not isinstance(query.synonyms, Synonyms):
            query.synonyms = Synonyms(query.synonyms)
        if query.ids is not None and "top_k" not in request:
            query.top_k = len(query.ids)
        if query.delta is None or query.formula not in DEFAULT_DELTA:
            query.delta = DEFAULT_DELTA.get(query.formula)
        if query.stopwords is None:
            query.stopwords = stopword_language(layout.analyzer.language) or ()
        if query.min_normalized_score and query.formula in BASELINES:
            raise invalid(f"The formula {query.formula} has no normalized score.", "min_normalized_score")
        if request.get("group_size") and query.group_by is None:
            raise invalid("Needs `group_by`.", "group_size")
        if "facet_size" in request and not query.facets:
            raise invalid("Needs `facets`.", "facet_size")
        query.group_size = None if query.group_by is None else query.group_size or 1
        if query.recency and "now" not in query.recency:
            query.recency = query.recency | {"now": datetime.now(UTC).isoformat(timespec="seconds")}
        return query

    @property
    def is_batchable(self) -> bool:
        return bool(_unbatchable_values(self) == _UNBATCHABLE_DEFAULTS)

    def params(self) -> Json:
        """The settings that an answer shows, in the form that a request gives them."""
        return dict(zip(_PARAMS, _param_values(self), strict=True))

    def searched_fields(self, layout: Layout) -> list[SearchedField]:
        """In the corpus's order, so that the order of `fields` cannot change how a sum is rounded."""
        known = layout.all_fields
        weights = dict.fromkeys(known, 1.0) if self.fields is None else _field_weights(self.fields)
        for key, names in (("fields", weights), ("field_b", self.field_b)):
            for name in names:
                if name not in known:
                    raise invalid(f"There is no field {name!r}. The fields are: {', '.join(known)}.", key)
        return [
            SearchedField(name, number, weights[name]) for number, name in enumerate(known) if name in weights
        ]


_PARAMS = [option.name for option in dataclasses.fields(Query) if option.metadata["in_params"]]
_UNBATCHABLE = [option.name for option in dataclasses.fields(Query) if not option.metadata["batchable"]]
_param_values = attrgetter(*_PARAMS)
_unbatchable_values = attrgetter(*_UNBATCHABLE)
_UNBATCHABLE_DEFAULTS = _unbatchable_values(Query())


def _field_weights(fields: Sequence[str]) -> dict[str, float]:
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
