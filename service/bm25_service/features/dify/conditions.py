"""Dify's conditions on metadata, as filters."""

import math
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from bm25_service.documents import Json


def as_filter(keys: Sequence[str], operator: str, value: Any) -> Json:
    """The filter for one condition. It raises ValueError if the value does not suit the operator."""
    if operator in _NEGATIONS:
        return {"$not": as_filter(keys, _NEGATIONS[operator], value)}
    if value is None and operator != "empty":
        raise ValueError("Is needed for this operator.")
    if isinstance(value, list) and operator not in ("in", "empty"):
        raise ValueError("Is a list, which only `in` and `not in` take.")
    return {"$or": [_FILTERS[operator](key, value) for key in keys]}


def _has_text(operator: str, key: str, value: Any) -> Json:
    return {key: {operator: str(value)}}


def _equals(key: str, value: Any) -> Json:
    return _is_in(key, [value])


def _is_in(key: str, value: Any) -> Json:
    """Dify may send a number as a string, so such a string stands for both. One string is cut at commas."""
    values = value if isinstance(value, list) else [part.strip() for part in str(value).split(",")]
    numbers = [number for number in map(_number, values) if number is not None]
    return {key: {"$in": [each for each in values if isinstance(each, str)] + numbers}}


def _is_empty(key: str, _: Any) -> Json:
    """A missing key, null and an empty list all hold no string, number or boolean."""
    any_value = [{"$starts_with": ""}, {"$gte": -sys.float_info.max}, {"$in": [True, False]}]
    return {"$or": [{key: ""}, {"$not": {"$or": [{key: comparison} for comparison in any_value]}}]}


def _compares(operator: str, key: str, value: Any) -> Json:
    number = _number(value)
    return _compares_times(operator, key, value) if number is None else {key: {operator: number}}


def _compares_times(operator: str, key: str, value: Any) -> Json:
    """Dify keeps times as Unix seconds, and this service reads ISO dates, so either side may be either."""
    try:
        moment = _moment(value)
    except (OverflowError, OSError, ValueError):
        raise ValueError("Must be a number, such as Unix seconds, or an ISO date.") from None
    return {"$or": [{key: {operator: bound}} for bound in (moment.isoformat(), moment.timestamp())]}


def _moment(value: Any) -> datetime:
    if (seconds := _number(value)) is not None:
        return datetime.fromtimestamp(seconds, UTC)
    moment = datetime.fromisoformat(str(value))
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _number(value: Any) -> float | None:
    """The number that a value is or spells, if a filter can hold it."""
    with suppress(ValueError):
        if abs(whole := int(str(value))) < 2**63:
            return whole
    with suppress(ValueError):
        if math.isfinite(number := float(str(value))):
            return number
    return None


_FILTERS: dict[str, Callable[[str, Any], Json]] = {
    "contains": partial(_has_text, "$contains"),
    "start with": partial(_has_text, "$starts_with"),
    "end with": partial(_has_text, "$ends_with"),
    "is": _equals,
    "in": _is_in,
    "empty": _is_empty,
    "=": _equals,
    ">": partial(_compares, "$gt"),
    "<": partial(_compares, "$lt"),
    "≥": partial(_compares, "$gte"),
    "≤": partial(_compares, "$lte"),
    "before": partial(_compares_times, "$lt"),
    "after": partial(_compares_times, "$gt"),
}
_NEGATIONS = {"not contains": "contains", "is not": "is", "not in": "in", "not empty": "empty", "≠": "="}
OPERATORS = (*_FILTERS, *_NEGATIONS)
