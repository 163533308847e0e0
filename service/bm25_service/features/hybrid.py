"""Fuse the keyword ranking with the hits that the caller got from a vector store.

The best `candidates` keyword hits are fused with the vector hits. The further keyword hits follow them, in
keyword order. What is fused never depends on `top_k` or `offset`, so all pages are cut from one ranking.

`recency` multiplies the fused scores, and `group_by` strikes hits out of that ranking. The legs stay.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from msgspec import UNSET

from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_table import ABSENT
from bm25_service.documents import Json
from bm25_service.errors import invalid
from bm25_service.index.doc_ids import DocIds
from bm25_service.index.index_reader import are_among
from bm25_service.jit import Array
from bm25_service.search.pipeline import Pipeline, Plan
from bm25_service.search.results.answers import describe, describe_all_hits
from bm25_service.search.scoring.hits import Hits
from bm25_service.search.scoring.weighting import NO_MIN_SCORE
from bm25_service.search.searcher import Searcher, milliseconds_since

RANK_FUSION = "rrf"  # the one that reads no scores
_RRF_K = 60  # Cormack, Clarke and Buettcher, 2009
_HITS_AT_ONCE = 10_000  # of the keyword ranking, while a deep hit's rank is sought


class VectorHits(NamedTuple):
    ids: Sequence[str]
    values: Array | None  # None for bare ids, which come best first
    are_distances: bool = False

    def check_usable_by(self, fusion: str) -> None:
        if self.values is None and fusion != RANK_FUSION:
            problem = (
                f"`{fusion}` needs a score or a distance with each id. For bare ids, set `fusion` to `rrf`."
            )
            raise invalid(problem, "vector_hits")


def _scaled_from_last(scores: Array) -> Array:
    """A vector store's scores have no natural zero, so the last gets 0 and the best 1."""
    halves = scores / 2  # the difference of two floats may not be one
    spread = halves[0] - halves[-1]
    result: Array = (halves - halves[-1]) / spread if spread else np.ones(len(scores))
    return result


def _scaled_from_zero(scores: Array) -> Array:
    """BM25 gives 0 for no match, so even the last keyword hit is worth more than a document that is none."""
    if scores[0] <= 0:
        return _scaled_from_last(scores)
    with np.errstate(over="ignore"):  # a negative score over a tiny best one may not be a float
        result: Array = np.nan_to_num(scores / scores[0])
    return result


def _reciprocal_ranks(scores: Array) -> Array:
    return 1 / (_RRF_K + np.arange(1, len(scores) + 1))


class Fusion(NamedTuple):
    """For each leg, a function from its scores, best first, to what each hit gets from it at weight 1."""

    keyword: Callable[[Array], Array]
    vector: Callable[[Array], Array]


FUSIONS = {
    "relative_score": Fusion(_scaled_from_zero, _scaled_from_last),
    RANK_FUSION: Fusion(_reciprocal_ranks, _reciprocal_ranks),
}


def hybrid(searcher: Searcher, request: Mapping[str, Any], vector_hits: VectorHits) -> Json:
    started = time.perf_counter()
    pipeline = searcher.pipeline(request)
    query = pipeline.query
    vector_hits.check_usable_by(query.fusion)
    page_end = query.offset + query.top_k
    doc_ids = searcher.index.doc_ids_of(vector_hits.ids)
    legs = Legs(pipeline, pipeline.plan(query.query), vector_hits, doc_ids, page_end)
    ranking = legs.ranking(query.alpha, query.fusion)
    page = ranking.hits[query.offset : page_end]
    scores = ranking.scores[query.offset : page_end]

    (answer,) = describe(pipeline, legs.keyword_plan, page, searcher.read_rows)
    further = legs.keyword_places(page[max(0, ranking.fused - query.offset) :])
    for hit, doc_id, score in zip(answer["hits"], page["doc_id"].tolist(), scores.tolist(), strict=True):
        hit.score = score
        hit.normalized_score = UNSET
        hit.keyword = further.get(doc_id) or legs.keyword.show(doc_id)
        hit.vector = legs.vector.show(doc_id)
    if pipeline.ages:
        for hit, factor in zip(answer["hits"], pipeline.ages.factors(page["doc_id"]).tolist(), strict=True):
            hit.recency = factor
    answer["params"].update(alpha=query.alpha, fusion=query.fusion, candidates=query.candidates)
    answer["unknown_ids"] = _unknown_ids(pipeline, vector_hits.ids, doc_ids)
    if query.count or query.facets:
        answer |= describe_all_hits(pipeline, legs.all_hits(query.alpha))
    return answer | {"took_ms": milliseconds_since(started)}


