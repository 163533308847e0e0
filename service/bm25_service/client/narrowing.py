"""Service filters that let through every document that a framework's filter might accept.

LlamaIndex and Haystack compare Python values, and the service does not. To them `1` equals `True`, and
`"a"` differs from `["a"]`; to the service it is the other way round. So an adapter only narrows the
documents down with one of these filters, and its framework's own code decides on those that are left.

No filter can tell `"a"` from `["a"]`, so a negation narrows nothing: `$ne` would lose the list.
"""

import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, NamedTuple

from .types import Filter

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_RANGES = {">": "$gt", ">=": "$gte", "<": "$lt", "<=": "$lte"}


class Narrowing(NamedTuple):
    """A service filter. It is tight if it has the framework's condition, and loose if it is wider."""

    filter: Filter
    is_tight: bool = True


EVERYTHING = Narrowing({}, is_tight=False)
_NOTHING = Narrowing({"$not": {}})


def all_of(parts: Iterable[Narrowing]) -> Narrowing:
    parts = list(parts)
    filters = [part.filter for part in parts if part.filter]
    return Narrowing(_joined("$and", filters) if filters else {}, all(part.is_tight for part in parts))


def any_of(parts: Iterable[Narrowing]) -> Narrowing:
    parts = list(parts)
    if not parts:
        return _NOTHING
    filters = [part.filter for part in parts]
    return Narrowing(_joined("$or", filters) if all(filters) else {}, all(part.is_tight for part in parts))


def has_key(key: str) -> Narrowing:
    return _loose(_where(key, "$exists", True))


def equals_any(key: str, values: Sequence[Any]) -> Narrowing:
    if "." in key and None in values:
        return EVERYTHING  # the service may find a value on a path where the framework finds none
    scalars = [value for value in values if value is None or isinstance(value, str) or _is_number(value)]
    twins = [twin for value in scalars if value in (0, 1) for twin in (int(value), bool(value))]
    equal = _where(key, "$in", scalars + twins)
    return equal if len(scalars) == len(values) else any_of([equal, has_key(key)])


def has_substring(key: str, text: str) -> Narrowing:
    return _where(key, "$contains", text)


def may_be_empty(key: str) -> Narrowing:
    """The service cannot ask whether a list is empty, but an empty list holds no string or number."""
    if "." in key or _is_operator(key):
        return EVERYTHING
    filled = any_of([has_substring(key, ""), _where(key, "$gte", -sys.float_info.max)])
    return _loose(any_of([equals_any(key, [""]), Narrowing({"$not": filled.filter})]))


def compares(key: str, operator: str, bound: Any) -> Narrowing:
    """Narrows a comparison by `>`, `>=`, `<` or `<=`."""
    if _is_number(bound):
        number = int(bound) if isinstance(bound, bool) else bound
        return any_of([_where(key, _RANGES[operator], number), _where(key, "$in", [False, True])])
    return near_day(key, bound, or_earlier="<" in operator, or_later=">" in operator)


def is_date(value: Any) -> bool:
    return isinstance(value, date) or (isinstance(value, str) and bool(_ISO_DAY.match(value)))


def near_day(key: str, moment: Any, *, or_earlier: bool = False, or_later: bool = False) -> Narrowing:
    """Dates within a day of the day of `moment`, and values that the service does not read as dates.

    The service compares instants, and takes a time without an offset for UTC. Haystack gives such a time
    the offset of the other, and LlamaIndex compares the strings. An offset is less than a day, so no
    reading moves a date further than that.
    """
    if is_date(moment) and not _is_operator(key):
        with suppress(ValueError, OverflowError):  # no such day, or the calendar's first or last
            day = date.fromisoformat(str(moment)[:10])
            start = {} if or_earlier else {"$gte": str(day - timedelta(days=1))}
            end = {} if or_later else {"$lte": str(day + timedelta(days=2))}
            no_date = {key: {"$exists": True}, "$not": {key: {"$gte": str(date.min)}}}
            return Narrowing({"$or": [{key: start | end}, no_date]}, is_tight=False)
    return has_key(key)


def _where(key: str, operator: str, operand: Any) -> Narrowing:
    return EVERYTHING if _is_operator(key) else Narrowing({key: {operator: operand}})


def _joined(operator: str, filters: list[Filter]) -> Filter:
    return filters[0] if len(filters) == 1 else {operator: filters}


def _loose(narrowing: Narrowing) -> Narrowing:
    return narrowing._replace(is_tight=False)


def _is_operator(key: str) -> bool:
    """The service would take such a key for an operator, so no filter can name it."""
    return key.startswith("$")


def _is_number(value: Any) -> bool:
    """Whether it is a number that a request can carry: a finite one, within 64 bits."""
    return isinstance(value, int | float) and abs(value) < 2**63
