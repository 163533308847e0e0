"""The OpenAPI 3.1 document, made from the routes and their schemas."""

import inspect
import json
import re
from http import HTTPStatus
from importlib.metadata import version
from typing import Any, cast

import yaml
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from flask import Flask
from marshmallow import class_registry

from bm25_service.api.bodies import JSON_LINES
from bm25_service.api.operations import Operation
from bm25_service.api.problems import PROBLEM_JSON
from bm25_service.api.routes import routed_app
from bm25_service.api.schemas import filters
from bm25_service.api.schemas.answers import ProblemSchema
from bm25_service.api.schemas.base import Schema
from bm25_service.api.schemas.corpora import CORPUS_NAME
from bm25_service.api.schemas.documents import (
    DOCUMENT_OR_TEXT,
    ON_DUPLICATE,
    AddRequestSchema,
    DocumentInputSchema,
)
from bm25_service.api.schemas.queries import Stopwords
from bm25_service.documents import Json

_DESCRIPTION = (
    "Exact, explainable BM25 over named corpora. k1, b, IDF and case are chosen for each request, "
    "and every hit shows what each term contributed. The examples can be run in order on an empty service."
)
_SERVERS = [{"url": ".", "description": "Where this document is served, with any path prefix."}]
_KEYS = (
    "BM25_API_KEY, BM25_READ_KEY for all but writes, or a token from `/v1/tokens`. "
    "Where no key is set, the service makes one, "
    "and keeps it in `api-key` in its data folder. Only `--no-auth`, and `--demo` on loopback, need none."
)
_PATH_PARAMETERS = {
    "name": {
        "description": "The corpus.",
        "schema": {"type": "string", "pattern": f"^{CORPUS_NAME}$"},
        "example": "help",
    },
    "id": {
        "description": "The document, percent-encoded.",
        "schema": {"type": "string", "minLength": 1},
        "example": "old",
    },
}
_ON_DUPLICATE_PARAMETER = {
    "name": "on_duplicate",
    "in": "query",
    "description": "For JSON Lines.",
    "schema": {"type": "string", "enum": list(ON_DUPLICATE)},
}
_JSON_LINES_EXAMPLE = (
    '{"id": "invoice", "text": "Download an invoice.", "metadata": {"year": 2025}}\n'
    '{"id": "refund", "text": "Ask for a refund."}\n'
)
_PROBLEMS = {
    400: "The body is not valid JSON or gzip.",
    401: "The key or token is missing, wrong or expired.",
    403: "The key or token does not allow it; or a keyless service refuses the Host, the Origin or a proxy.",
    404: "There is no such corpus or document.",
    409: "The name or id is taken.",
    413: "The body is over its limit.",
    415: "The body has an encoding other than gzip.",
    422: "A key is unknown, or a value is wrong or over its limit.",
    503: "Try again after `Retry-After` seconds.",
    507: "The disk is full. Nothing was written.",
}


def openapi_document(app: Flask) -> Json:
    spec = _with_components()
    # The examples run in the document's order, so the path at which a corpus is deleted comes last.
    for rule in sorted(app.url_map.iter_rules(), key=lambda rule: rule.rule == "/v1/corpora/<name>"):
        view = app.view_functions[rule.endpoint]
        if operation := getattr(view, "operation", None):
            (method,) = (rule.methods or set()) - {"HEAD", "OPTIONS"}
            path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule)
            described = _describe(operation, rule.endpoint, path, inspect.getdoc(view) or "")
            spec.path(path, operations={method.lower(): described})
    for tag in dict.fromkeys(
        each["tags"][0] for path in spec.to_dict()["paths"].values() for each in path.values()
    ):
        spec.tag({"name": tag})
    for name, component in spec.components.schemas.items():
        if name not in filters.COMPONENTS:
            component |= cast(type[Schema], class_registry.get_class(f"{name}Schema")).rule
    # The trip through JSON copies shared objects, which YAML would otherwise write as aliases.
    document: Json = json.loads(json.dumps(spec.to_dict()))
    return document


def as_yaml(document: Json) -> str:
    return yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=110)


