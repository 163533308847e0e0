"""The playground, the OpenAPI document and a page that shows it, all without a CDN."""

from functools import cache
from pathlib import Path

import flask_swagger_ui
from flask import Blueprint, Response, current_app, redirect, send_from_directory
from werkzeug import Response as BaseResponse

from bm25_service.api.bodies import json_response
from bm25_service.api.openapi import as_yaml, openapi_document
from bm25_service.documents import Json

blueprint = Blueprint("reference", __name__)

_PAGES = Path(__file__).parent / "static"
_SWAGGER_UI = Path(flask_swagger_ui.__file__).parent / "dist"
_STRICT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_SWAGGER_UI_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
)


@blueprint.after_request
def _restrict(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _STRICT_POLICY)
    return response


@blueprint.get("/")
def playground() -> Response:
    return send_from_directory(_PAGES, "playground/index.html")


@blueprint.get("/openapi.yaml")
def specification() -> Response:
    return Response(_yaml(), content_type="application/yaml")


@blueprint.get("/openapi.json")
def specification_as_json() -> Response:
    return json_response(_document())


@blueprint.get("/docs")
def page() -> Response:
    response = send_from_directory(_PAGES, "docs.html")
    response.headers["Content-Security-Policy"] = _SWAGGER_UI_POLICY
    return response


@blueprint.get("/docs/")
def page_with_slash() -> BaseResponse:
    return redirect("../docs")  # relative, like all links of the page, so that it holds behind a path prefix


@blueprint.get("/static/<path:file>")
def asset(file: str) -> Response:
    return send_from_directory(_SWAGGER_UI if file.startswith("swagger-ui") else _PAGES, file)


@cache
def _document() -> Json:
    return openapi_document(current_app)


@cache
def _yaml() -> str:
    return as_yaml(_document())
