"""The nDCG@10 of each judged query under the settings that tuning tries."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from bm25_service.documents import Json
from bm25_service.features.relevance.metrics import CUTOFF
from bm25_service.features.relevance.study import Study
from bm25_service.jit import Array

Point = tuple[float, float]  # k1 and b
Blend = tuple[str, float]  # fusion and alpha


class Scores(NamedTuple):
    """nDCG@10. In a grid, each array has a row for each point or blend."""

    by_judgment: Array
    by_query: Array  # for each distinct query, the mean over its copies


class Trials:
    """Settings with an `alpha` are measured on the fused ranking, and others on the keyword hits alone.

    The folds mostly try the same settings, so each runs once.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.queries = study.distinct_queries()
        self._done: dict[bytes, Scores] = {}

    def scores(self, settings: Json) -> Scores:
        grid = self._run(settings, [_point_of(settings)], _blends_of(settings))
        return Scores(grid.by_judgment[0], grid.by_query[0])

    def at_points(self, settings: Json, points: Sequence[Point]) -> Scores:
        """Without feedback, whose terms would have to be found again at each point."""
        return self._run(settings | {"feedback": None}, points, _blends_of(settings), varied=("k1", "b"))

    def at_blends(self, settings: Json, blends: Sequence[Blend]) -> Scores:
        return self._run(settings, [_point_of(settings)], blends, varied=("fusion", "alpha"))

    def _run(
        self, settings: Json, points: Sequence[Point], blends: Sequence[Blend], varied: Sequence[str] = ()
    ) -> Scores:
        fixed = {key: value for key, value in settings.items() if key not in varied}
        key = msgspec.json.encode([fixed, points, blends], order="sorted")
        if key not in self._done:
            rows = len(points) * max(1, len(blends))
            by_judgment = np.fromiter(self._measure(settings, points, blends), float).reshape(-1, rows).T
            by_query = np.empty((rows, len(self.queries)))
            for column, copies in enumerate(self.queries):
                # Sorted, so that the order of the judgments does not decide how the sum rounds.
                by_query[:, column] = np.sort(by_judgment[:, copies]).mean(axis=1)
            self._done[key] = Scores(by_judgment, by_query)
        return self._done[key]

    def _measure(self, settings: Json, points: Sequence[Point], blends: Sequence[Blend]) -> Iterator[float]:
        """For each judgment in turn, its nDCG@10 at each point and blend."""
        pipeline = self.study.searcher.pipeline({**self.study.request, **settings})
        for judged, plan in self.study.plans(pipeline):
            for k1, b in points:
                moved = pipeline.with_k1_and_b(plan, k1, b)
                if blends:
                    legs = judged.legs(pipeline, moved, CUTOFF)
                    yield from (judged.ndcg(legs.ranking(alpha, fusion).hits) for fusion, alpha in blends)
                else:
                    yield judged.ndcg(pipeline.top(moved, CUTOFF))


def _point_of(settings: Json) -> Point:
    return settings["k1"], settings["b"]


def _blends_of(settings: Json) -> list[Blend]:
    return [(settings["fusion"], settings["alpha"])] if "alpha" in settings else []
