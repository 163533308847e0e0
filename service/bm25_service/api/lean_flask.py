"""Flask without the work that it does for every request and that this app has no use for.

This is the only module that relies on the internals of Flask and Werkzeug. pyproject.toml therefore holds
both to one minor version, and tests/api/test_libraries.py checks each assumption made here.
"""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Any, cast

from flask import Flask, Request, Response, current_app, request
from flask.sessions import NullSession, SessionInterface
from werkzeug.routing import BaseConverter, MapAdapter, Rule

# A route is remembered for each path, so a corpus takes one for each endpoint in use. This leaves room for
# hundreds of busy corpora, and keeps paths that hold document ids from filling the memory.
_CACHED_ROUTES = 1024

# These return the app and the request behind Flask's proxies, which cost a microsecond for each attribute.
current_flask: Callable[[], Flask] = cast(Any, current_app)._get_current_object
current_request: Callable[[], Request] = cast(Any, request)._get_current_object


class FinalResponse(Response):
    """A response whose body is bytes and whose headers are complete, so Werkzeug need not adapt either."""

    def get_wsgi_response(self, environ: Any) -> tuple[Iterable[bytes], str, list[tuple[str, str]]]:
        body = () if environ["REQUEST_METHOD"] == "HEAD" else self.response
        return cast("Iterable[bytes]", body), self.status, list(self.headers)


class Route(MapAdapter):
    """One path and method. Nothing else decides where a request goes, so it is matched just once."""

    @cached_property
    def found(self) -> tuple[Rule, Any]:
        return super().match(return_rule=True)

    def match(self, *arguments: Any, **options: Any) -> Any:
        is_flasks_call = options == {"return_rule": True} and not arguments
        return self.found if is_flasks_call else super().match(*arguments, **options)


class _NoSessions(SessionInterface):
    _none = NullSession()

    def open_session(self, app: Flask, request: Request) -> NullSession:
        return self._none


class _AnyText(BaseConverter):
    """Matches the rest of a URL. Unlike `path`, it takes a leading slash and a newline, as ids may have."""

    regex = r"[\s\S]+"
    part_isolating = False


class LeanFlask(Flask):
    session_interface = _NoSessions()

    def __init__(self) -> None:
        super().__init__("bm25_service", static_folder=None)
        self.url_map.merge_slashes = False
        self.url_map.converters["any_text"] = _AnyText
        self.route_of = lru_cache(maxsize=_CACHED_ROUTES)(self._route_of)

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        return func  # no view is async

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        return None if request is None else self.route_of(request.path, request.method)

    def _route_of(self, path: str, method: str) -> Route:
        return Route(self.url_map, "localhost", "/", "", "http", path, method)
