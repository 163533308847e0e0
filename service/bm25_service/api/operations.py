"""Ties a view to its schemas, once, for both loading and the OpenAPI document."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any, Literal, NamedTuple

import msgspec
from flask import Response
from werkzeug.exceptions import HTTPException

from bm25_service.api.bodies import json_response, read_json
from bm25_service.api.context import CHECK_ROOM, JOB, check_may_write, current_grant, limits
from bm25_service.api.grants import Grant
from bm25_service.api.lean_flask import LeanFlask, current_request
from bm25_service.api.schemas.base import Schema, load
from bm25_service.corpora.waiting import as_job, finish
from bm25_service.documents import Json

View = Callable[..., Any]
Kind = Literal["search", "read", "batch", "write", "purge", "study", "health", "readiness"]


@dataclass(frozen=True)
class Operation:
    """Decorates a view that takes the loaded `body`, if there is one, and returns the answer or None."""

    takes: type[Schema] | None = None
    gives: type[Schema] | None = None
    status: int = 200
    example: Json | None = None
    problems: Sequence[int] = ()  # statuses besides those that a path, a body or a write implies
    kind: Kind = "read"  # a write needs the full key, and the bridge chooses a thread pool by it
    check: Callable[[Grant], None] | None = None  # for an operation that not every reader may use
    corpus_key: str = ""  # the key of the body that names the corpus, where the path does not
    gives_text: bool = False  # the view makes its own response
    read: Callable[[], Any] = lambda: read_json(current_request(), limits())

    @property
    def writes(self) -> bool:
        return self.kind in ("write", "purge")

    def __call__(self, view: View) -> View:
        def run(arguments: Json) -> Any:
            if self.takes:
                return view(**arguments, body=load(self.takes, self.read()))
            return view(**arguments)

        @wraps(view)
        def respond(**arguments: Any) -> Response:
            if self.writes:
                check_may_write()
            if self.check:
                self.check(current_grant())
            environ = current_request().environ
            answer: Response = finish(environ.get(JOB) or as_job(lambda: run(arguments)))
            if self.gives_text:
                return answer
            if not self.gives:
                return Response(status=self.status)
            response = json_response(answer, self.status)
            if CHECK_ROOM in environ:
                environ[CHECK_ROOM](sum(map(len, response.response)))
            return response

        vars(respond)["operation"] = self
        return respond


class Destination(NamedTuple):
    """What the server knows of a request before the app has seen it."""

    kind: Kind
    endpoint: str
    corpus: str  # empty if the path names none
    corpus_key: str = ""

    def with_corpus_of(self, body: bytes) -> "Destination":
        """Lets a request that names its corpus in the body wait in that corpus's queue, and in no other's."""
        # The app will say what is wrong with a body.
        with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError, KeyError):
            name = msgspec.json.decode(body, type=dict[str, msgspec.Raw])[self.corpus_key]
            return self._replace(corpus=msgspec.json.decode(name, type=str))
        return self


def destination_of(app: LeanFlask, path: str, method: str) -> Destination:
    """A page or an unknown path counts as a read."""
    try:
        rule, arguments = app.route_of(path, method).found
    except HTTPException:
        return Destination("read", "unknown", "")
    operation: Operation | None = getattr(app.view_functions[rule.endpoint], "operation", None)
    if operation is None:
        return Destination("read", rule.endpoint, "")
    return Destination(operation.kind, rule.endpoint, arguments.get("name", ""), operation.corpus_key)
