"""The Flask app."""

import re
import time
from random import getrandbits

from flask import Response
from flask_cors import CORS

from bm25_service.api import reference
from bm25_service.api.access import Access
from bm25_service.api.context import EXTENSION, REFUSAL, Services, current_request, services
from bm25_service.api.lean_flask import LeanFlask
from bm25_service.api.metrics import Metrics
from bm25_service.api.problems import register_problems
from bm25_service.api.request_counts import RequestCounts, shared_folder
from bm25_service.api.routes import corpora, documents, monitoring, probes, rag, search, studies
from bm25_service.api.schemas.corpora import CORPUS_NAME
from bm25_service.arrays.json_text import count_values
from bm25_service.config import Config
from bm25_service.corpora.lifecycle import Supervisor, open_catalog
from bm25_service.corpora.writer import Writer
from bm25_service.jit import byte_array
from bm25_service.process import log_as_json, write_entry
from bm25_service.server.warming import warm_up

_OPEN_BLUEPRINTS = ("probes", "reference")
_SAFE_REQUEST_ID = re.compile(r"[\w.:-]{1,128}", re.ASCII)
_SAFE_NAME = re.compile(CORPUS_NAME)


def build_app(config: Config, access: Access, port: int | None = None) -> LeanFlask:
    """An app that is ready to answer, and safe to fork. The `port` tells its metrics from another's."""
    log_as_json("bm25_service")
    catalog = open_catalog(config)
    warm_up(catalog)
    count_values(byte_array(b""))  # the one kernel of this layer
    metrics = Metrics(catalog, RequestCounts(shared_folder(config.data_dir, port)))
    services = Services(catalog, Writer(catalog), Supervisor(catalog), access, metrics)
    app = routed_app()
    app.extensions[EXTENSION] = services
    app.before_request(admit)
    app.after_request(record)
    if access.origins:
        CORS(
            app,
            origins=[re.compile(re.escape(origin) + "$") for origin in access.origins],
            expose_headers=["X-Request-Id"],
        )
    return app


def routed_app() -> LeanFlask:
    """The routes alone, which is all that the OpenAPI document needs."""
    app = LeanFlask()
    register_problems(app)
    for routes in (search, corpora, documents, rag, studies, monitoring, probes, reference):
        app.register_blueprint(routes.blueprint)
    return app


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
