"""Queries. An absent key stays absent, so that the corpus's defaults can fill it in."""

from itertools import chain
from typing import Any

import regex
from marshmallow import ValidationError, fields, validate

from bm25_service.analysis.characters import WORD_SET
from bm25_service.api.context import limits
from bm25_service.api.schemas.base import (
    Boolean,
    Choices,
    Integer,
    List,
    Map,
    Number,
    Schema,
    about,
    check_count,
    load_nested,
)
from bm25_service.api.schemas.documents import Id
from bm25_service.api.schemas.filters import Filter
from bm25_service.api.schemas.results import OrderingSchema, ShapingSchema
from bm25_service.documents import Json
from bm25_service.search.query.options import (
    DEFAULT_FEEDBACK,
    FORMULAS,
    IDFS,
    INCLUDES,
    MAX_WEIGHT,
    OPERATORS,
    STATISTICS,
    WEIGHTED_FIELD,
)
from bm25_service.search.query.stopwords import STOPWORD_LANGUAGES
from bm25_service.search.query.synonyms import Synonyms

_SHARE = validate.Range(0, 1)
_COUNT = validate.Range(0, 2**31)
_WORD = regex.compile(WORD_SET)
_LONGEST_MEMBER = 256  # characters


def short_enough(texts: Any) -> None:
    """Checks the length of a text. The texts of a list, or the keys of an object, count together."""
    if (len(texts) if isinstance(texts, str) else sum(map(len, texts))) > limits().max_query_characters:
        raise ValidationError(f"Has more characters than {limits().describe('max_query_characters')}.")


class Stopwords(List):
    def __init__(self) -> None:
        shapes = [
            {"type": "string", "enum": list(STOPWORD_LANGUAGES)},
            {"type": "array", "items": {"type": "string"}},
        ]
        description = (
            "A language or a list. They are dropped from `query`, unless nothing would be left. "
            "The default is the list of the corpus's language, if it has one. A language's list spares "
            "words that are typed as names, as in `vitamin D` and `IT policy`."
        )
        super().__init__(
            fields.String(),
            "max_query_terms",
            validate=short_enough,
            metadata=about(description, oneOf=shapes),
        )

    def _deserialize(self, value: Any, *context: Any, **options: Any) -> Any:
        if isinstance(value, str):
            error = "Must be a list of words, or one of: {choices}."
            return validate.OneOf(STOPWORD_LANGUAGES, error=error)(value)
        return super()._deserialize(value, *context, **options)


class SynonymGroups(fields.Field):
    """Checks the groups in one loop. Nested fields would take far longer for thousands of them."""

    def __init__(self) -> None:
        member = {"type": "string", "minLength": 1, "maxLength": _LONGEST_MEMBER}
        super().__init__(
            metadata=about(
                "Groups of words or phrases that are each scored as one term. `[]` switches a corpus's off.",
                type="array",
                items={"type": "array", "minItems": 2, "items": member},
                examples=[[["k8s", "kubernetes"], ["fk", "foreign key"]]],
            )
        )

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Synonyms:
        check_count(value, list, "max_synonyms")
        members_left = limits().max_synonyms
        for index, group in enumerate(value):
            if type(group) is not list or len(group) < 2:
                raise ValidationError(
                    {index: ['Must be a list of two or more texts, as ["k8s", "kubernetes"].']}
                )
            members_left -= len(group)
            if members_left < 0:
                raise ValidationError(f"Has more members than {limits().describe('max_synonyms')}.")
            for place, member in enumerate(group):
                if type(member) is not str or len(member) > _LONGEST_MEMBER or not _WORD.search(member):
                    problem = f"Must be a text of up to {_LONGEST_MEMBER} characters that holds a word."
                    raise ValidationError({index: {place: [problem]}})
        short_enough(list(chain.from_iterable(value)))
        return Synonyms(value)


class FeedbackSchema(Schema):
    """Add the strongest terms of the best hits to the query. They show in `terms` and the contributions."""

    documents = Integer(
        load_default=DEFAULT_FEEDBACK["documents"],
        validate=validate.Range(1, 100),
        metadata=about("How many hits to read."),
    )
    terms = Integer(
        load_default=DEFAULT_FEEDBACK["terms"],
        validate=validate.Range(1, 1000),
        metadata=about("How many terms to add."),
    )
    weight = Number(
        load_default=DEFAULT_FEEDBACK["weight"],
        validate=_SHARE,
        metadata=about("Their share of the query's total weight."),
    )


