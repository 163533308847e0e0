"""Answers every error in one shape, the problem details of RFC 9457."""

import logging
from http import HTTPStatus

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from bm25_service import errors
from bm25_service.api.bodies import json_response
from bm25_service.documents import Json

PROBLEM_JSON = "application/problem+json"

_STATUS: dict[type[errors.ServiceError], int] = {
    errors.MalformedBodyError: 400,
    errors.UnauthorizedError: 401,
    errors.InvalidTokenError: 401,
    errors.ForbiddenError: 403,
    errors.CorpusNotFoundError: 404,
    errors.DocumentNotFoundError: 404,
    errors.CorpusExistsError: 409,
    errors.DuplicateIdError: 409,
    errors.TooLargeError: 413,
    errors.InvalidRequestError: 422,
    errors.TimeLimitError: 422,
    errors.UnavailableError: 503,
    errors.OverloadedError: 503,
    errors.StorageFullError: 507,
}


def register_problems(app: Flask) -> None:
    app.register_error_handler(errors.ServiceError, service_problem)
    app.register_error_handler(HTTPException, _http_problem)
    app.register_error_handler(Exception, _bug)


def status_of(error: errors.ServiceError) -> int:
    return _STATUS[type(error)]


def service_problem(error: errors.ServiceError, **extra: object) -> Response:
    if error.flaws:
        extra["errors"] = [
            {"pointer": _pointer(flaw), "detail": flaw.detail} for flaw in error.flaws[: errors.MAX_FLAWS]
        ]
    response = _problem(status_of(error), error.code, str(error), extra)
    if isinstance(error, errors.UnavailableError):
        response.headers["Retry-After"] = "1"
    if isinstance(error, errors.UnauthorizedError):
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _http_problem(error: HTTPException) -> Response:
    status = HTTPStatus(error.code or 500)
    response = _problem(status.value, status.name.lower(), error.description or status.description, {})
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _bug(error: Exception) -> Response:
    request_id = request.environ.get("bm25.request_id")
    logging.getLogger(__name__).error("A request failed", exc_info=error, extra={"request_id": request_id})
    return _problem(500, "internal_error", "The service failed. Its log has the cause.", {})


def _problem(status: int, code: str, detail: str, extra: Json) -> Response:
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "code": code,
        "detail": detail,
    }
    return json_response(body | extra, status, PROBLEM_JSON)


def _pointer(flaw: errors.Flaw) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in flaw.path)
