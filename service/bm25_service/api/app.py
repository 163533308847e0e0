"""The Flask app."""

import re

from flask_cors import CORS

from bm25_service.api import hooks
from bm25_service.api.access import Access
from bm25_service.api.context import EXTENSION, Services
from bm25_service.api.lean_flask import LeanFlask
from bm25_service.api.metrics import Metrics
from bm25_service.api.problems import register_problems
from bm25_service.api.request_counts import RequestCounts, shared_folder
from bm25_service.api.routes import corpora, documents, monitoring, probes, rag, reference, search, studies
from bm25_service.arrays.json_text import count_values
from bm25_service.config import Config
from bm25_service.corpora.lifecycle import Supervisor, open_catalog
from bm25_service.corpora.writer import Writer
from bm25_service.jit import byte_array
from bm25_service.process import log_as_json
from bm25_service.server.warming import warm_up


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
    app.before_request(hooks.admit)
    app.after_request(hooks.record)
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
