"""What views reach through the current app."""

from typing import Any, NamedTuple, cast

from flask import Request, current_app, request

from bm25_service.api.access import Access
from bm25_service.api.metrics import Metrics
from bm25_service.config import Limits
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.lifecycle import Supervisor
from bm25_service.corpora.writer import Writer

EXTENSION = "bm25_service"
REFUSAL = "bm25.refusal"  # in the WSGI environment: an error that the server wants the app to answer with


class Services(NamedTuple):
    catalog: Catalog
    writer: Writer
    supervisor: Supervisor
    access: Access
    metrics: Metrics


# The objects behind Flask's proxies, which cost a microsecond for each attribute.
def services() -> Services:
    found: Services = cast(Any, current_app)._get_current_object().extensions[EXTENSION]
    return found


def current_request() -> Request:
    found: Request = cast(Any, request)._get_current_object()
    return found


def catalog() -> Catalog:
    return services().catalog


def writer() -> Writer:
    return services().writer


def limits() -> Limits:
    return services().catalog.config.limits


def check_may_write() -> None:
    services().access.check(current_request().environ, writing=True)
