"""The Flask app."""

from flask import Flask
from werkzeug.routing import BaseConverter

from bm25_service.api.context import EXTENSION, Services
from bm25_service.api.problems import register_problems
from bm25_service.api.routes import corpora, documents, probes, reference, search
from bm25_service.config import Config
from bm25_service.corpora.lifecycle import Supervisor, compile_kernels, open_catalog
from bm25_service.corpora.writer import Writer


class _AnyText(BaseConverter):
    """Unlike `path`, it takes a leading slash and a newline, as ids may have."""

    regex = r"[\s\S]+"
    part_isolating = False


def build_app(config: Config) -> Flask:
    """An app that is ready to answer, and safe to fork."""
    catalog = open_catalog(config)
    compile_kernels(config)
    services = Services(catalog, Writer(catalog), Supervisor(catalog))
    app = routed_app()
    app.extensions[EXTENSION] = services
    app.before_request(services.supervisor.ensure_started)
    return app


def routed_app() -> Flask:
    """The routes alone, which is all that the OpenAPI document needs."""
    app = Flask("bm25_service", static_folder=None)
    app.url_map.merge_slashes = False
    app.url_map.converters["any_text"] = _AnyText
    register_problems(app)
    for routes in (search, corpora, documents, probes, reference):
        app.register_blueprint(routes.blueprint)
    return app
