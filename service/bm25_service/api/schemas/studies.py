"""Requests that bring judged queries."""

from marshmallow import fields, validate

from bm25_service.api.schemas.base import Boolean, Integer, List, Map, Schema, about
from bm25_service.api.schemas.documents import Id
from bm25_service.api.schemas.queries import MatchingSchema, short_enough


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


class EvaluateRequestSchema(MatchingSchema):
    judgments = List(
        fields.Nested(JudgmentSchema), "max_judgments", required=True, validate=validate.Length(min=1)
    )


class TuneRequestSchema(EvaluateRequestSchema):
    """The query keys are where the search starts from, and hold for all that it does not vary."""

    apply = Boolean(metadata=about("If the search finds a gain, store `best` as the corpus's defaults."))
