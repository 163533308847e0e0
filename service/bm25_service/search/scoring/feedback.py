"""Expand a query with the strongest terms of its best hits, after RM3 (Abdul-Jaleel et al., 2004)."""

import numpy as np

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.analysis.stemming import stems_of, united
from bm25_service.search.query.options import Query
from bm25_service.search.query.stopwords import barred_from_feedback
from bm25_service.search.query.synonyms import claimed_by
from bm25_service.search.scoring.explanation import HIT_ROW, TERM_ROW, explain
from bm25_service.search.scoring.hits import Hits
from bm25_service.search.scoring.weighting import Weigher

# Long documents hold a great many terms. They are tried this many at a time, which bounds the memory and the
# time between two looks at the clock.
_TERMS_AT_ONCE = 4096


def candidate_terms(
    weights: dict[str, float], held: list[str], query: Query, analyzer: Analyzer
) -> list[str]:
    """Those of the terms that the best hits hold which are neither in the query nor stop words."""
    barred = barred_from_feedback(query.stopwords or (), analyzer)
    in_query = {stem for term in weights for stem in claimed_by(term)}
    if analyzer.has_two_stems and not query.case_sensitive:
        barred |= in_query
        free = [term for term in held if barred.isdisjoint(stems_of(term))]
        return list(dict.fromkeys(united(free).values()))
    return [
        term
        for term in held
        if term not in in_query and (term.casefold() if query.case_sensitive else term) not in barred
    ]


def strongest_terms(terms: list[str], count: int, hits: Hits, weigher: Weigher) -> dict[str, float]:
    """A term's strength is the score that it would give each hit, divided by the hit's rank, and summed."""
    strengths = np.empty(len(terms))
    reciprocal_ranks = 1 / np.arange(1, len(hits) + 1)
    for first in range(0, len(terms), _TERMS_AT_ONCE):
        some = terms[first : first + _TERMS_AT_ONCE]
        scorer = weigher.weigh(dict.fromkeys(some, 1.0)).scorer
        counts, tf_weights = explain(weigher.segments, scorer, hits)
        addends = reciprocal_ranks[counts[HIT_ROW]] * tf_weights
        # The columns come by segment. They are added in the order of the hits, so that segments leave no
        # trace in how the sums are rounded.
        order = np.argsort(counts[HIT_ROW], kind="stable")
        sums = np.bincount(counts[TERM_ROW][order], addends[order], len(some))
        strengths[first : first + len(some)] = scorer.coefficients * sums
    strongest = np.argsort(-strengths, kind="stable")[:count]
    return {terms[term]: float(strengths[term]) for term in strongest if strengths[term] > 0}


def expanded(weights: dict[str, float], strengths: dict[str, float], share: float) -> dict[str, float]:
    """The weights of the query's terms and the new ones. Their total stays, and the new ones get `share`."""
    if not strengths:
        return weights
    scale = share * sum(weights.values()) / sum(strengths.values())
    kept = {term: (1 - share) * weight for term, weight in weights.items()}
    return kept | {term: scale * strength for term, strength in strengths.items()}
