"""The shapes that the service takes and answers with. At run time they are plain dictionaries."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal, NotRequired, TypedDict
from uuid import UUID

Id = str | int | UUID  # it comes back as a string
Filter = Mapping[str, Any]
Access = Literal["read", "write"]
OnDuplicate = Literal["replace", "skip", "fail"]
Idf = Literal["lucene", "classic", "atire"]
Formula = Literal["bm25", "bm25+", "bm25l", "tfidf", "tf"]
Operator = Literal["or", "and", "and_cross"]
StatisticsSource = Literal["corpus", "filter"]
Fusion = Literal["relative_score", "rrf"]
StoredPart = Literal["text", "fields", "metadata"]
NewDocument = str | Mapping[str, Any]  # a bare text, or {"id"?, "text", "fields"?, "metadata"?}


class Analyzer(TypedDict, total=False):
    language: str | None
    fold_accents: bool
    identifiers: bool


class Settings(TypedDict, total=False):
    fields: list[str]
    analyzer: Analyzer
    defaults: dict[str, Any]


class CorpusSummary(TypedDict):
    name: str
    fields: list[str]
    analyzer: Analyzer
    defaults: dict[str, Any]
    documents: int


class Corpus(CorpusSummary):
    avgdl: float
    index_bytes: NotRequired[int]


class AccessToken(TypedDict):
    token: str
    expires_at: str  # an ISO time in UTC


class Document(TypedDict):
    """Where `include` is given, a document has only its id and those parts."""

    id: str
    text: str
    fields: NotRequired[dict[str, str]]
    metadata: dict[str, Any]


class Written(TypedDict):
    ids: list[str]
    added: int
    replaced: int
    skipped: int
    deleted: NotRequired[int]  # with `replace`


class FacetCount(TypedDict):
    value: str | float | bool
    count: int


class Page(TypedDict):
    facets: NotRequired[dict[str, list[FacetCount]]]
    documents: list[Document]
    total: int
    cursor: str | None


class Selection(TypedDict, total=False):
    """The documents that a write applies to. Give one of the three."""

    ids: Sequence[Id] | None
    filter: Filter | None
    all: bool | None


class Feedback(TypedDict, total=False):
    documents: int
    terms: int
    weight: float


class Recency(TypedDict):
    key: str
    half_life_days: NotRequired[float]
    weight: NotRequired[float]
    now: NotRequired[str | date | None]


class Context(TypedDict, total=False):
    before: int
    after: int
    by: str
    order: str


class RankingOptions(TypedDict, total=False):
    """How a document is scored. A key that is left out, or None, takes the corpus's default."""

    k1: float | None
    b: float | None
    idf: Idf | None
    formula: Formula | None
    delta: float | None
    case_sensitive: bool | None
    count_repeats: bool | None
    term_weights: Mapping[str, float] | None
    stopwords: str | Sequence[str] | None
    typos: bool | None
    synonyms: Sequence[Sequence[str]] | None
    fields: Sequence[str] | None
    field_b: Mapping[str, float] | None


class SearchOptions(RankingOptions, total=False):
    """The same, and which documents are hits."""

    feedback: Feedback | None
    operator: Operator | None
    minimum_match: int | None
    phrases: Sequence[str] | None
    exclude: Sequence[str] | None
    filter: Filter | None
    statistics: StatisticsSource | None
    group_by: str | None
    group_size: int | None
    recency: Recency | None


class RetrievalOptions(SearchOptions, total=False):
    """The same, and what else a framework's retriever can make use of."""

    context: Context | None


class QueryOptions(RetrievalOptions, total=False):
    """Every key of a query but its text."""

    ids: Sequence[Id] | None
    min_normalized_score: float | None
    top_k: int | None
    offset: int | None
    count: bool | None
    facets: Sequence[str] | None
    facet_size: int | None
    include: Sequence[Literal["text", "fields", "metadata", "contributions", "highlights"]] | None


class Query(QueryOptions):
    query: str


class Token(TypedDict):
    term: str
    start: int
    end: int


class Passage(TypedDict):
    start: int
    end: int
    text: str


class Highlight(TypedDict):
    matches: list[Token]
    passage: Passage


