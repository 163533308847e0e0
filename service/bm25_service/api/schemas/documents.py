"""Documents, and the requests that write and select them."""

import re
from collections.abc import Callable
from typing import Any, ClassVar
from uuid import uuid4

import msgspec
from marshmallow import ValidationError, fields, validate, validates_schema

from bm25_service.api.context import limits
from bm25_service.api.schemas.base import (
    Boolean,
    Choices,
    Integer,
    JsonObject,
    List,
    Schema,
    about,
    check_count,
    check_object,
    check_results,
)
from bm25_service.api.schemas.filters import FILLED_REFERENCE, Filter, holds_empty
from bm25_service.api.schemas.results import FacetingSchema
from bm25_service.config import Limits
from bm25_service.documents import STORED_PARTS, TEXT, Document, Json
from bm25_service.search.query.conditions import compile_filter
from bm25_service.search.query.options import FIELD_NAME

_FIELD_NAME = re.compile(FIELD_NAME)
ON_DUPLICATE = ("replace", "skip", "fail")


class Id(fields.Field):
    def __init__(self, **options: Any) -> None:
        shapes = [{"type": "string", "minLength": 1}, {"type": "integer"}]
        super().__init__(
            metadata=about("Any non-empty string. An integer means its decimal string.", oneOf=shapes),
            **options,
        )

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        return checked_id(value, limits())


class DocumentInputSchema(Schema):
    """A document. Its text and metadata come back exactly as sent."""

    id = Id()
    text = fields.String(required=True)
    further = fields.Dict(
        data_key="fields",
        values=fields.String(),
        metadata=about("Text for the further fields that the corpus declares."),
    )
    metadata = JsonObject(metadata=about("Any JSON object. Every key can be filtered on."))
    rule: ClassVar[Json] = {
        "if": {"required": ["fields"]},
        "then": {
            "properties": {
                "fields": {"propertyNames": {"pattern": f"^{FIELD_NAME}$", "not": {"const": TEXT}}}
            }
        },
    }


DOCUMENT_OR_TEXT = {"oneOf": [{"type": "string"}, {"$ref": "#/components/schemas/DocumentInput"}]}


class Documents(fields.Field):
    """Checks DocumentInputSchema's rules in one loop. A nested schema would take forty times as long."""

    def __init__(self, description: str, name_unnamed: Callable[[int], str]) -> None:
        super().__init__(required=True, metadata=about(description, type="array", items=DOCUMENT_OR_TEXT))
        self._name_unnamed = name_unnamed

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> list[Document]:
        check_count(value, list, "max_documents")
        documents = []
        request_limits = limits()
        for index, item in enumerate(value):
            try:
                documents.append(
                    self._document({TEXT: item} if type(item) is str else item, index, request_limits)
                )
            except ValidationError as error:
                raise ValidationError({index: error.normalized_messages()}) from None
        return documents

    def _document(self, item: Any, index: int, request_limits: Limits) -> Document:
        if type(item) is not dict:
            raise ValidationError("Must be a string or an object.")
        id = text = None
        further = metadata = "{}"
        for key, value in item.items():
            try:
                if key == TEXT:
                    text = value
                elif key == "id":
                    id = checked_id(value, request_limits)
                elif key == "metadata":
                    check_object(value, request_limits.max_depth)
                    metadata = msgspec.json.encode(value).decode()
                elif key == "fields":
                    _check_fields(value)
                    further = msgspec.json.encode(value).decode()
                else:
                    raise ValidationError("Unknown key. A document has id, text, fields and metadata.")
            except ValidationError as error:
                raise ValidationError({key: error.messages}) from None
        if type(text) is not str:
            raise ValidationError(
                "Must be a string." if TEXT in item else "Missing data for required field.", TEXT
            )
        return id or self._name_unnamed(index), text, further, metadata


