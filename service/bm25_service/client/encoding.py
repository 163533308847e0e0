"""Turns a caller's Python values into the JSON of a request."""

import json
from collections import deque
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any
from uuid import UUID

from .errors import NotJsonError

# For these options null says "none", while leaving them out may take the corpus's default.
NULL_HAS_MEANING = frozenset(
    {"context", "delta", "facets", "feedback", "group_by", "group_size", "language", "recency"}
)
# These keys hold further options, in an object or a list of objects. Any other object, such as a filter,
# metadata or `defaults`, is the caller's data, and keeps its nulls.
_HOLDS_OPTIONS = frozenset(
    {"analyzer", "context", "documents", "feedback", "judgments", "queries", "recency", "vector_hits"}
)


def without_none(options: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out the options that are None, so that a caller can pass its own optional arguments on."""
    return {
        key: _within(value) if key in _HOLDS_OPTIONS else value
        for key, value in options.items()
        if value is not None or key in NULL_HAS_MEANING
    }


def _within(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_within(each) for each in value]
    return without_none(value) if isinstance(value, Mapping) else value


def encode(value: object) -> bytes:
    try:
        return _ENCODER.encode(value).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise NotJsonError(f"a value cannot be sent as JSON: {error}") from error


def _plain(value: Any) -> object:
    """The JSON form of what databases and vector libraries return, and `json` does not know."""
    match value:
        case UUID():
            return str(value)
        case date():
            return value.isoformat()
        case Decimal() if value.is_finite():
            return int(value) if value == value.to_integral_value() else float(value)
        case Mapping():
            return dict(value)
        case range() | deque():
            return list(value)
    # numpy's scalars and arrays are known by their dtype, since the client does not import numpy.
    match getattr(getattr(value, "dtype", None), "kind", None):
        case "M":  # dates, some of which `tolist` would give as nanoseconds
            return value.astype(str).tolist()
        case "b" | "i" | "u" | "f" | "U" | "O":  # booleans, numbers, strings and objects
            return value.tolist()
    raise TypeError(f"{type(value).__name__} has no JSON form")


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)
