"""LlamaIndex's metadata filters, in the service's terms."""

from llama_index.core.vector_stores import FilterCondition, FilterOperator, MetadataFilter, MetadataFilters

from ..types import Filter
from .nodes import EMPTY_LISTS_KEY

# A scalar matches any element of a list, so CONTAINS and ANY need no operators of their own.
_OPERATORS = {
    FilterOperator.EQ: "$eq",
    FilterOperator.NE: "$ne",
    FilterOperator.GT: "$gt",
    FilterOperator.GTE: "$gte",
    FilterOperator.LT: "$lt",
    FilterOperator.LTE: "$lte",
    FilterOperator.IN: "$in",
    FilterOperator.NIN: "$nin",
    FilterOperator.ANY: "$in",
    FilterOperator.ALL: "$all",
    FilterOperator.CONTAINS: "$eq",
    FilterOperator.TEXT_MATCH: "$contains",
}


def to_filter(filters: MetadataFilters | MetadataFilter) -> Filter:
    if isinstance(filters, MetadataFilter):
        return _comparison(filters)
    if not (parts := [to_filter(part) for part in filters.filters]):
        return {}
    if filters.condition == FilterCondition.NOT:  # "none of these"
        return {"$not": {"$or": parts}}
    return {"$or" if filters.condition == FilterCondition.OR else "$and": parts}


def _comparison(filter: MetadataFilter) -> Filter:
    if filter.operator == FilterOperator.IS_EMPTY:
        return {"$or": [{filter.key: {"$in": [None, ""]}}, {EMPTY_LISTS_KEY: filter.key}]}
    if filter.operator not in _OPERATORS:
        raise ValueError(f"bm25-service has no filter like {filter.operator.name}.")
    return {filter.key: {_OPERATORS[filter.operator]: filter.value}}
