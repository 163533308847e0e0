"""Strict fields, and how a request is loaded.

marshmallow's stock fields would take "1.2" for 1.2, "yes" for true and 1.9 for 1. Despite its underscore,
`_deserialize` is the documented way to write a field. The schemas use nothing private of marshmallow.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any, ClassVar, cast

import marshmallow
from marshmallow import fields, validate

from bm25_service.api.context import limits
from bm25_service.documents import Json
from bm25_service.errors import MAX_FLAWS, Flaw, InvalidRequestError


def about(description: str, **more: Any) -> Json:
    """A field's entry in the OpenAPI document."""
    return {"description": description, **more}


class Schema(marshmallow.Schema):
    # `rule` states in JSON Schema what the validators ask for, and goes into the OpenAPI document. Write it
    # with `if`, `then` and `else`, which client generators pass over. They would take a `oneOf` or `allOf`
    # for the object's shape.
    rule: ClassVar[Json] = {}
    error_messages: ClassVar[dict[str, str]] = {"type": "Must be a JSON object.", "unknown": "Unknown key."}  # type: ignore[misc]


class Number(fields.Float):
    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> float:
        if type(value) not in (int, float):
            raise self.make_error("invalid")
        number: Any = super()._deserialize(value, attr, data)
        return float(number)


class Integer(fields.Integer):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> int:
        if not (type(value) is int or (type(value) is float and value.is_integer())):
            raise self.make_error("invalid")
        return int(value)


class Boolean(fields.Boolean):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> bool:
        if not isinstance(value, bool):
            raise self.make_error("invalid")
        return value


class List(fields.List):
    """Refuses an overlong list before it looks at the items."""

    def __init__(self, inner: Any, limit: str, **options: Any) -> None:
        super().__init__(inner, **options)
        self._limit = limit

    def _deserialize(self, value: Any, *context: Any, **options: Any) -> list[Any]:
        check_count(value, list, self._limit)
        return super()._deserialize(value, *context, **options)


class Choices(List):
    """A list of some fixed strings. Nearly every query has one, so a right one is checked in one step."""

    def __init__(self, choices: Sequence[str], limit: str, **options: Any) -> None:
        super().__init__(fields.String(validate=marshmallow.validate.OneOf(choices)), limit, **options)
        self._choices = choices

    def _deserialize(self, value: Any, *context: Any, **options: Any) -> list[Any]:
        is_short_list = type(value) is list and len(value) <= len(self._choices)
        if is_short_list and all(map(self._choices.__contains__, value)):
            return list(value)
        return super()._deserialize(value, *context, **options)


class Map(fields.Dict):
    """An object with free keys, whose errors point straight at the bad entry."""

    def __init__(self, values: Any, limit: str, **options: Any) -> None:
        super().__init__(values=values, **options)
        self._limit = limit

    def _deserialize(self, value: Any, *context: Any, **options: Any) -> Json:
        check_count(value, dict, self._limit)
        try:
            return dict(super()._deserialize(value, *context, **options))  # type: ignore[no-untyped-call]
        except marshmallow.ValidationError as error:
            raise marshmallow.ValidationError(
                {key: cast(Json, each)["value"] for key, each in error.messages_dict.items()}
            ) from None


class JsonObject(fields.Dict):
    """Any JSON object within the depth limit, such as metadata or a filter."""

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Json:
        check_object(value, limits().max_depth)
        return dict(value)


class Matches(validate.Regexp):
    """Matches the whole value.

    `$` alone also matches before a final newline, and the OpenAPI dialect has no `\\Z`.
    """

    def __init__(self, pattern: str) -> None:
        super().__init__(f"^{pattern}$")
        self._message = f"Must match {pattern}."

    def __call__(self, value: Any) -> Any:
        if not self.regex.fullmatch(value):
            raise marshmallow.ValidationError(self._message)
        return value


def check_count(value: Any, kind: type[list[Any]] | type[Json], limit: str) -> None:
    if not isinstance(value, kind):
        raise marshmallow.ValidationError("Must be a list." if kind is list else "Must be an object.")
    if len(value) > getattr(limits(), limit):
        raise marshmallow.ValidationError(f"Has more entries than {limits().describe(limit)}.")


def check_results(data: Json, key: str) -> None:
    if data.get(key) and data[key] > limits().max_results:
        raise marshmallow.ValidationError(f"Is over {limits().describe('max_results')}.", key)


def check_object(value: Any, depth: int) -> None:
    if type(value) is not dict:
        raise marshmallow.ValidationError("Must be an object.")
    _check_values(value.values(), depth)


def _check_values(values: Any, depth: int) -> None:
    if not depth:
        raise marshmallow.ValidationError(f"Is nested deeper than {limits().describe('max_depth')}.")
    for value in values:
        kind = type(value)
        if kind is int and not -(2**63) <= value < 2**64:
            raise marshmallow.ValidationError(
                "Holds an integer that does not fit 64 bits. Send it as a string."
            )
        if kind is dict or kind is list:
            _check_values(value.values() if kind is dict else value, depth - 1)


def load(schema: type[Schema], data: Any) -> Json:
    try:
        return load_nested(schema, data)
    except marshmallow.ValidationError as error:
        raise InvalidRequestError(*islice(_flaws(error.messages, ()), MAX_FLAWS)) from None


def load_nested(schema: type[Schema], data: Any) -> Json:
    if not isinstance(data, dict):
        raise marshmallow.ValidationError(schema.error_messages["type"])
    known = frozenset(data.keys() & _keys_of(schema))
    if len(data) > len(known) + MAX_FLAWS:
        # Drop the surplus, so that a million unknown keys do not give a million messages.
        data = {key: data[key] for key in (*known, *islice(data, len(known) + MAX_FLAWS))}
    loaded: Json = _narrowed(schema, known).load(data)
    return loaded


@cache
def _keys_of(schema: type[Schema]) -> frozenset[str]:
    return frozenset(schema().declared_fields)


# Making a schema is slow, and a program sends the same few sets of keys again and again. The bound is far
# above what that needs, and keeps a caller who varies the keys from filling the memory.
@lru_cache(maxsize=512)
def _narrowed(schema: type[Schema], keys: frozenset[str]) -> Schema:
    """The schema without the optional fields that a request lacks, since marshmallow visits every field."""
    declared = schema().declared_fields.items()
    needed = [
        name
        for name, field in declared
        if name in keys or field.required or field.load_default is not marshmallow.missing
    ]
    return schema(only=needed)


def _flaws(messages: Any, path: tuple[str | int, ...]) -> Iterator[Flaw]:
    if isinstance(messages, dict):
        for key, inner in messages.items():
            yield from _flaws(inner, path if key == marshmallow.exceptions.SCHEMA else (*path, key))
    else:
        yield from (Flaw(path, message) for message in messages)
