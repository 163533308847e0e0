"""Exact, explainable BM25 over REST."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask


def create_app() -> "Flask":
    """The WSGI app, set up from `BM25_*` variables: `gunicorn 'bm25_service:create_app()'`.

    Unless BM25_API_KEY or BM25_NO_AUTH is set, callers need the key in `api-key` in the data folder.
    """
    # These are imported late, so that the client and the command line never load the server.
    from bm25_service.api.access import Access
    from bm25_service.config import Config
    from bm25_service.server.startup import start_app

    config = Config.from_environment()
    return start_app(config, Access.from_environment(config))
