"""Order given texts by BM25, with a corpus's settings and statistics if one is named."""

from collections.abc import Mapping, Sequence
from typing import Any

from bm25_service.budget import Budget
from bm25_service.config import Config
from bm25_service.documents import TEXT, Json
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_for_texts
from bm25_service.search.pipeline import Eligible, Pipeline
from bm25_service.search.query.clauses import parse_texts
from bm25_service.search.query.options import BASELINES, Query
from bm25_service.search.results.hits import contributions
from bm25_service.search.scoring.explanation import stored_values
from bm25_service.search.scoring.formulas import normalized
from bm25_service.search.searcher import Searcher


def rerank(
    text: str, texts: Sequence[str], top_n: int, corpus: Searcher | None, config: Config
) -> list[Json]:
    layout = Layout(analyzer=corpus.layout.analyzer) if corpus else Layout()
    defaults = corpus.defaults if corpus else {}
    overrides = _overrides(defaults)
    query = Query.resolve(overrides, defaults, layout)
    budget = Budget(config.limits)
    parsed = parse_texts([text], query, layout.analyzer, config.limits, budget)

    segment = build_for_texts(texts, layout.analyzer)
    index = IndexReader([LiveSegment.whole(segment)])
    has_statistics = corpus is not None and corpus.index.statistics.average_lengths[0] > 0
    statistics_from = corpus.pipeline(overrides) if corpus and has_statistics else None
    pipeline = Pipeline(index, layout, query, config, budget, statistics_from)
    plan = pipeline.plan_parsed(parsed)._replace(eligible=Eligible(index.live, unmatched_too=True))
    hits = pipeline.top(plan, top_n)

    (ceiling,) = plan.weighting.ceilings
    indexes = stored_values(pipeline.segments, hits)[0].tolist()  # the segment numbers the texts from 0
    explanations = contributions(pipeline, plan.weighting, hits)
    return [
        {"index": number, "relevance_score": normalized(score, ceiling), "contributions": explanation}
        for number, score, explanation in zip(indexes, hits["score"].tolist(), explanations, strict=True)
    ]


def _overrides(defaults: Mapping[str, Any]) -> Json:
    """Switch off those of a corpus's defaults which cannot apply to bare texts that must all be ranked."""
    overrides: Json = {"fields": [TEXT], "field_b": {}, "min_normalized_score": 0, "feedback": None}
    overrides |= {"operator": "or", "minimum_match": 1, "group_by": None, "recency": None}
    if TEXT in defaults.get("field_b", {}):
        overrides["b"] = defaults["field_b"][TEXT]
    if defaults.get("formula") in BASELINES:  # they have no normalized score
        overrides["formula"] = "bm25"
    return overrides
