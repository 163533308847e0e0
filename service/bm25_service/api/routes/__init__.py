"""The endpoints, with one blueprint for each group. A view's docstring goes into the OpenAPI document."""

from bm25_service.api.lean_flask import LeanFlask
from bm25_service.api.routes import corpora, documents, monitoring, probes, rag, search, studies, tokens


def routed_app() -> LeanFlask:
    """Returns an app with the endpoints alone, which is all that the OpenAPI document needs."""
    app = LeanFlask()
    for routes in (search, corpora, documents, rag, studies, tokens, monitoring, probes):
        app.register_blueprint(routes.blueprint)
    return app
