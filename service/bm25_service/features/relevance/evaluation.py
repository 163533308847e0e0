"""Measure a ranking on judged queries, and say what it gains over the rankings that it competes with."""

from collections.abc import Collection, Sequence
from statistics import fmean

import numpy as np

from bm25_service.documents import Json
from bm25_service.features.hybrid import RANK_FUSION
from bm25_service.features.relevance.metrics import CUTOFF, DEPTH, NDCG
from bm25_service.features.relevance.significance import mean_gain
from bm25_service.features.relevance.study import JudgedQuery, Study
from bm25_service.search.pipeline import Plan

_LEGS = ("keyword", "vector")


def evaluate(study: Study, overrides: Collection[str]) -> Json:
    """`overrides` names the keys of the request that take the place of a corpus's defaults."""
    study.check_usable_by(study.pipeline.query.fusion)
    queries = [_measure(study, judged, plan) for judged, plan in study.plans(study.pipeline)]
    legs = _LEGS if study.is_hybrid else ()
    means = {ranking: _means([query[ranking] for query in queries]) for ranking in ("metrics", *legs)}

    rivals = {leg: [query[leg][NDCG] for query in queries] for leg in legs}
    if overrides:
        rivals["defaults"] = _ndcgs_without(study, overrides)
    ndcgs = np.array([query["metrics"][NDCG] for query in queries])
    distinct = study.distinct_queries() if rivals else []
    gains = {name: mean_gain(ndcgs - rival, distinct)._asdict() for name, rival in rivals.items()}
    return {**means, "gain_over": gains, "queries": queries}


def _measure(study: Study, judged: JudgedQuery, plan: Plan) -> Json:
    pipeline = study.pipeline
    keyword = judged.metrics(pipeline.top(plan, DEPTH))
    if not study.is_hybrid:
        return {"query": judged.text, "metrics": keyword}
    legs = judged.legs(pipeline, plan, DEPTH)
    fused = judged.metrics(legs.ranking(pipeline.query.alpha, pipeline.query.fusion).hits)
    vector = judged.metrics(legs.ranking(1, RANK_FUSION).hits)
    return {"query": judged.text, "metrics": fused, "keyword": keyword, "vector": vector}


def _means(metrics: Sequence[dict[str, float]]) -> dict[str, float]:
    return {name: fmean(each[name] for each in metrics) for name in metrics[0]}


def _ndcgs_without(study: Study, keys: Collection[str]) -> list[float]:
    pipeline = study.searcher.pipeline(
        {key: value for key, value in study.request.items() if key not in keys}
    )
    plans = study.plans(pipeline)
    if not study.is_hybrid:
        return [judged.ndcg(pipeline.top(plan, CUTOFF)) for judged, plan in plans]
    fusion = RANK_FUSION if study.has_bare_ids else pipeline.query.fusion
    return [
        judged.ndcg(judged.legs(pipeline, plan, CUTOFF).ranking(pipeline.query.alpha, fusion).hits)
        for judged, plan in plans
    ]
