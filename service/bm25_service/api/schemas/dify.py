"""The request and the answer of Dify's external knowledge API."""

from itertools import accumulate
from typing import Any

from marshmallow import ValidationError, fields, post_load, pre_load, validate, validates_schema

from bm25_service.api.context import limits
from bm25_service.api.schemas.base import Integer, List, Number, Schema, about, check_results
from bm25_service.api.schemas.queries import short_enough
from bm25_service.documents import Json
from bm25_service.features.dify.conditions import OPERATORS, as_filter

# Generators name a constant after its value's letters, and so would give the symbols all the same name.
_OPERATOR_NAMES = {"=": "EQ", "≠": "NE", ">": "GT", "<": "LT", "≥": "GTE", "≤": "LTE"}
_KEY = {"type": "string", "pattern": "^([^$]|$)"}
# Given two types of item, openapi-generator writes TypeScript that does not compile. It passes over `not`.
_VALUES = {"type": "array", "items": {"not": {"type": ["array", "boolean", "null", "object"]}}}


class _Keys(fields.Field):
    """One metadata key. An earlier version of the contract gives a list of them."""

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> list[str]:
        keys = value if isinstance(value, list) else [value]
        if not keys or any(type(key) is not str or key.startswith("$") for key in keys):
            raise ValidationError(
                "Must be a metadata key that does not start with `$`, or a list of such keys."
            )
        return keys


class _Value(fields.Field):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        values = value if isinstance(value, list) else [value]
        if any(type(each) not in (str, int, float) for each in values):
            raise ValidationError("Must be a string, a number, or a list of those.")
        return value


class DifyConditionSchema(Schema):
    name = _Keys(
        required=True,
        metadata=about(
            "A metadata key. With a list, any of its keys may match.",
            oneOf=[_KEY, {"type": "array", "items": _KEY, "minItems": 1}],
        ),
    )
    comparison_operator = fields.String(
        required=True,
        validate=validate.OneOf(OPERATORS),
        metadata={
            "x-enum-varnames": [
                _OPERATOR_NAMES.get(each, each.upper().replace(" ", "_")) for each in OPERATORS
            ]
        },
    )
    value = _Value(
        allow_none=True,
        metadata=about(
            "`empty` and `not empty` need none.",
            oneOf=[{"type": "string"}, {"type": "number"}, _VALUES, {"type": "null"}],
        ),
    )

    @post_load
    def _as_filter(self, data: Json, **_: Any) -> Json:
        try:
            return as_filter(data["name"], data["comparison_operator"], data.get("value"))
        except ValueError as error:
            raise ValidationError(str(error), "value") from None


def _comparisons(condition: Any) -> int:
    """A condition's keys times its values. The condition has not been checked yet."""
    if not isinstance(condition, dict):
        return 1
    keys, value = condition.get("name"), condition.get("value")
    is_cut = isinstance(value, str) and condition.get("comparison_operator") in ("in", "not in")
    values = str(value).count(",") + 1 if is_cut else _length(value)
    return _length(keys) * values


def _length(value: Any) -> int:
    return max(len(value), 1) if isinstance(value, list) else 1


class DifyMetadataConditionSchema(Schema):
    logical_operator = fields.String(
        allow_none=True, validate=validate.OneOf(["and", "or"]), metadata=about("Default `and`.")
    )
    conditions = List(fields.Nested(DifyConditionSchema), "max_query_terms", allow_none=True)

    @pre_load
    def _within_limit(self, data: Any, **_: Any) -> Any:
        """Keys and values multiply, so the limit is on the comparisons of all conditions together."""
        conditions = data.get("conditions") if isinstance(data, dict) else None
        counts = map(_comparisons, conditions if isinstance(conditions, list) else [])
        if any(total > limits().max_query_terms for total in accumulate(counts)):
            raise ValidationError(f"Has more comparisons than {limits().describe('max_query_terms')}.")
        return data

    @post_load
    def _as_filter(self, data: Json, **_: Any) -> Json:
        operator = "$or" if data.get("logical_operator") == "or" else "$and"
        return {operator: data["conditions"]} if data.get("conditions") else {}


class DifySettingSchema(Schema):
    top_k = Integer(required=True, validate=validate.Range(0, 2**31))
    score_threshold = Number(
        allow_none=True,
        validate=validate.Range(0, 1),
        metadata=about("The lowest `normalized_score`. With 0, the corpus's own cut-off holds."),
    )

    @validates_schema
    def _within_limit(self, data: Json, **_: Any) -> None:
        check_results(data, "top_k")


class DifyRequestSchema(Schema):
    knowledge_id = fields.String(required=True, metadata=about("The corpus."))
    query = fields.String(required=True, validate=short_enough)
    retrieval_setting = fields.Nested(DifySettingSchema, required=True)
    metadata_condition = fields.Nested(DifyMetadataConditionSchema, allow_none=True)


class DifyRecordSchema(Schema):
    content = fields.String(required=True)
    score = fields.Float(required=True, metadata=about("The `normalized_score`, from 0 to 1."))
    title = fields.String(
        required=True,
        metadata=about("The field `title`, or else the metadata's `title` or `source`, or the id."),
    )
    metadata = fields.Dict(required=True)


class DifyResultSchema(Schema):
    records = fields.List(fields.Nested(DifyRecordSchema), required=True, metadata=about("Best first."))
