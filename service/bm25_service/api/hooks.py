"""What happens around every request: the access check before it, and its log entry and metrics after."""

import re
import time
from random import getrandbits

from flask import Response

from bm25_service.api.context import REFUSAL, current_request, services
from bm25_service.api.schemas.corpora import CORPUS_NAME
from bm25_service.process import write_entry

_OPEN_BLUEPRINTS = ("probes", "reference")
_SAFE_REQUEST_ID = re.compile(r"[\w.:-]{1,128}", re.ASCII)
_SAFE_NAME = re.compile(CORPUS_NAME)


def admit() -> None:
    service, request = services(), current_request()
    environ = request.environ
    sent = environ.get("HTTP_X_REQUEST_ID", "")
    environ["bm25.request_id"] = sent if _SAFE_REQUEST_ID.fullmatch(sent) else f"{getrandbits(64):016x}"
    environ["bm25.started"] = time.perf_counter()
    service.supervisor.ensure_started()
    # A browser sends no key with its preflight, which Flask answers without running a view.
    if request.blueprint not in _OPEN_BLUEPRINTS and request.method != "OPTIONS":
        service.access.check(environ, writing=False)
    if REFUSAL in environ:
        raise environ[REFUSAL]


def record(response: Response) -> Response:
    service, request = services(), current_request()
    request_id = request.environ["bm25.request_id"]
    seconds = time.perf_counter() - request.environ["bm25.started"]
    endpoint, status = (request.endpoint or "unknown").rpartition(".")[2], response.status_code
    response.headers.add("X-Request-Id", request_id)
    service.metrics.requests.add(endpoint, status, seconds)
    if status >= 500 or (service.catalog.config.log_requests and request.blueprint != "probes"):
        # The endpoint and not the path, which can hold a document's id.
        entry = {
            "request_id": request_id,
            "endpoint": endpoint,
            "status": status,
            "ms": round(1000 * seconds, 3),
        }
        if _SAFE_NAME.fullmatch(name := (request.view_args or {}).get("name", "")):
            entry["corpus"] = name
        write_entry("error" if status >= 500 else "info", entry)
    return response
