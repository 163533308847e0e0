"""The endpoint that Prometheus scrapes. Unlike the probes, it needs a key."""

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from bm25_service.api.context import current_services
from bm25_service.api.grants import Grant
from bm25_service.api.operations import Operation

blueprint = Blueprint("monitoring", __name__)


@blueprint.get("/metrics")
@Operation(gives_text=True, check=Grant.check_is_key)
def metrics() -> Response:
    """Prometheus metrics, summed over the workers."""
    return Response(current_services().metrics.report(), content_type=CONTENT_TYPE_PLAIN_0_0_4)
