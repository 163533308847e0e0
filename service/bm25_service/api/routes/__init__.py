"""The endpoints, with one blueprint for each group. A view's docstring goes into the OpenAPI document."""

from bm25_service.api.lean_flask import LeanFlask
from bm25_service.api.routes import corpora, dify, documents, monitoring, probes, rag, search, studies, tokens


def routed_app() -> LeanFlask:
    """Returns an app with the endpoints alone, which is all that the OpenAPI document needs."""
    app = LeanFlask()
    # The reference shows the groups in this order, in which their examples can be run.
    for routes in (corpora, documents, search, rag, dify, studies, tokens, monitoring, probes):
        app.register_blueprint(routes.blueprint)
    return app
