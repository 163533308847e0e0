"""What views reach through the current app."""

from typing import NamedTuple

from flask import current_app

from bm25_service.config import Limits
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.lifecycle import Supervisor
from bm25_service.corpora.writer import Writer

EXTENSION = "bm25_service"


class Services(NamedTuple):
    catalog: Catalog
    writer: Writer
    supervisor: Supervisor


def catalog() -> Catalog:
    return _services().catalog


def writer() -> Writer:
    return _services().writer


def limits() -> Limits:
    return catalog().config.limits


def _services() -> Services:
    services: Services = current_app.extensions[EXTENSION]
    return services
