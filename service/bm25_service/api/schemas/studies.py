"""Requests that bring judged queries."""

from typing import Any

from marshmallow import ValidationError, fields, validate, validates_schema

from bm25_service.api.schemas.base import Boolean, Integer, List, Map, Schema, about
from bm25_service.api.schemas.documents import Id
from bm25_service.api.schemas.queries import MatchingSchema, short_enough
from bm25_service.api.schemas.rag import FusionSchema, VectorHitsField
from bm25_service.documents import Json

_FUSION_KEYS = FusionSchema().declared_fields.keys()


class JudgmentSchema(Schema):
    query = fields.String(required=True, validate=short_enough)
    relevant = Map(
        Integer(validate=validate.Range(-1000, 1000)),
        "max_documents",
        required=True,
        metadata=about("Grades by document id. 1 or more is relevant."),
    )
    ignore = List(
        Id(), "max_results", metadata=about("Documents that are neither ranked nor read by feedback.")
    )
    vector_hits = VectorHitsField()


class EvaluateRequestSchema(MatchingSchema, FusionSchema):
    """If any judgment has `vector_hits`, the ranking that is measured is that of `hybrid`."""

    judgments = List(
        fields.Nested(JudgmentSchema), "max_judgments", required=True, validate=validate.Length(min=1)
    )

    @validates_schema
    def _has_something_to_fuse(self, data: Json, **_: Any) -> None:
        if not any("vector_hits" in judgment for judgment in data["judgments"]):
            unused = [key for key in _FUSION_KEYS if key in data]
            if unused:
                raise ValidationError({key: ["Needs judgments with `vector_hits`."] for key in unused})


class TuneRequestSchema(EvaluateRequestSchema):
    """The query keys are where the search starts from, and hold for all that it does not vary."""

    apply = Boolean(metadata=about("If the search finds a gain, store `best` as the corpus's defaults."))
