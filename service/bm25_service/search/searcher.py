"""Answers a query: weigh its terms, find the best documents, describe them."""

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
from bm25_service.search.pipeline import Pipeline
from bm25_service.search.query.options import Query
from bm25_service.search.results.answers import describe
from bm25_service.search.results.hits import ReadRows
from bm25_service.search.scoring.feedback import weigh_query


@dataclass(slots=True)
class Searcher:
    index: IndexReader
    read_rows: ReadRows
    layout: Layout
    defaults: Mapping[str, Any]
    config: Config
    budget: Budget

    def pipeline(self, request: Mapping[str, Any]) -> Pipeline:
        query, limits = Query.resolve(request, self.defaults, self.layout), self.config.limits
        # All of `ids` can be ranked, even if they are more than the limit.
        named = len(query.ids or ())
        if query.offset + query.top_k > limits.max_results and (
            query.ids is None or query.top_k > named or query.offset > max(named, limits.max_results)
        ):
            culprit = "offset" if query.offset > limits.max_results else "top_k"
            raise invalid(f"offset + top_k is over {limits.describe('max_results')}.", culprit)
        return Pipeline(self.index, self.layout, query, self.config, self.budget)

    def search(self, request: Mapping[str, Any]) -> Json:
        started = time.perf_counter()
        pipeline = self.pipeline(request)
        query = pipeline.query
        weighting, eligible = weigh_query(pipeline)
        if query.ids is not None:
            eligible = pipeline.chosen(self.index.doc_ids_of(query.ids))
        min_score = pipeline.min_score(weighting)
        page = pipeline.best(weighting.scorer, eligible, query.offset + query.top_k, min_score)[
            query.offset :
        ]
        (result,) = describe(pipeline, weighting, page, self.read_rows)
        if query.count:
            result["total"] = pipeline.count(weighting.scorer, eligible, min_score)
        result["took_ms"] = milliseconds_since(started)
        return result


def milliseconds_since(started: float, shared_by: int = 1) -> float:
    return round(1000 * (time.perf_counter() - started) / shared_by, 3)
