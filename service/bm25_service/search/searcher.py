"""The door to searching: one corpus at one moment, which turns requests into answers."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bm25_service.budget import Budget
from bm25_service.config import Config
from bm25_service.documents import Json
from bm25_service.errors import invalid
from bm25_service.index.index_reader import IndexReader
from bm25_service.index.layout import Layout
from bm25_service.search.pipeline import Pipeline, Plan
from bm25_service.search.query.options import Query
from bm25_service.search.results.answers import describe, describe_all_hits
from bm25_service.search.results.hits import ReadRows


@dataclass(slots=True)
class Searcher:
    index: IndexReader
    read_rows: ReadRows
    layout: Layout
    defaults: Mapping[str, Any]
    config: Config
    budget: Budget

    def search(self, request: Mapping[str, Any]) -> Json:
        started = time.perf_counter()
        pipeline = self.pipeline(request)
        (answer,) = self.answers(pipeline, pipeline.plan(pipeline.query.query))
        answer["took_ms"] = milliseconds_since(started)
        return answer

    def pipeline(self, request: Mapping[str, Any]) -> Pipeline:
        query = Query.resolve(request, self.defaults, self.layout)
        self._check_page(query)
        return Pipeline(self.index, self.layout, query, self.config, self.budget)

    def answers(self, pipeline: Pipeline, plan: Plan) -> list[Json]:
        """An answer for each of the plan's texts."""
        query = pipeline.query
        page = pipeline.top(plan, query.offset + query.top_k)[query.offset :]
        answers = describe(pipeline, plan, page, self.read_rows)
        if query.count or query.facets:
            answers[0] |= describe_all_hits(pipeline, pipeline.all_hits(plan))
        return answers

    def _check_page(self, query: Query) -> None:
        limits = self.config.limits
        if query.offset + query.top_k <= limits.max_results:
            return
        if query.ids is not None:  # all of them can be ranked, even if they are more than the limit
            named = len(query.ids)
            if query.top_k <= named and query.offset <= max(named, limits.max_results):
                return
        culprit = "offset" if query.offset > limits.max_results else "top_k"
        raise invalid(f"offset + top_k is over {limits.describe('max_results')}.", culprit)


def milliseconds_since(started: float, shared_by: int = 1) -> float:
    return round(1e6 * (time.perf_counter() - started) / shared_by) / 1000  # quicker than `round(x, 3)`
