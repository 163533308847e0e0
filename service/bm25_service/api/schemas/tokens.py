"""The request for a token."""

from typing import Any, ClassVar

from marshmallow import ValidationError, fields, validate, validates_schema

from bm25_service.api.schemas.base import Integer, List, Matches, Schema, about
from bm25_service.api.schemas.filters import FILLED_REFERENCE, Filter, holds_empty
from bm25_service.api.tokens import CORPUS_PATTERN
from bm25_service.documents import Json
from bm25_service.search.query.conditions import compile_filter

_TEN_YEARS = 3653 * 24 * 3600  # It bounds the number, and catches a time that is sent in place of a duration.


class AccessTokenRequestSchema(Schema):
    corpora = List(
        fields.String(validate=Matches(CORPUS_PATTERN)),
        "max_token_corpora",
        required=True,
        validate=validate.Length(min=1),
        metadata=about("Names of corpora, in which `*` stands for any characters."),
    )
    access = fields.String(
        required=True,
        validate=validate.OneOf(["read", "write"]),
        metadata=about("`write` allows all that the full key does to those corpora."),
    )
    filter = Filter()
    expires_in = Integer(required=True, validate=validate.Range(1, _TEN_YEARS), metadata=about("Seconds."))
    rule: ClassVar[Json] = {
        "if": {"required": ["filter"]},
        "then": {"properties": {"access": {"const": "read"}, "filter": FILLED_REFERENCE}},
    }

    @validates_schema
    def _filter_is_usable(self, data: Json, **_: Any) -> None:
        if "filter" not in data:
            return
        if data["access"] != "read":
            raise ValidationError("A token with a filter only reads.", "access")
        if holds_empty(data["filter"]):
            raise ValidationError("Must not be or hold an empty filter, which hides nothing.", "filter")
        compile_filter(data["filter"])
