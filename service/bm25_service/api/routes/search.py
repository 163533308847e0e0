"""Rank documents, and see how text is analysed."""

from flask import Blueprint

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.api.context import catalog
from bm25_service.api.operations import Operation
from bm25_service.api.schemas.answers import (
    AnalysisSchema,
    BatchResultSchema,
    ExplanationSchema,
    ResultSchema,
)
from bm25_service.api.schemas.corpora import ScoreRequestSchema
from bm25_service.api.schemas.queries import (
    AnalyzeRequestSchema,
    BatchRequestSchema,
    ExplainRequestSchema,
    QuerySchema,
)
from bm25_service.documents import Json
from bm25_service.features import calculator
from bm25_service.features.batch import search_all
from bm25_service.features.explain import inquiry

blueprint = Blueprint("search", __name__, url_prefix="/v1")


@blueprint.post("/corpora/<name>/query")
@Operation(
    QuerySchema,
    ResultSchema,
    example={"query": "reset password", "k1": 1.2, "b": 0.75, "top_k": 3},
    kind="search",
)
def query(name: str, body: Json) -> Json:
    """Rank a corpus's documents, and show what each term contributes.

    A hit is a document that shares a term with the query. Results are never padded.
    """
    with catalog().snapshot(name) as snapshot:
        return snapshot.searcher.search(body)


@blueprint.post("/corpora/<name>/explain")
@Operation(
    ExplainRequestSchema,
    ExplanationSchema,
    example={"query": "reset password", "ids": ["locked"]},
    kind="batch",
)
def explain(name: str, body: Json) -> Json:
    """Say why a query does not find some documents, or where it ranks them.

    Send the query as it was, with `ids`. Each document gets its rank in the whole ranking, or every rule that
    removes it, and the words that it lacks.
    """
    ids = body.pop("ids")
    with catalog().snapshot(name) as snapshot:
        return inquiry.explain(snapshot.searcher, body, ids)


@blueprint.post("/corpora/<name>/batch")
@Operation(
    BatchRequestSchema,
    BatchResultSchema,
    example={"queries": [{"query": "reset"}, {"query": "login"}]},
    kind="batch",
)
def batch(name: str, body: Json) -> Json:
    """Run many queries on one snapshot."""
    with catalog().snapshot(name) as snapshot:
        return {"results": search_all(snapshot.searcher, body["queries"])}


@blueprint.post("/corpora/<name>/analyze")
@Operation(AnalyzeRequestSchema, AnalysisSchema, example={"text": "Straße 42, 北京"})
def analyze(name: str, body: Json) -> Json:
    """Show the terms that the corpus's analyzer makes of a text."""
    return {"tokens": catalog().settings(name).analyze(**body)}


@blueprint.post("/score")
@Operation(
    ScoreRequestSchema, ResultSchema, example={"query": "red fox", "documents": ["a red fox", "a grey wolf"]}
)
def score(body: Json) -> Json:
    """Rank the given documents against each other, and store nothing.

    Every document is ranked, also one that shares no term with the query.
    """
    documents = body.pop("documents")
    analyzer = body.pop("analyzer", Analyzer())
    return calculator.score(documents, analyzer, body, catalog().config)
