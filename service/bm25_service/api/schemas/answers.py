"""What the service answers. Views send plain dicts, which is far faster; tests hold them to these schemas."""

from typing import Any, get_args

from marshmallow import fields as f

from bm25_service.api.schemas.base import Schema, about
from bm25_service.api.schemas.corpora import AnalyzerSchema, StoredDefaultsSchema
from bm25_service.api.schemas.queries import RankingSchema
from bm25_service.api.schemas.results import OrderingSchema
from bm25_service.features.explain.reasons import Code


def _many(schema: type[Schema], **options: Any) -> f.List:
    return f.List(f.Nested(schema), **{"required": True, **options})


class CorpusSummarySchema(Schema):
    name = f.String(required=True)
    fields = f.List(f.String(), required=True)  # type: ignore[assignment]
    analyzer = f.Nested(AnalyzerSchema, required=True)
    defaults = f.Nested(StoredDefaultsSchema, required=True)
    documents = f.Integer(required=True, metadata=about("How many it holds."))


class CorpusSchema(CorpusSummarySchema):
    avgdl = f.Float(required=True, metadata=about("The average length of `text`, in terms."))
    index_bytes = f.Integer(
        metadata=about(
            "The size of its index's files on the replica that answers. A small corpus has none. "
            "Absent for a token with a filter."
        )
    )


class CorpusListSchema(Schema):
    corpora = _many(CorpusSummarySchema)


class DocumentSchema(Schema):
    id = f.String(required=True)
    text = f.String(required=True)
    fields = f.Dict(values=f.String(), metadata=about("Absent in a corpus without further fields."))  # type: ignore[assignment]
    metadata = f.Dict(required=True)


class FetchedDocumentSchema(DocumentSchema):
    """A document, with the parts that `include` names."""

    text = f.String()
    metadata = f.Dict()


class FacetCountSchema(Schema):
    value = f.Raw(required=True, metadata={"type": ["string", "number", "boolean"]})
    count = f.Integer(required=True)


def _facets() -> f.Dict:
    return f.Dict(
        values=f.List(f.Nested(FacetCountSchema)),
        metadata=about("With `facets`: each key's values by count, and among equal counts by value."),
    )


class PageSchema(Schema):
    documents = _many(FetchedDocumentSchema, metadata=about("In write order."))
    facets = _facets()
    total = f.Integer(required=True, metadata=about("On all pages together."))
    cursor = f.String(required=True, allow_none=True, metadata=about("For the next page. Null on the last."))


class AddedSchema(Schema):
    ids = f.List(f.String(), required=True, metadata=about("Of every document sent, in order."))
    added = f.Integer(required=True)
    replaced = f.Integer(required=True)
    skipped = f.Integer(required=True)
    deleted = f.Integer(metadata=about("How many `replace` deleted. Absent without it."))


class DeletedSchema(Schema):
    deleted = f.Integer(required=True)


class UpdatedSchema(Schema):
    updated = f.Integer(required=True)


class AccessTokenSchema(Schema):
    token = f.String(required=True, metadata=about("Send it as `Authorization: Bearer TOKEN`."))
    expires_at = f.String(required=True, metadata=about("An ISO time in UTC."))


class TokenSchema(Schema):
    """A term and its place, in Unicode code points of the original text. `end` is exclusive."""

    term = f.String(required=True)
    start = f.Integer(required=True)
    end = f.Integer(required=True)


class AnalysisSchema(Schema):
    tokens = _many(TokenSchema)


class PassageSchema(Schema):
    start = f.Integer(required=True)
    end = f.Integer(required=True)
    text = f.String(required=True, metadata=about("Plain text, never HTML."))


class HighlightSchema(Schema):
    matches = _many(TokenSchema)
    passage = f.Nested(
        PassageSchema, required=True, metadata=about("The stretch that shows most of the query.")
    )


class ContributionSchema(Schema):
    term = f.String(required=True)
    tf = f.Integer(required=True, metadata=about("How often the searched fields hold the term."))
    tf_by_field = f.Dict(values=f.Integer(), metadata=about("Where several fields are searched."))
    idf = f.Float(required=True)
    tf_weight = f.Float(required=True, metadata=about("tf after length normalisation and saturation."))
    score = f.Float(required=True, metadata=about("weight x idf x tf_weight, and x the hit's `recency`."))