def checked_id(value: Any, request_limits: Limits) -> str:
    id = str(value) if type(value) is int else value
    if type(id) is not str or not id:
        raise ValidationError("Must be a non-empty string or an integer.")
    if len(id.encode()) > request_limits.max_id_bytes:
        raise ValidationError(f"Has more bytes than {request_limits.describe('max_id_bytes')}.")
    return id


def _check_fields(value: Any) -> None:
    check_count(value, dict, "max_fields")
    for name, text in value.items():
        if name == TEXT:
            raise ValidationError({name: ["Give `text` beside `fields`, not within it."]})
        if not _FIELD_NAME.fullmatch(name):
            raise ValidationError({name: [f"A field's name must match {FIELD_NAME}."]})
        if type(text) is not str:
            raise ValidationError({name: ["Must be a string."]})


class AddRequestSchema(Schema):
    documents = Documents("A document without an id gets a UUID.", lambda _: str(uuid4()))
    on_duplicate = fields.String(
        load_default="replace",
        validate=validate.OneOf(ON_DUPLICATE),
        metadata=about("What to do with an id that is taken. With `fail`, nothing is written."),
    )
    replace = Filter(
        metadata=about("In the same commit, delete the documents that pass this filter and were not sent.")
    )
    rule: ClassVar[Json] = {
        "if": {"required": ["replace"]},
        "then": {"properties": {"replace": FILLED_REFERENCE}},
    }

    @validates_schema
    def _check_replace(self, data: Json, **_: Any) -> None:
        if holds_empty(data.get("replace")):
            raise ValidationError("Must not be or hold an empty filter, which all documents pass.", "replace")
        if "replace" in data:
            compile_filter(data["replace"], where=("replace",))  # so that a fault points at this key


class _SelectionSchema(Schema):
    ids = List(Id(), "max_documents", metadata=about("Only these documents. Unknown ids are passed over."))
    filter = Filter()


class FetchRequestSchema(_SelectionSchema, FacetingSchema):
    limit = Integer(
        validate=validate.Range(min=1),
        metadata=about("The size of a page: 100 unless given, or all of `ids`."),
    )
    cursor = fields.String(
        allow_none=True,
        validate=validate.Regexp(r"^[0-9]{1,39}$", error="Must be the cursor of an earlier page."),
        metadata=about("From the previous page."),
    )
    include = Choices(
        STORED_PARTS,
        "max_query_terms",
        metadata=about("What documents carry besides their id. Default: all."),
    )

    @validates_schema
    def _within_limit(self, data: Json, **_: Any) -> None:
        if data.get("limit", 0) > len(data.get("ids", ())):  # a page may hold all of `ids`
            check_results(data, "limit")

    @validates_schema
    def _has_facets_to_size(self, data: Json, **_: Any) -> None:
        if "facet_size" in data and not data.get("facets"):
            raise ValidationError("Needs `facets`.", "facet_size")


class DeleteRequestSchema(_SelectionSchema):
    """Give `ids`, `filter`, both (a document must then meet both), or `all`."""

    all = Boolean(validate=validate.Equal(True), metadata=about("Every document."))
    rule: ClassVar[Json] = {
        "if": {"required": ["all"]},
        "then": {"properties": {"ids": False, "filter": False}},
        "else": {
            "anyOf": [{"required": ["ids"]}, {"required": ["filter"]}],
            "properties": {"filter": FILLED_REFERENCE},
        },
    }

    @validates_schema
    def _names_its_documents(self, data: Json, **_: Any) -> None:
        if holds_empty(data.get("filter")):
            raise ValidationError(
                "Must not be or hold an empty filter. For every document, send `all: true`.", "filter"
            )
        if ("all" in data) == ("ids" in data or "filter" in data):
            raise ValidationError("Give either `ids` or `filter`, or else `all: true`.")


class UpdateMetadataRequestSchema(DeleteRequestSchema):
    """Give `ids`, `filter`, both (a document must then meet both), or `all`."""

    metadata = JsonObject(required=True, metadata=about("A JSON Merge Patch (RFC 7396): null removes a key."))
