"""BM25 as sparse vectors: a query's dot product with a document is that document's score."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bm25_service.documents import Json
from bm25_service.errors import DocumentNotFoundError
from bm25_service.search.query.clauses import ParsedText
from bm25_service.search.scoring.explanation import explain
from bm25_service.search.scoring.feedback import weigh_query
from bm25_service.search.searcher import Searcher
from bm25_service.search.topk import heap

_ENTRY_BYTES = 32


def query_vectors(searcher: Searcher, request: Mapping[str, Any], texts: Sequence[str]) -> list[Json]:
    """Each term carries weight x idf."""
    weightings = (weigh_query(searcher.pipeline({**request, "query": text}))[0] for text in texts)
    return [_vector(searcher, each.terms, each.scorer.coefficients.tolist()) for each in weightings]


def document_vectors(searcher: Searcher, request: Mapping[str, Any], ids: Sequence[str]) -> list[Json]:
    """Each term carries its tf_weight."""
    pipeline, vectors = searcher.pipeline(request), []
    fields = [field.number for field in pipeline.fields]
    doc_ids = searcher.index.doc_ids_of(ids)
    for id, doc_id, passes in zip(ids, doc_ids, pipeline.passes(doc_ids), strict=True):
        if not passes:
            raise DocumentNotFoundError(id)
        hit = heap.hit_for(doc_id)
        terms = searcher.index.terms_of(hit["doc_id"], pipeline.query.case_sensitive, fields)
        scorer = pipeline.weigh(ParsedText(dict.fromkeys(terms, 1.0))).scorer
        vectors.append(
            _vector(
                searcher,
                terms,
                explain(pipeline.segments, scorer, hit)[1].tolist(),
            )
        )
    return vectors


def _vector(searcher: Searcher, terms: Iterable[str], values: Sequence[float]) -> Json:
    searcher.budget.check_time()
    searcher.budget.spend_bytes(_ENTRY_BYTES * len(values))
    by_index: defaultdict[int, float] = defaultdict(float)  # stores refuse an index that occurs twice
    for term, value in zip(terms, values, strict=True):
        by_index[zlib.crc32(term.encode())] += value
    indices = sorted(by_index)
    return {"indices": indices, "values": [by_index[index] for index in indices]}
