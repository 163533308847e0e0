"""The keys of a query that shape its result by metadata: groups, recency, facets and context."""

from typing import Any

from marshmallow import ValidationError, fields, validate, validates_schema

from bm25_service.api.schemas.base import Integer, List, Number, Schema, about, check_results
from bm25_service.documents import Json
from bm25_service.index.metadata.keys import parse_date
from bm25_service.search.query.options import DEFAULT_CONTEXT, DEFAULT_FACET_SIZE, DEFAULT_RECENCY

_KEY = validate.Length(1, 1024)
_SIZE = validate.Range(min=1)
_DISTANCE = validate.Range(0, 1_000_000)


def _is_date(text: str) -> None:
    if parse_date(text) is None:
        raise ValidationError("Must be an ISO date or time, such as 2024-05-31T12:00:00Z.")


class RecencySchema(Schema):
    """Multiply each contribution by 1 - weight + weight x 0.5^(age / half life).

    In `hybrid` it multiplies the fused score instead.
    """

    key = fields.String(
        required=True,
        validate=_KEY,
        metadata=about("The metadata key that holds an ISO date or Unix seconds.", examples=["updated"]),
    )
    half_life_days = Number(
        load_default=DEFAULT_RECENCY["half_life_days"],
        validate=validate.Range(0, min_inclusive=False),
        metadata=about(
            "After this many days, a document has lost half of what it can lose.", exclusiveMinimum=0
        ),
    )
    weight = Number(
        load_default=DEFAULT_RECENCY["weight"],
        validate=validate.Range(0, 1),
        metadata=about("The share of its score that a very old document loses, or one without a date."),
    )
    now = fields.String(
        validate=_is_date,
        metadata=about("An ISO date or time. Default: the present.", pattern="^[0-9]{4}-[0-9]{2}-[0-9]{2}"),
    )


class ContextSchema(Schema):
    """Give each hit the documents with its `by` value whose `order` is near its own, within the filter."""

    before = Integer(
        load_default=DEFAULT_CONTEXT["before"],
        validate=_DISTANCE,
        metadata=about("How far below the hit's `order` to reach."),
    )
    after = Integer(
        load_default=DEFAULT_CONTEXT["after"],
        validate=_DISTANCE,
        metadata=about("How far above it to reach."),
    )
    by = fields.String(
        load_default=DEFAULT_CONTEXT["by"], validate=_KEY, metadata=about("The metadata key that they share.")
    )
    order = fields.String(
        load_default=DEFAULT_CONTEXT["order"],
        validate=_KEY,
        metadata=about("The metadata key that numbers them."),
    )


class OrderingSchema(Schema):
    """The keys that change the ranking, which `evaluate` therefore measures."""

    group_by = fields.String(
        allow_none=True,
        validate=_KEY,
        metadata=about(
            "Let at most `group_size` hits share a value of this metadata key. A document without one "
            "string, number or boolean there is a group of its own."
        ),
    )
    group_size = Integer(allow_none=True, validate=_SIZE, metadata=about("With `group_by`. Default 1."))
    recency = fields.Nested(RecencySchema, allow_none=True)

    @validates_schema
    def _groups_within_limit(self, data: Json, **_: Any) -> None:
        check_results(data, "group_size")


class FacetingSchema(Schema):
    facets = List(
        fields.String(validate=_KEY),
        "max_facets",
        allow_none=True,
        metadata=about("Count the values of these metadata keys, over all pages and before grouping."),
    )
    facet_size = Integer(
        validate=_SIZE,
        metadata=about(f"How many values to list for each facet. Default {DEFAULT_FACET_SIZE}."),
    )

    @validates_schema
    def _facets_within_limit(self, data: Json, **_: Any) -> None:
        check_results(data, "facet_size")


class ShapingSchema(OrderingSchema, FacetingSchema):
    """All of these keys."""

    context = fields.Nested(ContextSchema, allow_none=True)  # type: ignore[assignment]
