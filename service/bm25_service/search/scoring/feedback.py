"""Expand a query with the strongest terms of its best hits, after RM3 (Abdul-Jaleel et al., 2004)."""

import numpy as np

from bm25_service.jit import Array
from bm25_service.search.pipeline import Eligible, Pipeline, Weighting
from bm25_service.search.query.clauses import ParsedText
from bm25_service.search.query.stopwords import barred_from_feedback
from bm25_service.search.scoring.explanation import explain

DEFAULT_FEEDBACK = {"documents": 10, "terms": 20, "weight": 0.3}


def weigh_query(pipeline: Pipeline, ignored: Array | None = None) -> tuple[Weighting, Eligible]:
    """The query's terms, with those of feedback if it asks for them. Operators count its own terms alone.

    The documents in the bitmap `ignored` do not compete, so feedback does not read them either.
    """
    (own,) = pipeline.terms_of([pipeline.query.query])
    weighting, eligible, feedback = pipeline.weigh(own), pipeline.matching(own), pipeline.query.feedback
    if ignored is not None:
        eligible = eligible._replace(allowed=eligible.allowed & ~ignored)
    if feedback and feedback["weight"]:
        hits = pipeline.best(weighting.scorer, eligible, feedback["documents"])
        strengths = strongest_terms(pipeline, own.weights, hits, feedback["terms"])
        weighting = pipeline.weigh(own._replace(weights=expanded(own.weights, strengths, feedback["weight"])))
    return weighting, eligible


def strongest_terms(pipeline: Pipeline, own: dict[str, float], hits: Array, count: int) -> dict[str, float]:
    """By the BM25 score that each would give the hits, summed. A better hit has more say."""
    held = pipeline.index.terms_of(
        hits["doc_id"], pipeline.query.case_sensitive, [each.number for each in pipeline.fields]
    )
    barred = barred_from_feedback(pipeline.query.stopwords or (), pipeline.layout.analyzer)
    folded = map(str.casefold, held) if pipeline.query.case_sensitive else held
    terms = [term for term, word in zip(held, folded, strict=True) if term not in own and word not in barred]
    scorer = pipeline.weigh(ParsedText(dict.fromkeys(terms, 1.0))).scorer
    (owners, numbers, *_), tf_weights = explain(pipeline.segments, scorer, hits)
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
