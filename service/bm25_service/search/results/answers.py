"""Rankings in the API's shape: hits, terms, statistics and settings."""

from itertools import pairwise

import msgspec

from bm25_service.documents import Json
from bm25_service.jit import Array
from bm25_service.search.pipeline import Pipeline, Weighting
from bm25_service.search.results.hits import ENTRY_BYTES, ReadRows, describe_hits


class Term(msgspec.Struct, gc=False):
    term: str
    df: int
    idf: float
    weight: float


def describe(pipeline: Pipeline, weighting: Weighting, page: Array, read_rows: ReadRows) -> list[Json]:
    """A result for each of the weighting's queries."""
    pipeline.budget.spend_bytes(ENTRY_BYTES * len(weighting.terms))
    frequencies, idfs = weighting.frequencies.tolist(), weighting.idfs.tolist()
    terms = list(map(Term, weighting.terms, frequencies, idfs, weighting.weights))
    stats = {"documents": pipeline.statistics.documents, "avgdl": pipeline.statistics.averages[0]}
    params, spans = _params(pipeline), pairwise(weighting.scorer.starts.tolist())
    hits_by_query = describe_hits(pipeline, weighting, page, read_rows)
    return [
        {"hits": hits, "terms": terms[start:end], "dropped": dropped, "stats": stats, "params": params}
        for hits, (start, end), dropped in zip(hits_by_query, spans, weighting.dropped, strict=True)
    ]


def _params(pipeline: Pipeline) -> Json:
    """In the form that a request gives them."""
    query = pipeline.query
    return {
        "k1": query.k1,
        "b": query.b,
        "idf": query.idf,
        "case_sensitive": query.case_sensitive,
        "formula": query.formula,
        "delta": query.delta,
        "count_repeats": query.count_repeats,
        "term_weights": query.term_weights,
        "stopwords": query.stopwords,
        "fields": query.fields or [field.name for field in pipeline.fields],
        "field_b": query.field_b,
        "operator": query.operator,
        "minimum_match": query.minimum_match,
        "statistics": query.statistics,
        "feedback": query.feedback,
        "min_normalized_score": query.min_normalized_score,
        "top_k": query.top_k,
        "offset": query.offset,
    }