def _with_components() -> APISpec:
    """A document without paths. It has the parts that they refer to by name; apispec adds the rest."""
    plugin = MarshmallowPlugin()
    info = {"description": _DESCRIPTION}
    spec = APISpec("bm25-service", version("bm25-service"), "3.1.0", [plugin], info=info, servers=_SERVERS)
    assert plugin.converter is not None
    plugin.converter.add_attribute_function(_alternatives)
    plugin.converter.add_attribute_function(_enum_names)
    plugin.converter.add_attribute_function(_default_in_words)
    spec.components.security_scheme("key", {"type": "http", "scheme": "bearer", "description": _KEYS})
    for name, component in filters.COMPONENTS.items():
        spec.components.schema(name, component)
    spec.components.schema("DocumentInput", schema=DocumentInputSchema)
    for status, description in _PROBLEMS.items():
        spec.components.response(
            str(status), {"description": description, "content": {PROBLEM_JSON: {"schema": ProblemSchema}}}
        )
    return spec


def _alternatives(_converter: Any, field: Any, ret: Json) -> Json:
    """Corrects the fields whose shape is not the one that apispec infers from their base class."""
    if isinstance(field, filters.Filter):
        ret.clear()
        return filters.REFERENCE
    if isinstance(field, Stopwords):
        del ret["type"], ret["items"]
        if field.allow_none:
            return {"oneOf": [*ret["oneOf"], {"type": "null"}]}
    return {}


def _enum_names(_converter: Any, field: Any, ret: Json) -> Json:
    """Generators leave `+` out of a constant's name, which would give `bm25` and `bm25+` the same one."""
    values = [value for value in ret.get("enum", []) if isinstance(value, str)]
    if not any("+" in value for value in values):
        return {}
    return {"x-enum-varnames": [value.replace("+", "_plus").upper() for value in values]}


def _default_in_words(_converter: Any, field: Any, ret: Json) -> Json:
    """openapi-typescript makes a key with a `default` required, and other generators always send it."""
    if "default" not in ret:
        return {}
    return {"description": f"{ret.get('description', '')} Default `{ret.pop('default')}`.".strip()}


def _describe(operation: Operation, endpoint: str, path: str, docstring: str) -> Json:
    tag, identifier = endpoint.split(".")
    summary, _, description = docstring.partition("\n\n")
    names = re.findall(r"{(\w+)}", path)
    parameters = [{"name": name, "in": "path", "required": True, **_PATH_PARAMETERS[name]} for name in names]
    needs_key = tag != "probes"
    described: Json = {"operationId": identifier, "tags": [tag], "summary": summary, "parameters": parameters}
    if needs_key:
        described["security"] = [{"key": []}, {}]
    if description:
        described["description"] = " ".join(description.split())
    if operation.takes:
        content: Json = {"application/json": {"schema": operation.takes, "example": operation.example}}
        described["requestBody"] = {"required": True, "content": content}
        if operation.takes is AddRequestSchema:
            content[JSON_LINES] = {"schema": DOCUMENT_OR_TEXT, "example": _JSON_LINES_EXAMPLE}
            parameters.append(_ON_DUPLICATE_PARAMETER)
    described["responses"] = _responses(operation, bool(names), needs_key)
    return described


def _responses(operation: Operation, names_a_corpus: bool, needs_key: bool) -> Json:
    success: Json = {"description": HTTPStatus(operation.status).phrase}
    if operation.gives:
        success["content"] = {"application/json": {"schema": operation.gives}}
    if operation.gives_text:
        success["content"] = {"text/plain": {"schema": {"type": "string"}}}
    problems = {503, *operation.problems}
    if needs_key:
        problems |= {401, 403}
    if names_a_corpus:
        problems.add(404)
    if operation.takes:
        problems |= {400, 413, 415, 422}
    if operation.writes:
        problems.add(507)
    # A string in place of a response refers to the component of that name.
    return {str(operation.status): success} | {str(status): str(status) for status in sorted(problems)}


if __name__ == "__main__":
    print(as_yaml(openapi_document(routed_app())), end="")