class RankingSchema(Schema):
    """How documents are scored. A corpus can give defaults for these keys."""

    k1 = Number(validate=validate.Range(0, 1000), metadata=about("How slowly repeats saturate. Default 1.2."))
    b = Number(validate=_SHARE, metadata=about("How much a long document is marked down. Default 0.75."))
    idf = fields.String(
        validate=validate.OneOf(IDFS),
        metadata=about(
            "`lucene` (default) is ln(1+(N-n+.5)/(n+.5)). `classic` is ln((N-n+.5)/(n+.5)) and can be "
            "negative. `atire` is ln(N/n)."
        ),
    )
    case_sensitive = Boolean(metadata=about("Match words as typed, with their own tf and df. Default false."))
    formula = fields.String(
        validate=validate.OneOf(FORMULAS),
        metadata=about("Default `bm25`. `tfidf` and `tf` are baselines without saturation."),
    )
    delta = Number(
        allow_none=True,
        validate=validate.Range(0, 1000),
        metadata=about("For `bm25+` (default 1) and `bm25l` (default 0.5)."),
    )
    count_repeats = Boolean(
        metadata=about("Weigh a term by how often the query holds it. Default true with a `language`.")
    )
    term_weights = Map(
        Number(validate=validate.Range(0, MAX_WEIGHT)),
        "max_query_terms",
        validate=short_enough,
        metadata=about("Multiplies the weights of these query words.", examples=[{"password": 2.0}]),
    )
    stopwords = Stopwords()
    typos = Boolean(
        metadata=about(
            "Replace a word that no document holds by the nearest ones, at 0.7 of its weight. "
            "Default true with a `language`. It is off under `case_sensitive`."
        )
    )
    synonyms = SynonymGroups()
    field_b = Map(
        Number(validate=_SHARE),
        "max_query_terms",
        metadata=about("A b of their own for some fields."),
    )
    operator = fields.String(
        validate=validate.OneOf(OPERATORS),
        metadata=about(
            "`or` (default); `and`: every term within one field; `and_cross`: every term, in any fields."
        ),
    )
    minimum_match = Integer(
        validate=validate.Range(1, 2**31),
        metadata=about("With `or`: how many terms a hit must hold. Default 1."),
    )
    statistics = fields.String(
        validate=validate.OneOf(STATISTICS),
        metadata=about(
            "With `filter`, N, df and average lengths are those of the documents that pass the filter."
        ),
    )
    min_normalized_score = Number(
        validate=_SHARE, metadata=about("Leave out hits whose `normalized_score` is lower.")
    )
    feedback = fields.Nested(FeedbackSchema, allow_none=True)
    top_k = Integer(validate=_COUNT, metadata=about("How many hits. Default 10, or all of `ids`."))
    include = Choices(
        INCLUDES,
        "max_query_terms",
        metadata=about("What hits carry. Default: all but `highlights`. `[]` gives ids and scores."),
    )
    # This field comes last, since it hides the module of the same name.
    fields = List(  # type: ignore[assignment]
        fields.String(metadata={"pattern": f"^{WEIGHTED_FIELD.pattern}$"}),
        "max_query_terms",
        validate=validate.Length(min=1),
        metadata=about(
            "The fields to search, such as `title^2`. Default: all, at weight 1.", examples=[["text^2"]]
        ),
    )


class MatchingSchema(RankingSchema, OrderingSchema):
    """Adds groups and recency, and the keys that choose among documents, which have no corpus defaults."""

    phrases = List(
        fields.String(),
        "max_phrases",
        validate=short_enough,
        metadata=about("Texts whose words a hit must hold side by side in one field. They do not score."),
    )
    exclude = List(  # type: ignore[assignment]
        fields.String(),
        "max_phrases",
        validate=short_enough,
        metadata=about("Texts whose words a hit must not hold side by side in one field."),
    )
    filter = Filter()


class QuerySchema(MatchingSchema, ShapingSchema):
    query = fields.String(
        required=True,
        validate=short_enough,
        metadata=about("Plain text, never syntax.", examples=["reset password"]),
    )
    offset = Integer(validate=_COUNT, metadata=about("How many hits to skip. Default 0."))
    ids = List(Id(), "max_documents", metadata=about("Rank just these documents, whether they match or not."))
    count = Boolean(metadata=about("Add the exact `total` of hits."))


class ExplainRequestSchema(QuerySchema):
    class Meta:
        exclude = ("offset", "count", "facets", "facet_size")

    ids = List(Id(), "max_batch", required=True, metadata=about("The documents to explain."))


class _NestedQuery(fields.Nested):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Json:
        return load_nested(QuerySchema, value)


class BatchRequestSchema(Schema):
    queries = List(_NestedQuery(QuerySchema), "max_batch", required=True)


class AnalyzeRequestSchema(Schema):
    text = fields.String(required=True, validate=short_enough)
    case_sensitive = Boolean(metadata=about("Default: as for the corpus's queries."))
