"""What the views and schemas need from the running service. They reach it through the current app."""

from typing import NamedTuple

from bm25_service.api.access import Access
from bm25_service.api.lean_flask import current_flask, current_request
from bm25_service.api.metrics import Metrics
from bm25_service.config import Limits
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.writer import Writer
from bm25_service.indexer.supervisor import Supervisor

EXTENSION = "bm25_service"  # the key of the app's Services in `app.extensions`
# The server puts an error under this key of the WSGI environment to have the app answer with it.
REFUSAL = "bm25.refusal"


class Services(NamedTuple):
    catalog: Catalog
    writer: Writer
    supervisor: Supervisor
    access: Access
    metrics: Metrics


def current_services() -> Services:
    services: Services = current_flask().extensions[EXTENSION]
    return services


def catalog() -> Catalog:
    return current_services().catalog


def writer() -> Writer:
    return current_services().writer


def limits() -> Limits:
    return current_services().catalog.config.limits


def check_may_write() -> None:
    current_services().access.check(current_request().environ, writing=True)