class HitSchema(Schema):
    rank = f.Integer(required=True)
    id = f.String(required=True)
    score = f.Float(
        required=True, metadata=about("The contributions' scores added left to right, bit for bit.")
    )
    normalized_score = f.Float(
        required=True,
        allow_none=True,
        metadata=about("The share of the highest score that the query could give. Null for the baselines."),
    )
    text = f.String()
    fields = f.Dict(values=f.String())  # type: ignore[assignment]
    metadata = f.Dict()
    length = f.Integer(required=True, metadata=about("Of `text`, in terms."))
    length_by_field = f.Dict(values=f.Integer(), metadata=about("Where a field besides `text` is searched."))
    recency = f.Float(metadata=about("With `recency`: the factor that the score was multiplied by."))
    before = _many(DocumentSchema, required=False, metadata=about("With `context`, in order."))
    after = _many(DocumentSchema, required=False, metadata=about("With `context`, in order."))
    contributions = _many(ContributionSchema, required=False)
    highlights = f.Dict(
        values=f.Nested(HighlightSchema), metadata=about("For each searched field that has a match.")
    )


class TermSchema(Schema):
    term = f.String(required=True)
    df = f.Integer(required=True, metadata=about("How many documents hold it in a searched field."))
    idf = f.Float(required=True)
    weight = f.Float(required=True)
    source = f.String(data_key="from", metadata=about("For a repaired typo: the word as it was typed."))
    synonyms = f.List(f.String(), metadata=about("For a word that has synonyms: all that count as the term."))


class StatisticsSchema(Schema):
    documents = f.Integer(required=True)
    avgdl = f.Float(required=True)
    avgdl_by_field = f.Dict(values=f.Float(), metadata=about("Where a field besides `text` is searched."))


class ParametersSchema(RankingSchema, OrderingSchema):
    """The settings that were used."""

    offset = f.Integer(required=True)


class ResultSchema(Schema):
    hits = _many(HitSchema, metadata=about("By score; among equals, the document written first."))
    terms = _many(TermSchema, metadata=about("Each distinct query term in query order, unknown ones too."))
    dropped = f.List(f.String(), required=True, metadata=about("The stop words that were dropped, as typed."))
    stats = f.Nested(StatisticsSchema, required=True)
    params = f.Nested(ParametersSchema, required=True)
    total = f.Integer(metadata=about("With `count`: the hits before grouping."))
    facets = _facets()
    took_ms = f.Float(required=True)


class ReasonSchema(Schema):
    code = f.String(
        required=True, metadata=about("Stable: programs should test this.", enum=list(get_args(Code)))
    )
    detail = f.String(required=True, metadata=about("A sentence for people."))


class UnrankedHitSchema(HitSchema):
    class Meta:
        exclude = ("rank",)


class ExplainedSchema(Schema):
    id = f.String(required=True)
    reasons = _many(ReasonSchema, metadata=about("Its rank or what removes it, and then what it lacks."))
    rank = f.Integer(required=True, allow_none=True, metadata=about("In the whole ranking, if it is there."))
    missing_words = f.List(f.String(), required=True, metadata=about("As the query has them."))
    hit = f.Nested(
        UnrankedHitSchema,
        required=True,
        allow_none=True,
        metadata=about("Its score, found or not. Null if there is no such id, or the filter removes it."),
    )


class ExplanationSchema(ResultSchema):
    class Meta:
        exclude = ("hits", "total", "facets")

    documents = _many(ExplainedSchema, metadata=about("In the order of `ids`."))


class BatchResultSchema(Schema):
    results = _many(ResultSchema)


class LegSchema(Schema):
    rank = f.Integer(required=True)
    score = f.Float(
        required=True,
        allow_none=True,
        metadata=about("BM25, or the score or distance as you sent it. Null for a bare id."),
    )


class HybridHitSchema(HitSchema):
    class Meta:
        exclude = ("normalized_score",)

    score = f.Float(required=True, metadata=about("Fused. The contributions add up to `keyword.score`."))
    keyword = f.Nested(LegSchema, required=True, allow_none=True)
    vector = f.Nested(LegSchema, required=True, allow_none=True)


class HybridParametersSchema(ParametersSchema):
    alpha = f.Float(required=True)
    fusion = f.String(required=True)
    candidates = f.Integer(required=True)


class HybridResultSchema(ResultSchema):
    hits = _many(HybridHitSchema)
    params = f.Nested(HybridParametersSchema, required=True)
    unknown_ids = f.List(f.String(), required=True, metadata=about("Vector hits that the corpus lacks."))


