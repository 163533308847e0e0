"""Ties a view to its schemas, once, for both loading and the OpenAPI document."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any

from flask import Response, request

from bm25_service.api.bodies import json_response, read_json
from bm25_service.api.context import limits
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
    problems: Sequence[int] = ()  # besides those that follow from the path and from having a body
    read: Callable[[], Any] = lambda: read_json(request, limits())

    def __call__(self, view: View) -> View:
        @wraps(view)
        def respond(**arguments: Any) -> Response:
            if self.takes:
                arguments["body"] = load(self.takes, self.read())
            answer = view(**arguments)
            return json_response(answer, self.status) if self.gives else Response(status=self.status)

        vars(respond)["operation"] = self
        return respond