class Contribution(TypedDict):
    term: str
    tf: int
    tf_by_field: NotRequired[dict[str, int]]
    idf: float
    tf_weight: float
    score: float


class _Hit(TypedDict):
    rank: int
    id: str
    score: float
    length: int
    length_by_field: NotRequired[dict[str, int]]
    recency: NotRequired[float]
    before: NotRequired[list[Document]]
    after: NotRequired[list[Document]]
    text: NotRequired[str]
    fields: NotRequired[dict[str, str]]
    metadata: NotRequired[dict[str, Any]]
    contributions: NotRequired[list[Contribution]]
    highlights: NotRequired[dict[str, Highlight]]


class Hit(_Hit):
    normalized_score: float | None


_Repaired = TypedDict("_Repaired", {"from": str}, total=False)  # the word as typed; `from` is a keyword


class QueryTerm(_Repaired):
    term: str
    df: int
    idf: float
    weight: float
    synonyms: NotRequired[list[str]]


class Statistics(TypedDict):
    documents: int
    avgdl: float
    avgdl_by_field: NotRequired[dict[str, float]]


class _Result(TypedDict):
    total: NotRequired[int]
    facets: NotRequired[dict[str, list[FacetCount]]]
    terms: list[QueryTerm]
    dropped: list[str]
    stats: Statistics
    params: dict[str, Any]
    took_ms: float


class Result(_Result):
    hits: list[Hit]


class Reason(TypedDict):
    code: str
    detail: str


class Explained(TypedDict):
    id: str
    reasons: list[Reason]
    rank: int | None  # in the whole ranking
    missing_words: list[str]
    hit: dict[str, Any] | None  # a Hit without `rank`


class Explanation(_Result):
    documents: list[Explained]


class VectorHit(TypedDict):
    """Has a `score` (higher is nearer) or a `distance` (lower is nearer)."""

    id: Id
    score: NotRequired[float]
    distance: NotRequired[float]


class FusionOptions(TypedDict, total=False):
    alpha: float
    fusion: Fusion
    candidates: int


class StudyOptions(SearchOptions, FusionOptions):
    """The keys of `evaluate` and `tune`. Those of the fusion need judgments with `vector_hits`."""


class Leg(TypedDict):
    rank: int
    score: float | None  # None for a bare id


class HybridHit(_Hit):
    """`score` is the fused one. A leg that did not find the document is None."""

    keyword: Leg | None
    vector: Leg | None


class HybridResult(_Result):
    hits: list[HybridHit]
    unknown_ids: list[str]


class Reranked(TypedDict):
    index: int
    relevance_score: float
    contributions: list[Contribution]


class SparseVector(TypedDict):
    indices: list[int]
    values: list[float]


class Judgment(TypedDict):
    query: str
    relevant: dict[str, int]  # grades, by document id
    ignore: NotRequired[list[str]]
    vector_hits: NotRequired[Sequence[VectorHit] | Sequence[Id]]


class _Measured(TypedDict):
    """With vector hits, `metrics` are those of the fused ranking, and each leg has its own."""

    metrics: dict[str, float]  # ndcg@10, mrr@10, recall@100 and map
    keyword: NotRequired[dict[str, float]]
    vector: NotRequired[dict[str, float]]


class JudgedQuery(_Measured):
    query: str


class Gain(TypedDict):
    """A difference in nDCG@10, and its 95% interval if there are enough queries."""

    mean: float
    low: float | None
    high: float | None


class Evaluation(_Measured):
    gain_over: dict[str, Gain]  # any of keyword, vector and defaults
    queries: list[JudgedQuery]


class Tuning(TypedDict):
    """`baseline` and `cross_validated` are nDCG@10."""

    best: StudyOptions
    baseline: float
    cross_validated: float
    gain: Gain | None
    verdict: Literal["improved", "no_gain", "too_few_judgments"]
    note: str
    applied: bool
    grid: list[dict[str, float]]  # each has k1, b and ndcg@10
    fusion_grid: NotRequired[list[dict[str, Any]]]  # each has alpha, fusion and ndcg@10


class Fault(TypedDict):
    """One thing that is wrong with a request, at a JSON pointer such as `/documents/3/text`."""

    pointer: str
    detail: str
