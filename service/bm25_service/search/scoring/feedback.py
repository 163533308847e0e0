"""Expand a query with the strongest terms of its best hits, after RM3 (Abdul-Jaleel et al., 2004)."""

import numpy as np

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.index.index_reader import IndexReader
from bm25_service.search.query.options import Query
from bm25_service.search.query.stopwords import barred_from_feedback
from bm25_service.search.scoring.explanation import HIT_ROW, TERM_ROW, explain
from bm25_service.search.scoring.hits import Hits
from bm25_service.search.scoring.weighting import Weigher


def expand(
    weights: dict[str, float],
    hits: Hits,
    query: Query,
    index: IndexReader,
    analyzer: Analyzer,
    weigher: Weigher,
) -> dict[str, float]:
    """The weights of the query's terms and the new ones. Their total stays, and the new terms get a share."""
    assert query.feedback is not None
    held = index.terms_of(hits["doc_id"], query.case_sensitive, weigher.field_numbers.tolist())
    barred = barred_from_feedback(query.stopwords or (), analyzer)
    new_terms = [
        term
        for term in held
        if term not in weights and (term.casefold() if query.case_sensitive else term) not in barred
    ]
    strengths = _strongest(new_terms, query.feedback["terms"], hits, query, index, weigher)
    if not strengths:
        return weights
    share = query.feedback["weight"]
    scale = share * sum(weights.values()) / sum(strengths.values())
    kept = {term: (1 - share) * weight for term, weight in weights.items()}
    return kept | {term: scale * strength for term, strength in strengths.items()}


def _strongest(
    terms: list[str], count: int, hits: Hits, query: Query, index: IndexReader, weigher: Weigher
) -> dict[str, float]:
    """A term's strength is the score that it would give each hit, divided by the hit's rank, and summed."""
    scorer = weigher.weigh(dict.fromkeys(terms, 1.0)).scorer
    counts, tf_weights = explain(index.segment_readers(query.case_sensitive), scorer, hits)
    reciprocal_ranks = 1 / np.arange(1, len(hits) + 1)
    addends = reciprocal_ranks[counts[HIT_ROW]] * tf_weights
    # The columns come by segment. They are added in the order of the hits, so that segments leave no trace
    # in how the sums are rounded.
    order = np.argsort(counts[HIT_ROW], kind="stable")
    strengths = scorer.coefficients * np.bincount(counts[TERM_ROW][order], addends[order], len(terms))
    strongest = np.argsort(-strengths, kind="stable")[:count]
    return {terms[term]: float(strengths[term]) for term in strongest if strengths[term] > 0}
