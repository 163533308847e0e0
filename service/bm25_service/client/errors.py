"""What the client raises. Every exception is a `ClientError`."""

from collections.abc import Mapping
from typing import Any

import requests

from .retries import retry_after
from .types import Fault


class ClientError(Exception):
    """A call failed."""


class NotJsonError(ClientError):
    """A value has no JSON form, as NaN or a set has none, so the request was not sent."""


class UnreachableError(ClientError):
    """No answer came. A write may or may not have been applied."""


class ServiceError(ClientError):
    """The service answered with a problem (RFC 9457). `code` is the stable name to branch on."""

    def __init__(self, problem: Mapping[str, Any]) -> None:
        super().__init__(problem)
        self.status: int = problem["status"]
        self.code: str = problem["code"]
        self.type: str = problem.get("type", "about:blank")
        self.title: str = problem.get("title", "")
        self.detail: str = problem.get("detail", self.title)
        self.errors: list[Fault] = problem.get("errors", [])
        self.retry_after: float | None = problem.get("retry_after")  # in seconds

    def __str__(self) -> str:
        faults = (f"{fault['pointer']}: {fault['detail']}".removeprefix(": ") for fault in self.errors)
        return "; ".join(faults) or self.detail


class InvalidRequestError(ServiceError):
    """The request is malformed (400), too large (413) or invalid (422)."""


class AccessDeniedError(ServiceError):
    """The key is missing or wrong (401), or may not write (403)."""


class NotFoundError(ServiceError):
    """There is no such corpus or document (404)."""


class ConflictError(ServiceError):
    """The corpus or the id exists already, or the corpus has other settings (409)."""


class TimeLimitError(InvalidRequestError):
    """The request needs more time than the service gives to one (422)."""


class UnavailableError(ServiceError):
    """The service is overloaded, not ready or away (429, 502 to 504). A write may have been applied."""


class StorageFullError(ServiceError):
    """The service has no room for the write (507)."""


_BY_CODE = {"time_limit": TimeLimitError}
_BY_STATUS = {
    400: InvalidRequestError,
    401: AccessDeniedError,
    403: AccessDeniedError,
    404: NotFoundError,
    409: ConflictError,
    413: InvalidRequestError,
    422: InvalidRequestError,
    429: UnavailableError,
    502: UnavailableError,
    503: UnavailableError,
    504: UnavailableError,
    507: StorageFullError,
}


def error_from(response: requests.Response) -> ServiceError:
    known = {"status": response.status_code, "retry_after": retry_after(response)}
    kind = _BY_STATUS.get(response.status_code, ServiceError)
    if response.headers.get("Content-Type", "").startswith("application/problem+json"):
        problem = {**known, "code": "unknown", **response.json()}
        return _BY_CODE.get(problem["code"], kind)(problem)
    # A proxy or another program answered, so its 404 says nothing about a corpus.
    detail = f"{response.url} answered {response.status_code} {response.reason}, and not as bm25-service does"
    if response.is_redirect:
        detail += f". It redirects to {response.headers['Location']}: give the client the final address"
    problem = {**known, "code": "unexpected_answer", "detail": detail}
    return UnavailableError(problem) if kind is UnavailableError else ServiceError(problem)
