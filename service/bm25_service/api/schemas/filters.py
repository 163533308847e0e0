"""The filter field, and its grammar for the OpenAPI document. `search.query.conditions` enforces it."""

from bm25_service.api.schemas.base import JsonObject
from bm25_service.documents import Json

REFERENCE = {"$ref": "#/components/schemas/Filter"}

_SCALAR = {"type": ["string", "number", "boolean", "null"]}
_SCALARS = {"type": "array", "items": _SCALAR}
# Given the formats outright, a generated client parses the string, and may cut a time down to its date.
_ISO_DATE: Json = {"if": {"type": "string"}, "then": {"anyOf": [{"format": "date"}, {"format": "date-time"}]}}
_BOUND = {"description": "A number, or an ISO date or time.", "type": ["number", "string"], **_ISO_DATE}
_FILTERS = {"type": "array", "items": REFERENCE, "minItems": 1}
_OPERANDS = {
    **dict.fromkeys(("$eq", "$ne"), _SCALAR),
    **dict.fromkeys(("$gt", "$gte", "$lt", "$lte"), _BOUND),
    **dict.fromkeys(("$in", "$nin"), _SCALARS),
    "$all": {**_SCALARS, "minItems": 1},
    "$exists": {"type": "boolean"},
    **{name: {"type": "string"} for name in ("$contains", "$starts_with", "$ends_with")},
}
# A generated client drops each key that is in neither `properties` nor `additionalProperties`, and a filter
# that loses a key matches more. So these objects are open, and `propertyNames` says which keys are valid.
# Even a misspelt operator then reaches the service, which refuses it.
COMPARISONS: Json = {
    "description": "Conditions on one key, which must all hold.",
    "type": "object",
    "minProperties": 1,
    "properties": _OPERANDS,
    "additionalProperties": True,
    "propertyNames": {"enum": list(_OPERANDS)},
}
GRAMMAR: Json = {
    "description": "Conditions on metadata, as in Mongo and Pinecone. A key is a dotted path.",
    "examples": [{"tenant": "a", "year": {"$gte": 2020}}],
    "type": "object",
    "properties": {"$and": _FILTERS, "$or": _FILTERS, "$not": REFERENCE},
    # TypeScript holds `$and` and `$or` to the type of the other keys too, so that type must allow a list of
    # filters. `then`, which generators pass over, takes the list away from the other keys again.
    "additionalProperties": {"anyOf": [_SCALAR, {"$ref": "#/components/schemas/Comparisons"}, _FILTERS]},
    "if": {"type": "object"},
    "then": {"patternProperties": {"^([^$]|$)": {"not": {"type": "array"}}}},
    "propertyNames": {"pattern": r"^([^$]|$|\$(and|or|not)$)"},
}

FILLED_REFERENCE = {"$ref": "#/components/schemas/FilledFilter"}
FILLED: Json = {
    "description": "A filter that is not empty, and has no empty filter within it.",
    "minProperties": 1,
    "properties": {
        "$and": {"items": FILLED_REFERENCE},
        "$or": {"items": FILLED_REFERENCE},
        "$not": FILLED_REFERENCE,
    },
}
COMPONENTS = {"Filter": GRAMMAR, "Comparisons": COMPARISONS, "FilledFilter": FILLED}


class Filter(JsonObject):
    pass


def holds_empty(filter: object) -> bool:
    """Whether a filter is empty or has an empty one within it.

    `{"$and": [{}]}` matches everything, and is what a query builder sends when a clause is missing.
    """
    if isinstance(filter, list):
        return any(map(holds_empty, filter))
    return isinstance(filter, dict) and (
        not filter or holds_empty([filter.get(key) for key in ("$and", "$or", "$not")])
    )
