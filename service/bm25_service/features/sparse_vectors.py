"""BM25 as sparse vectors: a query's dot product with a document is that document's score.

That is exact except for a query's term with several stems. Its tf is that of a union, which no sum of
products gives. It finds the same documents, and scores the mean of what each of its stems alone would.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bm25_service.analysis.stemming import stems_of
from bm25_service.budget import Budget
from bm25_service.documents import Json
from bm25_service.errors import DocumentNotFoundError
from bm25_service.index.index_reader import are_among
from bm25_service.search.scoring.explanation import explain
from bm25_service.search.scoring.hits import hit_for
from bm25_service.search.searcher import Searcher

_ENTRY_BYTES = 32  # about what an index and its value add to an answer


def query_vectors(searcher: Searcher, request: Mapping[str, Any], texts: Sequence[str]) -> list[Json]:
    """Each term carries weight x idf."""
    pipeline = searcher.pipeline({**request, "synonyms": None})
    weightings = (pipeline.plan(text).weighting for text in texts)
    return [_vector(each.terms, each.scorer.coefficients.tolist(), searcher.budget) for each in weightings]


def document_vectors(searcher: Searcher, request: Mapping[str, Any], ids: Sequence[str]) -> list[Json]:
    """Each stem carries its tf_weight."""
    pipeline = searcher.pipeline(request)
    doc_ids = searcher.index.doc_ids_of(ids)
    vectors = []
    for id, doc_id, passes in zip(ids, doc_ids, are_among(doc_ids, pipeline.passing), strict=True):
        if not passes:
            raise DocumentNotFoundError(id)
        hit = hit_for(doc_id)
        terms = sorted({stem for term in pipeline.terms_of(hit) for stem in stems_of(term)})
        scorer = pipeline.weigher.weigh(dict.fromkeys(terms, 1.0)).scorer
        _, tf_weights = explain(pipeline.segments, scorer, hit)
        vectors.append(_vector(terms, tf_weights.tolist(), searcher.budget))
    return vectors


def _vector(terms: Iterable[str], values: Sequence[float], budget: Budget) -> Json:
    budget.check_time()
    budget.spend_bytes(_ENTRY_BYTES * len(values))
    by_index: defaultdict[int, float] = defaultdict(float)  # stores refuse an index that occurs twice
    for term, value in zip(terms, values, strict=True):
        stems = stems_of(term)
        for stem in stems:
            by_index[zlib.crc32(stem.encode())] += value / len(stems)
    indices = sorted(by_index)
    return {"indices": indices, "values": [by_index[index] for index in indices]}
