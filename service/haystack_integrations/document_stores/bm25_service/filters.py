"""Haystack's filters, in the service's terms. The service checks the values."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from datetime import date
from typing import Any

from haystack import Document
from haystack.errors import FilterError

from bm25_service.client import InvalidRequestError
from bm25_service.client.types import Filter

Filters = dict[str, Any]

_RANGES = {">": "$gt", ">=": "$gte", "<": "$lt", "<=": "$lte"}
_MEMBERSHIPS = {"in": "$in", "not in": "$nin"}
_COMPARISONS = {"==": "$eq", "!=": "$ne", **_RANGES, **_MEMBERSHIPS}
_NOT_METADATA = {field.name for field in fields(Document)}


def to_selection(filters: Filters | None) -> dict[str, Any]:
    """The `ids` or the `filter` of a fetch or a write. Ids are not metadata, so they cannot be combined."""
    match filters:
        case {"field": "id", "operator": "==", "value": str(id)}:
            return {"ids": [id]}
        case {"field": "id", "operator": "in", "value": list(ids)}:
            return {"ids": ids}
    return {"filter": to_filter(filters) if filters else {}}


def to_filter(filters: Filters) -> Filter:
    match filters:
        case {"field": str(field), "operator": str(operator), "value": value} if operator in _COMPARISONS:
            return {_metadata_key(field): _comparison(operator, value)}
        case {"operator": "AND", "conditions": list(conditions)}:
            return _all_of(conditions)
        case {"operator": "NOT", "conditions": list(conditions)}:
            return {"$not": _all_of(conditions)}
        case {"operator": "OR", "conditions": list(conditions)}:
            return {"$or": [to_filter(condition) for condition in conditions]}
    raise FilterError(f"Neither a comparison nor an AND, OR or NOT of conditions: {filters}")


@contextmanager
def raising_filter_errors() -> Iterator[None]:
    try:
        yield
    except InvalidRequestError as error:
        if any(fault["pointer"].startswith("/filter") for fault in error.errors):
            raise FilterError(str(error)) from error
        raise


def _all_of(conditions: list[Filters]) -> Filter:
    return {"$and": [to_filter(condition) for condition in conditions]} if conditions else {}


def _metadata_key(field: str) -> str:
    if field in _NOT_METADATA:
        raise FilterError(f"Cannot filter on {field!r} here, since it is not metadata.")
    return field.removeprefix("meta.")


def _comparison(operator: str, value: Any) -> Filter:
    if operator in _RANGES and value is None:
        return {"$in": []}  # in Haystack, this matches nothing
    if operator in _MEMBERSHIPS and not isinstance(value, list):
        raise FilterError(f"{operator!r} takes a list, not {value!r}.")
    return {_COMPARISONS[operator]: value.isoformat() if isinstance(value, date) else value}
