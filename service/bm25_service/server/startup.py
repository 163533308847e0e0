"""Start-up: opens the catalog, warms up, and gives the Flask app all that its views need."""

from bm25_service.api.access import Access
from bm25_service.api.app import build_app
from bm25_service.api.context import Services
from bm25_service.api.lean_flask import LeanFlask
from bm25_service.api.metrics import Metrics
from bm25_service.api.request_counts import RequestCounts, shared_folder
from bm25_service.config import Config
from bm25_service.corpora.opening import open_catalog
from bm25_service.corpora.writing.writer import Writer
from bm25_service.indexer.supervisor import Supervisor
from bm25_service.process import log_as_json
from bm25_service.server.warming import warm_up


def start_app(config: Config, access: Access, port: int | None = None) -> LeanFlask:
    """Returns an app that is ready to answer, and safe to fork.

    The `port` keeps its metrics apart from those of another service on the same data folder.
    """
    log_as_json("bm25_service")
    catalog = open_catalog(config)
    warm_up(catalog)
    request_counts = RequestCounts(shared_folder(config.data_dir, port))
    metrics = Metrics(catalog, request_counts)
    services = Services(catalog, Writer(catalog), Supervisor(catalog), access, metrics)
    return build_app(services)
