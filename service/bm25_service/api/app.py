"""Puts the Flask app together: its routes, its error answers, and what happens around every request."""

import re
import time
from random import getrandbits

from flask import Response
from flask_cors import CORS

from bm25_service.api import reference
from bm25_service.api.context import EXTENSION, REFUSAL, Services, current_services
from bm25_service.api.lean_flask import LeanFlask, current_request
from bm25_service.api.problems import register_problems
from bm25_service.api.routes import routed_app
from bm25_service.api.schemas.corpora import CORPUS_NAME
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
    sent = environ.get("HTTP_X_REQUEST_ID", "")
    environ["bm25.request_id"] = sent if _SAFE_REQUEST_ID.fullmatch(sent) else f"{getrandbits(64):016x}"
    environ["bm25.started"] = time.perf_counter()
    services.supervisor.ensure_started()
    # A browser sends no key with its preflight, which Flask answers without running a view.
    if request.blueprint not in _OPEN_BLUEPRINTS and request.method != "OPTIONS":
        services.access.check(environ, writing=False)
    if REFUSAL in environ:
        raise environ[REFUSAL]


def _record(response: Response) -> Response:
    """Counts the answer in the metrics, and writes its line of the log."""
    services = current_services()
    request = current_request()
    request_id = request.environ["bm25.request_id"]
    seconds = time.perf_counter() - request.environ["bm25.started"]
    endpoint = (request.endpoint or "unknown").rpartition(".")[2]
    status = response.status_code
    response.headers.add("X-Request-Id", request_id)
    services.metrics.requests.add(endpoint, status, seconds)
    if status >= 500 or (services.catalog.config.log_requests and request.blueprint != "probes"):
        # The log names the endpoint and not the path, which can hold a document's id.
        entry = {
            "request_id": request_id,
            "endpoint": endpoint,
            "status": status,
            "ms": round(1000 * seconds, 3),
        }
        name = (request.view_args or {}).get("name", "")
        if _SAFE_NAME.fullmatch(name):
            entry["corpus"] = name
        write_entry("error" if status >= 500 else "info", entry)
    return response
