"""A corpus's settings, and the calculator's request, which brings its own."""

from typing import Any

from marshmallow import ValidationError, fields, post_load, validate, validates_schema

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.analysis.stemming import LANGUAGES
from bm25_service.api.schemas.base import Boolean, List, Matches, Schema, about, check_results
from bm25_service.api.schemas.documents import Documents
from bm25_service.api.schemas.queries import QuerySchema, RankingSchema
from bm25_service.api.schemas.rag import FusionSchema
from bm25_service.api.schemas.results import ShapingSchema
from bm25_service.documents import TEXT, Json
from bm25_service.search.query.options import FIELD_NAME

CORPUS_NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,127}"


def _distinct_and_further(names: list[str]) -> None:
    if TEXT in names or len(set(names)) < len(names):
        raise ValidationError("Must list each field once, and not `text`, which every corpus has.")


class AnalyzerSchema(Schema):
    """What analysis does besides splitting words, normalising them and folding their case."""

    language = fields.String(
        allow_none=True,
        validate=validate.OneOf(LANGUAGES),
        metadata=about(
            "Use its stemmer and casing. Its stop words, `typos` and `count_repeats` become defaults."
        ),
    )
    fold_accents = Boolean(metadata=about("`café` matches `cafe`. For Latin, Greek, Cyrillic and Hebrew."))
    identifiers = Boolean(
        metadata=about("Find `maxRetryCount`, `Wi-Fi`, `16GB` and `C++` by their parts and as wholes.")
    )

    @post_load
    def _build(self, data: Json, **_: Any) -> Analyzer:
        return Analyzer(**data)


class StoredDefaultsSchema(RankingSchema, ShapingSchema, FusionSchema):
    """Defaults for a corpus's queries. Only `hybrid` reads `alpha`, `fusion` and `candidates`."""


class DefaultsSchema(StoredDefaultsSchema):
    """Defaults for the corpus's queries. Null removes one."""

    def on_bind_field(self, field_name: str, field_obj: fields.Field) -> None:
        field_obj.allow_none = True

    @validates_schema
    def _usable(self, data: Json, **_: Any) -> None:
        check_results(data, "top_k")


class CorpusChangeSchema(Schema):
    """`defaults` are merged; `analyzer` and `fields` are replaced whole."""

    analyzer = fields.Nested(AnalyzerSchema)
    defaults = fields.Nested(DefaultsSchema)
    fields = List(  # type: ignore[assignment]
        fields.String(validate=Matches(FIELD_NAME), metadata={"not": {"const": TEXT}}),
        "max_fields",
        validate=_distinct_and_further,
        metadata=about("The searchable fields besides `text`.", examples=[["title"]], uniqueItems=True),
    )


class NewCorpusSchema(CorpusChangeSchema):
    name = fields.String(required=True, validate=Matches(CORPUS_NAME))


class SwapRequestSchema(Schema):
    other = fields.String(
        data_key="with",
        required=True,
        validate=Matches(CORPUS_NAME),
        metadata=about("The corpus to exchange names with."),
    )


class ScoreRequestSchema(QuerySchema):
    documents = Documents("A document without an id gets its position, from 0.", str)
    analyzer = fields.Nested(AnalyzerSchema)
