"""The endpoints that orchestrators and load balancers ask whether the service is up. They need no key."""

from flask import Blueprint

from bm25_service.api.context import current_services
from bm25_service.api.operations import Operation
from bm25_service.api.schemas.answers import StatusSchema
from bm25_service.documents import Json

blueprint = Blueprint("probes", __name__)

HEALTHY = {"status": "ok"}


@blueprint.get("/healthz")
@Operation(gives=StatusSchema, kind="health")
def health() -> Json:
    """Whether the process answers."""
    return HEALTHY


@blueprint.get("/readyz")
@Operation(gives=StatusSchema, kind="readiness")
def readiness() -> Json:
    """Whether queries can be answered: the store answers, and the index has caught up with it."""
    current_services().catalog.check_ready()
    return {"status": "ready"}