class Legs:
    """The keyword hits and the vector hits of one query. Tuning fuses the same legs in many ways."""

    def __init__(
        self, pipeline: Pipeline, plan: Plan, vector_hits: VectorHits, doc_ids: DocIds, depth: int
    ) -> None:
        """`doc_ids` are those of the vector hits. `depth` is how many hits a ranking must reach."""
        candidates = pipeline.query.candidates
        self.keyword_plan, vector_plan = _plan_legs(pipeline, plan.plain(), doc_ids)
        self.keyword_hits = pipeline.top(self.keyword_plan, max(candidates, depth))
        self._candidates = self.keyword_hits[:candidates]
        self._brought = pipeline.top(vector_plan, len(doc_ids))
        self._both = _in_keyword_order(self._candidates, self._brought)
        self._depth = depth
        self._pipeline = pipeline
        self.keyword = _keyword_leg(self._both[self._both["matched"]])
        self.vector = _vector_leg(vector_hits, doc_ids, self._both)

    def pool(self, alpha: float) -> Hits:
        """The hits that are fused. A leg of weight 0 adds none, not even through the other leg."""
        if alpha == 0:
            return self._candidates
        return self._brought if alpha == 1 else self._both

    def ranking(self, alpha: float, fusion: str) -> "_Ranking":
        pipeline, pool = self._pipeline, self.pool(alpha)
        scores = _fused_scores(pool, self.keyword, self.vector, alpha, FUSIONS[fusion])
        if pipeline.ages:
            scores *= pipeline.ages.factors(pool["doc_id"])
        order = np.lexsort((pool["write_order"], -scores))
        group_by = pipeline.query.group_by
        groups = None if group_by is None else pipeline.new_groups(group_by)
        if groups:
            order = order[groups.admit(pool.take(order))]
        fused = _Ranking(pool.take(order), scores[order], len(order))
        if alpha == 1 or len(order) >= self._depth:
            return fused

        if groups:
            further = pipeline.top_of_groups(
                self._without(self.keyword_plan, pool), self._depth - len(order), groups
            )
        else:
            further = self.keyword_hits[~np.isin(self.keyword_hits["doc_id"], pool["doc_id"])]
        return fused.followed_by(further, scores.min(initial=0))  # they were not fused, and must come last

    def all_hits(self, alpha: float) -> Bitmap:
        """The hits of the whole ranking, before grouping."""
        fused = self._pipeline.index.bitmap_of(self.pool(alpha)["doc_id"])
        return fused if alpha == 1 else fused | self._pipeline.all_hits(self.keyword_plan)

    def keyword_places(self, hits: Hits) -> dict[int, Json]:
        """The rank and score of some keyword hits, by doc id. After grouping, they may lie at any depth."""
        places: dict[int, Json] = {}
        plan, stretch, passed = self.keyword_plan, self.keyword_hits, 0
        while len(places) < len(hits):
            if passed:
                plan = self._without(plan, stretch)._replace(min_score=float(hits["score"].min()))
                stretch = self._pipeline.top(plan, min(passed, _HITS_AT_ONCE))
            for rank in np.flatnonzero(np.isin(stretch["doc_id"], hits["doc_id"])).tolist():
                hit = stretch[rank]
                places[int(hit["doc_id"])] = {"rank": passed + rank + 1, "score": float(hit["score"])}
            passed += len(stretch)
        return places

    def _without(self, plan: Plan, hits: Hits) -> Plan:
        return plan.narrowed(~self._pipeline.index.bitmap_of(hits["doc_id"]))


