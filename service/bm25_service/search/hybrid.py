"""Fuse the keyword ranking with the hits that the caller got from a vector store."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bm25_service.jit import Array
from bm25_service.model import Json
from bm25_service.search.explanation import identify
from bm25_service.search.feedback import weigh_query
from bm25_service.search.results import describe_hits, describe_query
from bm25_service.search.searcher import Searcher, milliseconds_since

CANDIDATES = 100
_RRF_K = 60  # Cormack, Clarke and Buettcher, 2009


class VectorHits(NamedTuple):
    ids: Sequence[str]
    values: Sequence[float]
    are_distances: bool


def _relative_scores(scores: Array) -> Array:
    halves = scores / 2  # the difference of two floats may not be one
    spread = halves[0] - halves[-1]
    result: Array = (halves - halves[-1]) / spread if spread else np.ones(len(scores))
    return result


# From a leg's scores, best first, to what each hit gets from that leg at weight 1.
FUSIONS: dict[str, Callable[[Array], Array]] = {
    "relative_score": _relative_scores,
    "rrf": lambda scores: 1 / (_RRF_K + np.arange(1, len(scores) + 1)),
}


def hybrid(
    searcher: Searcher,
    request: Mapping[str, Any],
    vector_hits: VectorHits,
    alpha: float,
    fusion: str,
    candidates: int | None = None,
) -> Json:
    started = time.perf_counter()
    ranker, seqs = searcher.ranker(request), searcher.documents.seqs_of(vector_hits.ids)
    query, wanted = ranker.query, ranker.query.offset + ranker.query.top_k
    weighting, matching = weigh_query(ranker)
    brought = ranker.with_phrases(ranker.chosen(list(seqs.values())).allowed)
    if query.ids is not None:
        within = ranker.chosen(list(searcher.documents.seqs_of(query.ids).values())).allowed
        matching, brought = (each._replace(allowed=each.allowed & within) for each in (matching, brought))

    candidates = candidates or max(CANDIDATES, wanted)
    top = ranker.best(weighting.scorer, matching, candidates, ranker.floor(weighting))
    scored = ranker.best(weighting.scorer, brought._replace(unmatched_too=True), len(seqs))
    # Every document of either leg, in keyword order.
    pool = np.concatenate([top, scored[~np.isin(scored["slot"], top["slot"], kind="sort")]])
    pool = pool[np.lexsort((pool["position"], -pool["score"]))]
    places = dict(zip(identify(ranker.parts, pool)[0].tolist(), range(len(pool)), strict=True))
    keyword = _Leg(np.flatnonzero(pool["matched"]), pool["score"][pool["matched"]], 1)
    vector = _vector_leg(vector_hits, {id: places[seq] for id, seq in seqs.items() if seq in places})

    fused, present = np.zeros(len(pool)), np.zeros(len(pool), bool)
    for leg, weight in ((keyword, 1 - alpha), (vector, alpha)):
        if weight and len(leg.members):
            fused[leg.members] += weight * FUSIONS[fusion](leg.sign * leg.scores)
            present[leg.members] = True
    order = np.lexsort((pool["position"], -fused))
    page = order[present[order]][query.offset : wanted]

    hits = describe_hits(ranker, weighting, pool[page], searcher.documents)
    for hit, score, own, other in zip(
        hits, fused[page].tolist(), keyword.show(page), vector.show(page), strict=True
    ):
        del hit["normalized_score"]
        hit.update(score=score, keyword=own, vector=other)
    result = {"hits": hits, **describe_query(ranker, weighting)}
    result["params"].update(alpha=alpha, fusion=fusion, candidates=candidates)
    result["unknown_ids"] = [id for id in dict.fromkeys(vector_hits.ids) if id not in seqs]
    if query.count:
        result["total"] = int(present.sum())
    return result | {"took_ms": milliseconds_since(started)}


class _Leg(NamedTuple):
    members: Array  # places in the pool, best first
    scores: Array
    sign: int  # -1 where less is better

    def show(self, places: Array) -> list[Json | None]:
        ranks = dict(zip(self.members.tolist(), range(len(self.members)), strict=True))
        return [
            {"rank": ranks[place] + 1, "score": float(self.scores[ranks[place]])} if place in ranks else None
            for place in places.tolist()
        ]


def _vector_leg(hits: VectorHits, places: Mapping[str, int]) -> _Leg:
    best: dict[int, float] = {}
    for id, value in sorted(
        zip(hits.ids, hits.values, strict=True), key=lambda hit: hit[1], reverse=not hits.are_distances
    ):
        if id in places:
            best.setdefault(places[id], value)
    return _Leg(
        np.array(list(best), np.int64), np.array(list(best.values()), float), -1 if hits.are_distances else 1
    )
