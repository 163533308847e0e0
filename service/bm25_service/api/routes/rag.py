"""The endpoints for RAG pipelines: fuse with a vector store, rerank, or export sparse vectors."""

from contextlib import suppress
from uuid import uuid4

from flask import Blueprint

from bm25_service.api.context import catalog
from bm25_service.api.operations import Operation
from bm25_service.api.schemas.answers import HybridResultSchema, RerankResultSchema, VectorsSchema
from bm25_service.api.schemas.rag import (
    HybridRequestSchema,
    RerankRequestSchema,
    VectorsRequestSchema,
    texts_to_rank,
)
from bm25_service.documents import TEXT, Json
from bm25_service.errors import CorpusNotFoundError
from bm25_service.features.hybrid import hybrid
from bm25_service.features.rerank import rerank
from bm25_service.features.sparse_vectors import document_vectors, query_vectors

blueprint = Blueprint("rag", __name__)

_VECTOR_HITS = [{"id": "locked", "score": 0.81}, {"id": "reset", "score": 0.77}]
_reranking = Operation(
    RerankRequestSchema,
    RerankResultSchema,
    example={
        "model": "help",
        "query": "reset password",
        "documents": ["Pay an invoice.", "Reset your password."],
    },
    kind="search",
    corpus_key="model",
)


@blueprint.post("/v1/corpora/<name>/hybrid")
@Operation(
    HybridRequestSchema,
    HybridResultSchema,
    example={"query": "reset password", "vector_hits": _VECTOR_HITS},
    kind="search",
)
def hybrid_query(name: str, body: Json) -> Json:
    """Fuse the keyword ranking with your vector store's hits.

    Each vector hit that shares a term with the query gets its exact BM25 score, also outside the keyword
    top. The filter, `phrases` and `exclude` bind both legs. The order does not depend on `top_k` or `offset`.
    The service makes no outbound call.
    """
    vector_hits = body.pop("vector_hits")
    with catalog().snapshot(name) as snapshot:
        return hybrid(snapshot.searcher, body, vector_hits)


@blueprint.post("/v1/corpora/<name>/vectors")
@Operation(VectorsRequestSchema, VectorsSchema, example={"queries": ["reset password"]})
def vectors(name: str, body: Json) -> Json:
    """Sparse vectors whose dot products are BM25 scores.

    An index is the CRC-32 of the term's UTF-8, so two terms can collide. Vectors age as the corpus changes.
    """
    ids = body.pop("ids", None)
    texts = body.pop("queries", None)
    with catalog().snapshot(name) as snapshot:
        if ids is None:
            return {"vectors": query_vectors(snapshot.searcher, body, texts)}
        return {"vectors": document_vectors(snapshot.searcher, body, ids)}


@blueprint.post("/v1/rerank")
@_reranking
def rerank_v1(body: Json) -> Json:
    """Rerank texts, in the shape of Cohere's v1 API."""
    return _rerank(body, "1")


@blueprint.post("/v2/rerank")
@_reranking
def rerank_v2(body: Json) -> Json:
    """Rerank texts, in the shape of Cohere's v2 API."""
    return _rerank(body, "2")


def _rerank(body: Json, version: str) -> Json:
    texts = texts_to_rank(body)
    corpus = None
    if body.get("model"):
        with suppress(CorpusNotFoundError), catalog().snapshot(body["model"]) as snapshot:
            corpus = snapshot.searcher  # only its index is read, which outlives the snapshot
    results = rerank(body["query"], texts, body.get("top_n") or len(texts), corpus, catalog().config)
    if body.get("return_documents"):
        for result in results:
            document = body["documents"][result["index"]]
            given_keys = document if isinstance(document, dict) else {}
            result["document"] = {TEXT: texts[result["index"]]} | given_keys
    return {"id": str(uuid4()), "results": results, "meta": {"api_version": {"version": version}}}