def _plan_legs(pipeline: Pipeline, plan: Plan, vector_doc_ids: DocIds) -> tuple[Plan, Plan]:
    """One plan that finds the keyword hits, and one that gives the vector hits their keyword scores.

    The filter, the phrases and `ids` bind both legs. The operator and the cut-off bind only the first.
    """
    brought = pipeline.restrict(pipeline.passing & pipeline.index.bitmap_of(vector_doc_ids))
    keyword_plan = plan._replace(eligible=plan.matching)
    vector_plan = plan._replace(eligible=brought._replace(unmatched_too=True), min_score=NO_MIN_SCORE)
    if pipeline.query.ids is None:
        return keyword_plan, vector_plan
    named = plan.eligible.allowed
    return keyword_plan.narrowed(named), vector_plan.narrowed(named)


class _Leg(NamedTuple):
    ranks: dict[int, int]  # by doc id, from 0
    scores: Array  # best first
    sign: int  # -1 where less is better
    has_scores: bool = True

    def shares(self, hits: Hits, scale: Callable[[Array], Array]) -> Array:
        """What each of the hits gets from this leg at weight 1."""
        by_rank = scale(self.sign * self.scores).tolist() if self.ranks else []
        by_doc_id = dict(zip(self.ranks, by_rank, strict=True))
        return np.array([by_doc_id.get(doc_id, 0.0) for doc_id in hits["doc_id"].tolist()])

    def show(self, doc_id: int) -> Json | None:
        rank = self.ranks.get(doc_id)
        if rank is None:
            return None
        return {"rank": rank + 1, "score": float(self.scores[rank]) if self.has_scores else None}


class _Ranking(NamedTuple):
    hits: Hits
    scores: Array
    fused: int  # how many of the hits were fused; the rest are further keyword hits

    def followed_by(self, further: Hits, score: float) -> "_Ranking":
        scores = np.concatenate([self.scores, np.full(len(further), score)])
        return _Ranking(_joined(self.hits, further), scores, self.fused)


def _fused_scores(pool: Hits, keyword: _Leg, vector: _Leg, alpha: float, fusion: Fusion) -> Array:
    return (1 - alpha) * keyword.shares(pool, fusion.keyword) + alpha * vector.shares(pool, fusion.vector)


def _joined(first: Hits, second: Hits) -> Hits:
    """As `np.concatenate`, which is slow to work out a common type for structured arrays."""
    hits = np.empty(len(first) + len(second), first.dtype)
    hits[: len(first)] = first
    hits[len(first) :] = second
    return hits


def _in_keyword_order(top: Hits, brought: Hits) -> Hits:
    """Every document of either leg, once."""
    pool = _joined(top, brought)
    order = np.lexsort((pool["write_order"], -pool["score"]))
    doc_ids = pool["doc_id"][order]
    is_first = np.ones(len(pool), bool)
    is_first[1:] = doc_ids[1:] != doc_ids[:-1]
    return pool.take(order[is_first])


def _keyword_leg(hits: Hits) -> _Leg:
    return _Leg({doc_id: rank for rank, doc_id in enumerate(hits["doc_id"].tolist())}, hits["score"], 1)


def _vector_leg(hits: VectorHits, doc_ids: DocIds, pool: Hits) -> _Leg:
    """A repeated id counts once, at its best."""
    allowed = set(pool["doc_id"].tolist())
    sign = -1 if hits.are_distances else 1
    values = np.zeros(len(doc_ids)) if hits.values is None else hits.values
    order = np.argsort(-sign * values, kind="stable")
    best: dict[int, float] = {}
    for doc_id, value in zip(doc_ids[order].tolist(), values[order].tolist(), strict=True):
        if doc_id in allowed:
            best.setdefault(doc_id, value)
    ranks = {doc_id: rank for rank, doc_id in enumerate(best)}
    return _Leg(ranks, np.array(list(best.values()), float), sign, has_scores=hits.values is not None)


def _unknown_ids(pipeline: Pipeline, ids: Sequence[str], doc_ids: DocIds) -> list[str]:
    unknown = doc_ids == ABSENT
    if pipeline.query.statistics == "filter":  # a tenant must not learn which ids the others hold
        unknown = ~are_among(doc_ids, pipeline.passing)
    return list(dict.fromkeys(compress(ids, unknown.tolist())))