class VectorSchema(Schema):
    indices = f.List(f.Integer(), required=True)
    values = f.List(f.Float(), required=True)


class VectorsSchema(Schema):
    vectors = _many(VectorSchema, metadata=about("In the order of the request."))


class RerankedSchema(Schema):
    index = f.Integer(required=True, metadata=about("The document's place in the request."))
    relevance_score = f.Float(
        required=True, metadata=about("Its `normalized_score`. Cohere's cut-offs do not carry over.")
    )
    contributions = _many(ContributionSchema)
    document = f.Dict(metadata=about("With `return_documents`."))


class RerankResultSchema(Schema):
    id = f.String(required=True)
    results = _many(RerankedSchema, metadata=about("Best first."))
    meta = f.Dict(required=True)


class MetricsSchema(Schema):
    ndcg = f.Float(required=True, data_key="ndcg@10")
    mrr = f.Float(required=True, data_key="mrr@10")
    recall = f.Float(required=True, data_key="recall@100")
    map = f.Float(required=True, metadata=about("To depth 1,000."))


class MeasuredSchema(Schema):
    metrics = f.Nested(
        MetricsSchema, required=True, metadata=about("With vector hits, of the fused ranking.")
    )
    keyword = f.Nested(MetricsSchema, metadata=about("With vector hits: of the keyword hits alone."))
    vector = f.Nested(MetricsSchema, metadata=about("With vector hits: of those alone."))


class QueryMetricsSchema(MeasuredSchema):
    query = f.String(required=True)


class GainSchema(Schema):
    """A difference in nDCG@10 and its 95% interval, whose ends are null under five distinct queries."""

    mean = f.Float(required=True)
    low = f.Float(required=True, allow_none=True)
    high = f.Float(required=True, allow_none=True)


class GainsSchema(Schema):
    keyword = f.Nested(GainSchema, metadata=about("With vector hits."))
    vector = f.Nested(GainSchema, metadata=about("With vector hits."))
    defaults = f.Nested(GainSchema, metadata=about("If the request has keys that a corpus can store."))


class EvaluationSchema(MeasuredSchema):
    """The means over all the judgments."""

    gain_over = f.Nested(GainsSchema, required=True, metadata=about("What `metrics` gains over others."))
    queries = _many(QueryMetricsSchema)


class GridPointSchema(Schema):
    k1 = f.Float(required=True)
    b = f.Float(required=True)
    ndcg = f.Float(required=True, data_key="ndcg@10")


class FusionPointSchema(Schema):
    alpha = f.Float(required=True)
    fusion = f.String(required=True)
    ndcg = f.Float(required=True, data_key="ndcg@10")


class TuningSchema(Schema):
    best = f.Nested(StoredDefaultsSchema, required=True)
    baseline = f.Float(required=True, metadata=about("nDCG@10 with the present settings."))
    cross_validated = f.Float(
        required=True, metadata=about("nDCG@10 of the search, on queries that it had not seen.")
    )
    gain = f.Nested(
        GainSchema,
        required=True,
        allow_none=True,
        metadata=about("Of `cross_validated` over `baseline`. Null with too few judgments."),
    )
    verdict = f.String(required=True, metadata={"enum": ["improved", "no_gain", "too_few_judgments"]})
    note = f.String(required=True, metadata=about("The verdict in words."))
    applied = f.Boolean(required=True)
    grid = _many(
        GridPointSchema, metadata=about("Over all the queries, with the rest of `best` but no feedback.")
    )
    fusion_grid = _many(
        FusionPointSchema,
        required=False,
        metadata=about("With vector hits: over all the queries, with the rest of `best`."),
    )


class StatusSchema(Schema):
    status = f.String(required=True)


class FlawSchema(Schema):
    pointer = f.String(required=True, metadata=about("A JSON Pointer into the request."))
    detail = f.String(required=True)


class ProblemSchema(Schema):
    """An error, as RFC 9457 lays it out."""

    type = f.String(required=True)
    title = f.String(required=True)
    status = f.Integer(required=True)
    code = f.String(
        required=True, metadata=about("Stable: programs should test this.", examples=["corpus_not_found"])
    )
    detail = f.String(required=True)
    errors = _many(FlawSchema, required=False, metadata=about("With status 422, and for a taken id."))
    error_code = f.Integer(metadata=about("Only for Dify: 1001, 1002 or 2001, or else the status."))
    error_msg = f.String(metadata=about("Only for Dify: the same as `detail`."))
