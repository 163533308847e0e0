"""LlamaIndex's metadata filters: the service narrows the nodes down, and LlamaIndex's own code decides."""

from collections.abc import Mapping
from typing import Any

from llama_index.core.schema import BaseNode
from llama_index.core.vector_stores import FilterCondition, FilterOperator, MetadataFilter, MetadataFilters
from llama_index.core.vector_stores.utils import build_metadata_filter_fn, node_to_metadata_dict

from .. import narrowing
from ..narrowing import EVERYTHING, Narrowing
from .nodes import ADDED_KEYS, SOURCE_KEY

# A vector store adds these keys to a node's metadata. The first three all hold the id of its source.
_SOURCE_ALIASES = ("ref_doc_id", "doc_id", "document_id")
_NODE_KEYS = ("_node_type", "_node_content")
NO_SOURCE = "None"  # what it has for the id where a node has no source


def accepts(filters: MetadataFilters, node: BaseNode) -> bool:
    return not filters.filters or _accepts(filters, node_to_metadata_dict(node, remove_text=True))


def _accepts(filters: MetadataFilters | MetadataFilter, metadata: Mapping[str, Any]) -> bool:
    """LlamaIndex's function takes no nested filters, so it gets one comparison at a time."""
    if isinstance(filters, MetadataFilter):
        return build_metadata_filter_fn(lambda _: metadata, MetadataFilters(filters=[filters]))("")
    verdicts = [_accepts(part, metadata) for part in filters.filters]
    if filters.condition == FilterCondition.NOT:
        return not any(verdicts)
    if filters.condition == FilterCondition.OR and verdicts:
        return any(verdicts)
    return all(verdicts)


def narrow(filters: MetadataFilters | MetadataFilter) -> Narrowing:
    if isinstance(filters, MetadataFilter):
        return _narrow_comparison(filters)
    parts = [narrow(part) for part in filters.filters]
    if filters.condition == FilterCondition.NOT and parts:
        return EVERYTHING
    if filters.condition == FilterCondition.OR and parts:
        return narrowing.any_of(parts)
    return narrowing.all_of(parts)


def _narrow_comparison(filter: MetadataFilter) -> Narrowing:
    if filter.operator == FilterOperator.TEXT_MATCH_INSENSITIVE:
        raise ValueError(f"bm25-service has no filter like {filter.operator.name}.")
    if filter.key in _SOURCE_ALIASES:
        return _narrow_source(filter)
    if filter.key in (*_NODE_KEYS, *ADDED_KEYS):
        return EVERYTHING
    key = filter.key
    match filter.operator, filter.value:
        case FilterOperator.NE | FilterOperator.NIN, _:
            return EVERYTHING
        case FilterOperator.IS_EMPTY, _:
            return narrowing.may_be_empty(key)
        case FilterOperator.EQ, value:
            return narrowing.equals_any(key, [value])
        case FilterOperator.IN, list(values):
            return narrowing.equals_any(key, values)
        case FilterOperator.GT | FilterOperator.GTE | FilterOperator.LT | FilterOperator.LTE, bound:
            return narrowing.compares(key, filter.operator.value, bound)
        case FilterOperator.TEXT_MATCH, str(text):
            return narrowing.has_substring(key, text)
        case FilterOperator.CONTAINS, value:
            return _contains(key, value)
        case FilterOperator.ANY, list(values):
            return narrowing.any_of(_contains(key, value) for value in values)
        case FilterOperator.ALL, list(values):
            return narrowing.all_of(_contains(key, value) for value in values)
    return narrowing.has_key(key)


def _narrow_source(filter: MetadataFilter) -> Narrowing:
    match filter.operator, filter.value:
        case FilterOperator.EQ, str(id) if id != NO_SOURCE:
            return narrowing.equals_any(SOURCE_KEY, [id])
        case FilterOperator.IN, list(ids) if NO_SOURCE not in ids:
            return narrowing.equals_any(SOURCE_KEY, ids)
    return EVERYTHING


def _contains(key: str, value: Any) -> Narrowing:
    """LlamaIndex uses Python's `in`, which finds a list's element, a substring or an object's key."""
    element = narrowing.equals_any(key, [value])
    if not isinstance(value, str):
        return element
    member = Narrowing(narrowing.has_key(f"{key}.{value}").filter, element.is_tight)
    return narrowing.any_of([element, narrowing.has_substring(key, value), member])
