"""Dify's external knowledge API, with the error codes that its contract asks for."""

from flask import Blueprint, Response, request

from bm25_service.api.context import catalog
from bm25_service.api.operations import Operation
from bm25_service.api.problems import service_problem, status_of
from bm25_service.api.schemas.dify import DifyRequestSchema, DifyResultSchema
from bm25_service.documents import Json
from bm25_service.errors import (
    CorpusNotFoundError,
    ForbiddenError,
    InvalidTokenError,
    ServiceError,
    UnauthorizedError,
)
from bm25_service.features.dify.retrieval import retrieve

blueprint = Blueprint("dify", __name__, url_prefix="/v1/dify")

_ERROR_CODES = {
    UnauthorizedError: 1001,
    InvalidTokenError: 1002,
    ForbiddenError: 1002,
    CorpusNotFoundError: 2001,
}
_EXAMPLE = {
    "knowledge_id": "help",
    "query": "reset password",
    "retrieval_setting": {"top_k": 3, "score_threshold": 0.0},
    "metadata_condition": {"conditions": [{"name": "year", "comparison_operator": "≥", "value": 2020}]},
}


@blueprint.post("/retrieval")
@Operation(
    DifyRequestSchema,
    DifyResultSchema,
    example=_EXAMPLE,
    problems=[404],
    kind="search",
    corpus_key="knowledge_id",
)
def dify_retrieval(body: Json) -> Json:
    """Search a corpus, as an external knowledge base of Dify.

    Give Dify this path without `/retrieval` as the endpoint. A wrong key gets a 403 here.
    """
    filter = body.get("metadata_condition") or {}
    setting = body["retrieval_setting"]
    threshold = setting.get("score_threshold") or 0
    with catalog().snapshot(body["knowledge_id"]) as snapshot:
        return {"records": retrieve(snapshot.searcher, body["query"], filter, setting["top_k"], threshold)}


@blueprint.errorhandler(ServiceError)
def _problem(error: ServiceError) -> Response:
    """Dify tries a key when its user saves it, and takes only a 403 to mean that the key is wrong.

    A token that is not valid gets a 401, as it does everywhere.
    """
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    if type(error) is UnauthorizedError and scheme.lower() == "bearer" and key.strip():
        error = ForbiddenError(str(error))
    code = _ERROR_CODES.get(type(error), status_of(error))
    return service_problem(error, error_code=code, error_msg=str(error))
