"""Haystack's filters: the service narrows the documents down, and Haystack's own code decides."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from haystack import Document
from haystack.errors import FilterError
from haystack.utils.filters import COMPARISON_OPERATORS, document_matches_filter

from bm25_service.client import InvalidRequestError, narrowing
from bm25_service.client.narrowing import EVERYTHING, Narrowing

Filters = dict[str, Any]

_NOT_METADATA = {field.name for field in fields(Document)}


def accepts(filters: Filters | None, document: Document) -> bool:
    return not filters or document_matches_filter(filters, document)


def narrow(filters: Filters | None) -> Narrowing:
    """Narrows the filters, and checks their form, which Haystack does only once it has a document."""
    return _narrow(filters) if filters else Narrowing({})


def named_ids(filters: Filters | None) -> list[str] | None:
    """The ids that a lone `==` or `in` on `id` names, which spare the store a look at every document."""
    match filters:
        case {"field": "id", "operator": "==", "value": id}:
            ids = [id]
        case {"field": "id", "operator": "in", "value": list(values)}:
            ids = values
        case _:
            return None
    return None if any(map(narrowing.is_date, ids)) else ids  # a date equals its other spellings


def check_not_empty(filters: Filters | None) -> None:
    """Refuses an empty group, which a query builder leaves when a clause is missing.

    A write must not take such a group to mean every document.
    """
    if not filters or filters.get("conditions") == []:
        raise FilterError("The filters must not be empty, or hold an empty list of conditions.")
    for condition in filters.get("conditions", []):
        check_not_empty(condition)


@contextmanager
def raising_filter_errors() -> Iterator[None]:
    try:
        yield
    except InvalidRequestError as error:
        if any(fault["pointer"].startswith("/filter") for fault in error.errors):
            raise FilterError(str(error)) from error
        raise


def _narrow(filters: Filters) -> Narrowing:
    match filters:
        case {"field": str(field), "operator": operator, "value": value} if operator in COMPARISON_OPERATORS:
            return _narrow_comparison(field, operator, value)
        case {"operator": "AND" | "OR" | "NOT" as operator, "conditions": list(conditions)}:
            parts = [_narrow(condition) for condition in conditions]
            if operator == "NOT":
                return EVERYTHING
            return narrowing.all_of(parts) if operator == "AND" else narrowing.any_of(parts)
    raise FilterError(f"Neither a comparison nor an AND, OR or NOT of conditions: {filters}")


def _narrow_comparison(field: str, operator: str, value: Any) -> Narrowing:
    if operator in ("in", "not in") and not isinstance(value, list):
        raise FilterError(f"{operator!r} takes a list, not {value!r}.")
    if field == "id":
        return EVERYTHING
    key = _metadata_key(field)
    match operator:
        case "==":
            return _equals_any(key, [value])
        case "in":
            return _equals_any(key, value)
        case "!=" if value is None:
            return narrowing.has_key(key)
        case "!=" | "not in":
            return EVERYTHING
    return narrowing.compares(key, operator, value)


def _metadata_key(field: str) -> str:
    if field.startswith("meta."):
        return field.removeprefix("meta.")
    if field in _NOT_METADATA or "." in field:
        raise FilterError(f"Cannot filter on {field!r}. Name `id`, or a key of meta such as 'meta.year'.")
    return field


def _equals_any(key: str, values: list[Any]) -> Narrowing:
    """In Haystack, two spellings of one time are equal."""
    dates = [narrowing.near_day(key, value) for value in values if narrowing.is_date(value)]
    others = [value for value in values if not narrowing.is_date(value)]
    return narrowing.any_of([narrowing.equals_any(key, others), *dates])
