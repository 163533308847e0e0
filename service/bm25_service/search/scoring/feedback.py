"""Expand a query with the strongest terms of its best hits, after RM3 (Abdul-Jaleel et al., 2004)."""

import numpy as np

from bm25_service.jit import Array
from bm25_service.search.pipeline import Contest, Ranker, Weighting
from bm25_service.search.query.clauses import QueryTerms
from bm25_service.search.query.stopwords import barred_from_feedback
from bm25_service.search.scoring.explanation import explain

DEFAULT_FEEDBACK = {"documents": 10, "terms": 20, "weight": 0.3}


def weigh_query(ranker: Ranker, ignored: Array | None = None) -> tuple[Weighting, Contest]:
    """The query's terms, with those of feedback if it asks for them. Operators count its own terms alone.

    The documents in the bitmap `ignored` do not compete, so feedback does not read them either.
    """
    (own,) = ranker.terms_of([ranker.query.query])
    weighting, contest, feedback = ranker.weigh(own), ranker.matching(own), ranker.query.feedback
    if ignored is not None:
        contest = contest._replace(allowed=contest.allowed & ~ignored)
    if feedback and feedback["weight"]:
        hits = ranker.best(weighting.scorer, contest, feedback["documents"])
        strengths = strongest_terms(ranker, own.weights, hits, feedback["terms"])
        weighting = ranker.weigh(own._replace(weights=expanded(own.weights, strengths, feedback["weight"])))
    return weighting, contest


def strongest_terms(ranker: Ranker, own: dict[str, float], hits: Array, count: int) -> dict[str, float]:
    """By the BM25 score that each would give the hits, summed. A better hit has more say."""
    held = ranker.collection.terms_of(
        hits["slot"], ranker.query.case_sensitive, [each.number for each in ranker.fields]
    )
    barred = barred_from_feedback(ranker.query.stopwords or (), ranker.layout.analyzer)
    folded = map(str.casefold, held) if ranker.query.case_sensitive else held
    terms = [term for term, word in zip(held, folded, strict=True) if term not in own and word not in barred]
    scorer = ranker.weigh(QueryTerms(dict.fromkeys(terms, 1.0))).scorer
    (owners, numbers, *_), tf_weights = explain(ranker.parts, scorer, hits)
    say = 1 / np.arange(1, len(hits) + 1)
    order = np.argsort(owners, kind="stable")  # they come by segment, which must not decide how sums round
    strengths = scorer.coefficients * np.bincount(
        numbers[order], (say[owners] * tf_weights)[order], len(terms)
    )
    strongest = np.argsort(-strengths, kind="stable")[:count]
    return {terms[term]: float(strengths[term]) for term in strongest if strengths[term] > 0}


def expanded(own: dict[str, float], strengths: dict[str, float], share: float) -> dict[str, float]:
    """The total weight stays, and the new terms get `share` of it."""
    if not strengths:
        return own
    scale = share * sum(own.values()) / sum(strengths.values())
    kept = {term: (1 - share) * weight for term, weight in own.items()}
    return kept | {term: scale * strength for term, strength in strengths.items()}
