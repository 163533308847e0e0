"""Write and read documents. A write is all or nothing, and is durable and visible once answered."""

from typing import Any

from flask import Blueprint, request

from bm25_service.api.bodies import is_json_lines, read_json, read_json_lines, read_json_parameter
from bm25_service.api.context import catalog, current_grant, limits, writer
from bm25_service.api.cursors import hide_cursor, read_cursor
from bm25_service.api.operations import Operation
from bm25_service.api.schemas.answers import (
    AddedSchema,
    DeletedSchema,
    DocumentSchema,
    PageSchema,
    UpdatedSchema,
)
from bm25_service.api.schemas.documents import (
    AddRequestSchema,
    DeleteRequestSchema,
    FetchRequestSchema,
    UpdateMetadataRequestSchema,
)
from bm25_service.corpora.waiting import then
from bm25_service.documents import Json
from bm25_service.errors import DocumentNotFoundError
from bm25_service.search.results.hits import Fetched

blueprint = Blueprint("documents", __name__, url_prefix="/v1/corpora/<name>")

_DEFAULT_PAGE_SIZE = 100
_DOCUMENTS = [
    {"id": "reset", "text": "Reset a forgotten password on the login screen.", "metadata": {"year": 2024}},
    {"id": "locked", "text": "Five wrong passwords lock an account.", "metadata": {"year": 2021}},
    {"id": "old", "text": "A password needs six characters.", "metadata": {"year": 2015}},
    {"id": "draft", "text": "A password needs twelve characters."},
]


def _read_documents() -> Any:
    """JSON Lines has no place for `on_duplicate` and `replace`, so they can also be parameters of the URL."""
    body: Any
    if is_json_lines(request):
        body = {"documents": read_json_lines(request, limits())}
    else:
        body = read_json(request, limits())
    if "on_duplicate" in request.args and isinstance(body, dict):
        body.setdefault("on_duplicate", request.args["on_duplicate"])
    if "replace" in request.args and isinstance(body, dict):
        body.setdefault("replace", read_json_parameter(request, "replace", limits()))
    return body


@blueprint.post("/documents")
@Operation(
    AddRequestSchema,
    AddedSchema,
    example={"documents": _DOCUMENTS},
    problems=[409],
    kind="write",
    read=_read_documents,
)
def add_documents(name: str, body: Json) -> Json:
    """Add or replace documents.

    Send JSON, or JSON Lines with one document a line, and `Content-Encoding: gzip` if you like. The request
    is all or nothing. Once it is answered, the documents are on disk and every query sees them.

    With JSON Lines, give `replace` as a parameter of the URL that holds the filter as JSON.
    """
    return writer().add(name, body["documents"], body["on_duplicate"], body.get("replace"))


@blueprint.get("/documents/<any_text:id>")
@Operation(gives=DocumentSchema)
def get_document(name: str, id: str) -> Fetched:
    """Read a document."""
    with catalog().snapshot(name) as snapshot:
        return snapshot.document(id)


@blueprint.delete("/documents/<any_text:id>")
@Operation(status=204, kind="write")
def delete_document(name: str, id: str) -> None:
    """Delete a document."""

    def check_found(answer: Json) -> None:
        if not answer["deleted"]:
            raise DocumentNotFoundError(id)

    then(lambda: writer().delete(name, ids=[id]), check_found)


@blueprint.post("/fetch")
@Operation(FetchRequestSchema, PageSchema, example={"filter": {"year": {"$gte": 2020}}, "limit": 50})
def fetch_documents(name: str, body: Json) -> Json:
    """Read documents in write order, by id, by filter, or all of them page by page."""
    ids = body.get("ids")
    limit = body.get("limit", len(ids) if ids else _DEFAULT_PAGE_SIZE)
    options = {key: body[key] for key in body.keys() - {"limit", "cursor"}}
    cursor = read_cursor(body.get("cursor"), current_grant())
    with catalog().snapshot(name) as snapshot:
        page = snapshot.fetch(limit, cursor, **options)
    return page | {"cursor": hide_cursor(page["cursor"], current_grant())}


@blueprint.post("/delete")
@Operation(DeleteRequestSchema, DeletedSchema, example={"ids": ["draft"]}, kind="write")
def delete_documents(name: str, body: Json) -> Json:
    """Delete documents by id, by filter, or all of them."""
    return writer().delete(name, body.get("ids"), body.get("filter"))


@blueprint.post("/update-metadata")
@Operation(
    UpdateMetadataRequestSchema,
    UpdatedSchema,
    example={"ids": ["reset"], "metadata": {"draft": False}},
    kind="write",
)
def update_metadata(name: str, body: Json) -> Json:
    """Patch the metadata of documents. They keep their place in write order."""
    return writer().update_metadata(name, body["metadata"], body.get("ids"), body.get("filter"))
