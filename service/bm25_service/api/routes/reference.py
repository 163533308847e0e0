"""The OpenAPI document, and a page that shows it without a CDN."""

from functools import cache
from pathlib import Path

import flask_swagger_ui
from flask import Blueprint, Response, current_app, send_from_directory

from bm25_service.api.openapi import openapi_yaml

blueprint = Blueprint("reference", __name__)

_PAGES = Path(__file__).parent.parent / "static"
_SWAGGER_UI = Path(flask_swagger_ui.__file__).parent / "dist"
_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"


@blueprint.get("/openapi.yaml")
def specification() -> Response:
    return Response(_specification(), content_type="application/yaml")


@blueprint.get("/docs")
def page() -> Response:
    response = send_from_directory(_PAGES, "docs.html")
    response.headers["Content-Security-Policy"] = _POLICY
    return response


@blueprint.get("/static/<file>")
def asset(file: str) -> Response:
    return send_from_directory(_SWAGGER_UI if file.startswith("swagger-ui") else _PAGES, file)


@cache
def _specification() -> str:
    return openapi_yaml(current_app)
