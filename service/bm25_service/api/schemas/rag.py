"""Requests from RAG pipelines: fusion, sparse vectors, and reranking in Cohere's shape."""

from typing import Any, ClassVar

import marshmallow
import numpy as np
from marshmallow import ValidationError, fields, validate, validates_schema

from bm25_service.api.context import limits
from bm25_service.api.schemas.base import (
    Boolean,
    Integer,
    JsonObject,
    List,
    Number,
    Schema,
    about,
    check_count,
    check_results,
)
from bm25_service.api.schemas.documents import Id, checked_id
from bm25_service.api.schemas.filters import Filter
from bm25_service.api.schemas.queries import QuerySchema, RankingSchema, short_enough
from bm25_service.documents import TEXT, Json
from bm25_service.errors import invalid
from bm25_service.features.hybrid import FUSIONS, VectorHits

_MEASURES = ("score", "distance")
_NUMBERS = (int, float)
_ID = {"type": ["string", "integer"], "minLength": 1}
# Given the two types outright, openapi-generator sends each object as `{}`. It passes over `not`.
_TEXT_OR_OBJECT = {"not": {"type": ["array", "boolean", "null", "number"]}}


def _hits_with(measure: str) -> Json:
    properties = {"id": _ID, measure: {"type": "number"}}
    item = {
        "type": "object",
        "properties": properties,
        "required": ["id", measure],
        "additionalProperties": False,
    }
    return {"type": "array", "items": item}


class VectorHitsField(fields.Field):
    """Checks the hits in one loop. A nested schema for a hundred hits would cost more than the search."""

    def __init__(self, **options: Any) -> None:
        shapes = [*map(_hits_with, _MEASURES), {"type": "array", "items": _ID}]
        description = "From your vector store. Under `rrf` they may be bare ids, best first."
        super().__init__(metadata=about(description, anyOf=shapes), **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> VectorHits:
        check_count(value, list, "max_results")
        if value and type(value[0]) is not dict:
            return VectorHits(List(Id(), "max_results").deserialize(value), None)
        measure = "distance" if value and type(value[0]) is dict and "distance" in value[0] else "score"
        ids = []
        values: list[float] = []
        request_limits = limits()
        try:
            for hit in value:
                id, number = hit["id"], hit[measure]
                if len(hit) != 2 or type(number) not in _NUMBERS:
                    raise TypeError
                ids.append(id if type(id) is str and id else checked_id(id, request_limits))
                values.append(float(number))
        except ValidationError as error:
            raise ValidationError({len(values): {"id": error.messages}}) from None
        except (KeyError, OverflowError, TypeError):
            raise ValidationError(
                {len(values): ["Must be {id, score} or {id, distance}, alike for all."]}
            ) from None
        return VectorHits(ids, np.array(values, float), measure == "distance")


class FusionSchema(Schema):
    """How vector hits are fused with the keyword hits. A corpus can give defaults for these keys."""

    alpha = Number(
        validate=validate.Range(0, 1), metadata=about("0 is keywords only, 1 vectors only. Default 0.5.")
    )
    fusion = fields.String(
        validate=validate.OneOf(list(FUSIONS)),
        metadata=about(
            "`relative_score` (default) divides keyword scores by the best one, and scales vector scores to "
            "0..1. `rrf` gives weight/(60+rank)."
        ),
    )
    candidates = Integer(
        validate=validate.Range(min=1),
        metadata=about("How many keyword hits are fused. The rest follow in keyword order. Default 100."),
    )

    @validates_schema
    def _within_limit(self, data: Json, **_: Any) -> None:
        check_results(data, "candidates")


class HybridRequestSchema(QuerySchema, FusionSchema):
    vector_hits = VectorHitsField(required=True)


def _no_synonyms(groups: Any) -> None:
    if groups != []:
        raise ValidationError("Sparse vectors cannot express synonyms, whose tfs are saturated as one.")


class VectorsRequestSchema(RankingSchema):
    """Give `ids` or `queries`."""

    ids = List(Id(), "max_results", metadata=about("Documents, whose vectors carry tf_weight."))
    queries = List(
        fields.String(validate=short_enough),
        "max_batch",
        metadata=about("Texts, whose vectors carry weight x idf."),
    )
    synonyms = fields.Raw(  # type: ignore[assignment]
        validate=_no_synonyms,
        metadata=about(
            "Sparse vectors cannot express any. A corpus's are skipped.",
            type="array",
            items={"type": "string"},
            maxItems=0,
        ),
    )
    filter = Filter()
    rule: ClassVar[Json] = {
        "if": {"required": ["ids"]},
        "then": {"properties": {"queries": False}},
        "else": {"required": ["queries"]},
    }

    @validates_schema
    def _has_one_kind(self, data: Json, **_: Any) -> None:
        if ("ids" in data) == ("queries" in data):
            raise ValidationError("Give either `ids` or `queries`.")


class _Candidates(fields.Field):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> list[Any]:
        check_count(value, list, "max_results")
        for index, document in enumerate(value):
            if type(document) is not str:
                try:
                    JsonObject().deserialize(document)
                except ValidationError as error:
                    raise ValidationError({index: error.messages}) from None
        return list(value)


class RerankRequestSchema(Schema):
    """Cohere's request. Keys that are not listed here are ignored."""

    class Meta:
        unknown = marshmallow.EXCLUDE

    query = fields.String(required=True, validate=short_enough)
    documents = _Candidates(
        required=True, metadata=about("Texts or objects.", type="array", items=_TEXT_OR_OBJECT)
    )
    model = fields.String(
        allow_none=True,
        metadata=about("If it names a corpus, that corpus's analyzer, defaults and statistics are used."),
    )
    top_n = Integer(allow_none=True, validate=validate.Range(min=1), metadata=about("Default: all."))
    rank_fields = List(
        fields.String(),
        "max_fields",
        allow_none=True,
        metadata=about("The keys of objects to rank by. Default `text`."),
    )
    return_documents = Boolean(allow_none=True)


def texts_to_rank(body: Json) -> list[str]:
    names = body.get("rank_fields") or [TEXT]
    texts = []
    for index, document in enumerate(body["documents"]):
        if type(document) is dict:
            values = [document[name] for name in names if name in document]
            if not values or any(type(value) is not str for value in values):
                raise invalid(
                    f"Must have text under {' or '.join(map(repr, names))}. See `rank_fields`.",
                    "documents",
                    index,
                )
            document = "\n".join(values)
        texts.append(document)
    return texts
