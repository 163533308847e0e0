"""A filter in the style of Mongo and Pinecone, checked and compiled to conditions on metadata keys."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bm25_service.errors import invalid
from bm25_service.index.metadata.keys import (
    END,
    NEXT,
    NULL,
    STRING,
    date_key,
    path_key,
    string_bytes,
    value_key,
)
from bm25_service.index.metadata.reader import KeyRange

Path = tuple[str | int, ...]


class InRanges(NamedTuple):
    """Holds a key in any of the ranges, each of which includes its start but not its end."""

    ranges: Sequence[KeyRange]


class Contains(NamedTuple):
    prefix: bytes
    needle: bytes


class All(NamedTuple):
    conditions: Sequence["Condition"]


class AnyOf(NamedTuple):
    conditions: Sequence["Condition"]


class Not(NamedTuple):
    condition: "Condition"


Condition = InRanges | Contains | All | AnyOf | Not


def compile_filter(filter: Any, where: Path = ("filter",)) -> Condition:
    if not isinstance(filter, dict):
        raise invalid("A filter must be an object.", *where)
    return All([_clause(key, value, (*where, key)) for key, value in filter.items()])


def _clause(key: str, value: Any, where: Path) -> Condition:
    if key in ("$and", "$or"):
        filters = [
            compile_filter(each, (*where, index)) for index, each in enumerate(_filled_list(value, where))
        ]
        return All(filters) if key == "$and" else AnyOf(filters)
    if key == "$not":
        return Not(compile_filter(value, where))
    if key.startswith("$"):
        raise invalid(f"Unknown operator {key!r}. Only $and, $or and $not combine filters.", *where)
    path = path_key(key)
    if not isinstance(value, dict) or not value:
        return _equals_any(path, [value], where)
    return All([_comparison(path, name, operand, (*where, name)) for name, operand in value.items()])


def _comparison(path: bytes, operator: str, operand: Any, where: Path) -> Condition:
    match operator:
        case "$eq":
            return _equals_any(path, [operand], where)
        case "$ne":
            return Not(_equals_any(path, [operand], where))
        case "$in":
            return _equals_any(path, _list(operand, where), where)
        case "$nin":
            return Not(_equals_any(path, _list(operand, where), where))
        case "$all":
            return All([_equals_any(path, [value], where) for value in _filled_list(operand, where)])
        case "$gt" | "$gte" | "$lt" | "$lte":
            return _range(path, operator, operand, where)
        case "$exists" if isinstance(operand, bool):
            return _exists(path) if operand else Not(_exists(path))
        case "$exists":
            raise invalid("Must be true or false.", *where)
        case "$contains" if isinstance(operand, str):
            return Contains(path + STRING, string_bytes(operand))
        case "$starts_with" if isinstance(operand, str):
            prefix = path + value_key(operand)
            return InRanges([(prefix, prefix + END)])
        case "$ends_with" if isinstance(operand, str):  # a value is stored as a line, which a newline ends
            return Contains(path + STRING, string_bytes(operand) + b"\n")
        case "$contains" | "$starts_with" | "$ends_with":
            raise invalid("Must be a string.", *where)
    hint = (
        "" if operator.startswith("$") else " Reach into an object with a dotted path, such as 'author.name'."
    )
    raise invalid(f"Unknown operator {operator!r}.{hint}", *where)


def _equals_any(path: bytes, values: Sequence[Any], where: Path) -> Condition:
    if any(isinstance(value, dict | list) for value in values):
        hint = "Use $in or $all for a list, and a dotted path for an object."
        raise invalid(f"Compare with a string, number, boolean or null. {hint}", *where)
    keys = {path + value_key(value) for value in values}
    equal = InRanges([(key, key + NEXT) for key in keys])
    return AnyOf([equal, Not(_exists(path))]) if path + NULL in keys else equal


def _exists(path: bytes) -> Condition:
    return InRanges([(path, path + END)])


def _range(path: bytes, operator: str, operand: Any, where: Path) -> Condition:
    value = None
    if type(operand) in (int, float):
        value = value_key(operand)
    elif type(operand) is str:
        value = date_key(operand)
    if value is None:
        raise invalid("Must be a number or an ISO date, such as 2024-05-31.", *where)
    same_type = path + value[:1]  # the prefix of all the numbers, or all the dates, under this path
    key = path + value
    edge = key + NEXT if operator in ("$gt", "$lte") else key
    return InRanges([(edge, same_type + END) if operator.startswith("$g") else (same_type, edge)])


def _list(value: Any, where: Path) -> list[Any]:
    if not isinstance(value, list):
        raise invalid("Must be a list.", *where)
    return value


def _filled_list(value: Any, where: Path) -> list[Any]:
    if not (items := _list(value, where)):
        raise invalid("Must not be empty.", *where)
    return items
