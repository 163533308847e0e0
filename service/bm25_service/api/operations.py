"""Ties a view to its schemas, once, for both loading and the OpenAPI document."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any

from flask import Response

from bm25_service.api.bodies import json_response, read_json
from bm25_service.api.context import check_may_write, current_request, limits
from bm25_service.api.schemas.base import Schema, load
from bm25_service.model import Json

View = Callable[..., Any]


@dataclass(frozen=True)
class Operation:
    """Decorates a view that takes the loaded `body`, if there is one, and returns a dict or None."""

    takes: type[Schema] | None = None
    gives: type[Schema] | None = None
    status: int = 200
    example: Json | None = None
    problems: Sequence[int] = ()  # besides those that follow from the path, a body and writing
    writes: bool = False
    gives_text: bool = False  # the view makes its own response
    read: Callable[[], Any] = lambda: read_json(current_request(), limits())

    def __call__(self, view: View) -> View:
        @wraps(view)
        def respond(**arguments: Any) -> Response:
            if self.writes:
                check_may_write()
            if self.takes:
                arguments["body"] = load(self.takes, self.read())
            answer: Response = view(**arguments)
            if self.gives_text:
                return answer
            return json_response(answer, self.status) if self.gives else Response(status=self.status)

        vars(respond)["operation"] = self
        return respond
