"""Puts the Flask app together: its routes, its error answers, and what happens around every request."""

import re
import time
from random import getrandbits

from flask import Response
from flask_cors import CORS

from bm25_service.api import reference
from bm25_service.api.context import ARRIVED, EXTENSION, GIVEN_UP, GRANT, REFUSAL, Services, current_services
from bm25_service.api.lean_flask import LeanFlask, current_request
from bm25_service.api.problems import register_problems
from bm25_service.api.routes import routed_app
from bm25_service.api.schemas.corpora import CORPUS_NAME
from bm25_service.documents import Json
from bm25_service.process import write_entry

_OPEN_BLUEPRINTS = ("probes", "reference")  # these need no key
# A request id and a corpus name come from the caller, so they reach the log only if they look harmless.
_SAFE_REQUEST_ID = re.compile(r"[\w.:-]{1,128}", re.ASCII)
_SAFE_NAME = re.compile(CORPUS_NAME)


def build_app(services: Services) -> LeanFlask:
    app = routed_app()
    app.register_blueprint(reference.blueprint)
    register_problems(app)
    app.extensions[EXTENSION] = services
    app.before_request(_admit)
    app.after_request(_record)
    if services.access.origins:
        origins = [re.compile(re.escape(origin) + "$") for origin in services.access.origins]
        CORS(app, origins=origins, expose_headers=["X-Request-Id"])
    return app


def _admit() -> None:
    """Gives the request its id, and refuses a caller who may not read."""
    services = current_services()
    request = current_request()
    environ = request.environ
    _request_id(environ)
    environ.setdefault(ARRIVED, time.perf_counter())
    services.supervisor.ensure_started()
    # A browser sends no key with its preflight, which Flask answers without running a view.
    is_open = request.blueprint in _OPEN_BLUEPRINTS or request.method == "OPTIONS"
    # A suspended request keeps its grant, so a write is answered even if its token expires while it waits.
    if not is_open and GRANT not in environ:
        environ[GRANT] = grant = services.access.grant_of(environ)
        if request.view_args and "name" in request.view_args:
            # The guards would refuse it too, but only after the body has been read and checked.
            grant.check_covers(request.view_args["name"])
    if REFUSAL in environ:
        raise environ[REFUSAL]


def _record(response: Response) -> Response:
    request = current_request()
    environ = request.environ
    response.headers.add("X-Request-Id", _request_id(environ))
    if GIVEN_UP not in environ:
        name = (request.view_args or {}).get("name", "")
        record(current_services(), environ, request.endpoint or "unknown", name, response.status_code)
    return response


def record(services: Services, environ: Json, endpoint: str, corpus: str, status: int) -> None:
    """Counts a request in the metrics, and writes its line of the log."""
    seconds = time.perf_counter() - environ[ARRIVED]
    blueprint, _, view = endpoint.rpartition(".")
    services.metrics.requests.add(view, status, seconds)
    if status >= 500 or (services.catalog.config.log_requests and blueprint != "probes"):
        # The log names the endpoint and not the path, which can hold a document's id.
        entry = {
            "request_id": _request_id(environ),
            "endpoint": view,
            "status": status,
            "ms": round(1e6 * seconds) / 1000,
        }
        if _SAFE_NAME.fullmatch(corpus):
            entry["corpus"] = corpus
        write_entry("error" if status >= 500 else "info", entry)


def _request_id(environ: Json) -> str:
    """The caller's id for the request, or else one that is made at the first call."""
    if "bm25.request_id" not in environ:
        sent = environ.get("HTTP_X_REQUEST_ID", "")
        environ["bm25.request_id"] = sent if _SAFE_REQUEST_ID.fullmatch(sent) else f"{getrandbits(64):016x}"
    request_id: str = environ["bm25.request_id"]
    return request_id
