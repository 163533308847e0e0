"""One query against one collection, from its text to its best documents."""

import math
from dataclasses import dataclass

import numpy as np

from bm25_service.config import Config
from bm25_service.errors import invalid
from bm25_service.index import bitmaps
from bm25_service.index.layout import Layout
from bm25_service.jit import Array
from bm25_service.search.collection import Collection, Statistics
from bm25_service.search.filters import passing
from bm25_service.search.formulas import BASELINES, IDF, Curve
from bm25_service.search.lists import Scorer
from bm25_service.search.matching import apply_operator, apply_phrases
from bm25_service.search.phrases import NO_PHRASES
from bm25_service.search.query import Query, SearchedField
from bm25_service.search.query_terms import weighted_terms
from bm25_service.search.terms import document_frequencies, holding_at_least, look_up
from bm25_service.search.topk import Goal, top_k


@dataclass(slots=True)
class Ranking:
    hits: Array  # the requested page of heap.HIT, best first
    total: int | None
    weights: dict[str, float]  # by term, in query order; `frequencies` and `idfs` follow it
    frequencies: list[int]
    idfs: list[float]
    ceiling: float  # what `normalized_score` divides by
    statistics: Statistics
    fields: list[SearchedField]
    scorer: Scorer


def rank(
    collection: Collection, layout: Layout, query: Query, config: Config, chosen: Array | None = None
) -> Ranking:
    """Rank the documents that match, or else those in the bitmap `chosen`, matching or not."""
    assert query.top_k is not None
    fields, weights = query.searched_fields(layout), weighted_terms(query, layout.analyzer)
    limits, wanted = config.limits, query.offset + query.top_k
    if len(weights) > limits.max_query_terms:
        raise invalid(f"Has more distinct terms than {limits.describe('max_query_terms')}.", "query")
    if wanted > limits.max_results and (query.ids is None or query.top_k > len(query.ids)):
        raise invalid(f"offset + top_k is over {limits.describe('max_results')}.", "top_k")

    parts, terms = collection.parts(query.case_sensitive), list(weights)
    words, numbers = look_up(parts, terms), np.array([field.number for field in fields])
    allowed = passing(collection, query.filter)
    if query.statistics == "filter" and query.filter:
        statistics = collection.statistics_of(allowed)
        frequencies = document_frequencies(parts, words, numbers, allowed, False).tolist()
    else:
        statistics = collection.statistics
        frequencies = document_frequencies(
            parts, words, numbers, collection.live, not collection.has_deletes
        ).tolist()

    idf = IDF[query.idf]
    idfs = [1.0 if query.formula == "tf" else idf(statistics.documents, n) for n in frequencies]
    coefficients = [weight * idf for weight, idf in zip(weights.values(), idfs, strict=True)]
    curve = Curve.of(query.formula, query.k1, query.delta or 0)
    settings = [_settings(field, statistics, query.formula) for field in fields]
    scorer = Scorer(curve, words, np.array(coefficients, float), numbers, np.array(settings, float))
    ceiling = sum([each * curve.limit for each in coefficients if each > 0], 0.0)

    phrases = NO_PHRASES
    if chosen is None:
        allowed = apply_operator(allowed, query, parts, terms, numbers)
        allowed, phrases = apply_phrases(allowed, query, parts, layout.analyzer, numbers)
    else:
        allowed = allowed & chosen

    # The lists alone can count the hits, unless that takes a look at each document.
    visit_all = query.count and bool(chosen is not None or query.min_normalized_score or len(phrases.wanted))
    goal = Goal(
        size=max(1, min(wanted, statistics.documents)),
        floor=_least_score(query.min_normalized_score, ceiling),
        count_all=visit_all,
        unmatched_too=chosen is not None,
        window=64 * config.tuning.window_words,
    )
    hits, total = top_k(parts, scorer, allowed, phrases, goal)
    if query.count and not visit_all:
        total = bitmaps.size(allowed & holding_at_least(parts, words, numbers, 1, len(allowed)))
    page = hits[query.offset : wanted]
    return Ranking(
        page, total if query.count else None, weights, frequencies, idfs, ceiling, statistics, fields, scorer
    )


def normalized(score: float, ceiling: float) -> float:
    return min(score / ceiling, 1.0) if score > 0 else 0.0


def _settings(field: SearchedField, statistics: Statistics, formula: str) -> tuple[float, float, float]:
    return field.weight, 0.0 if formula in BASELINES else field.b, statistics.averages[field.number]


def _least_score(cut_off: float, ceiling: float) -> float:
    """The very float at which the normalized score, as shown, reaches the cut-off."""
    if not cut_off:
        return -math.inf
    if not ceiling:
        return math.inf
    # Halving the interval takes at most as many steps as there are exponents and digits in a float.
    low, high = 0.0, ceiling
    while low < (middle := (low + high) / 2) < high:
        low, high = (low, middle) if normalized(middle, ceiling) >= cut_off else (middle, high)
    return high
