"""What the views and schemas need from the running service. They reach it through the current app."""

from typing import NamedTuple

from bm25_service.api.access import Access
from bm25_service.api.grants import Grant
from bm25_service.api.guards import GuardedCatalog, GuardedWriter
from bm25_service.api.lean_flask import current_flask, current_request
from bm25_service.api.metrics import Metrics
from bm25_service.config import Limits
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.writing.writer import Writer
from bm25_service.indexer.supervisor import Supervisor

EXTENSION = "bm25_service"  # the key of the app's Services in `app.extensions`

# The server tells the app about a request through these keys of the WSGI environment.
REFUSAL = "bm25.refusal"  # an error to answer with
ARRIVED = "bm25.arrived"  # the `time.perf_counter` at which the request had been received
GIVEN_UP = "bm25.given_up"  # present once the server has logged the request and wants no answer any more
JOB = "bm25.job"  # what is left to do of a request that was suspended
CHECK_ROOM = "bm25.check_room"  # takes an answer's size, and raises if the server cannot hold it

GRANT = "bm25.grant"  # the app keeps what the caller may do under this key


class Services(NamedTuple):
    catalog: Catalog
    writer: Writer
    supervisor: Supervisor
    access: Access
    metrics: Metrics


def current_services() -> Services:
    services: Services = current_flask().extensions[EXTENSION]
    return services


def current_grant() -> Grant:
    grant: Grant = current_request().environ[GRANT]
    return grant


def catalog() -> GuardedCatalog:
    return GuardedCatalog(current_services().catalog, current_grant())


def writer() -> GuardedWriter:
    return GuardedWriter(current_services().writer, current_grant())


def limits() -> Limits:
    return current_services().catalog.config.limits


def check_may_write() -> None:
    current_grant().check_may_write()
