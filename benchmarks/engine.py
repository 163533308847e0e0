"""The service's engine in this process: from query text to ranked documents."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bm25_service.budget import Budget
from bm25_service.config import Config
from bm25_service.corpora.catalog import Catalog
from bm25_service.jit import Array
from bm25_service.search.pipeline import Pipeline
from bm25_service.search.query.options import Query
from bm25_service.search.scoring.explanation import stored_values


class Engine:
    def __init__(self, data_dir: Path, corpus: str) -> None:
        self._config = Config(data_dir)
        with Catalog(self._config).snapshot(corpus) as snapshot:
            self._index, self._layout = snapshot.index, snapshot.settings.layout
        self._seqs = np.array(self._index.in_write_order(self._index.live))

    def search(self, queries: Sequence[str], k: int) -> list[tuple[Array, Array]]:
        """What is timed: the steps of a `batch`, short of its answer. It gives each hit's query and seq."""
        query = Query.resolve({"top_k": k}, {}, self._layout)
        budget = Budget(self._config.limits, "max_tuning_seconds")
        pipeline = Pipeline(self._index, self._layout, query, self._config, budget)
        found, first = [], 0
        for plan in pipeline.plans(queries):
            hits = pipeline.top(plan, k)
            found.append((first + hits["query"], stored_values(pipeline.segments, hits)[0]))
            first += len(plan.texts)
        return found

    def search_singly(self, queries: Sequence[str], k: int) -> None:
        """Each query pays for a pipeline of its own, as a request does."""
        for query in queries:
            self.search([query], k)

    def ids(self, queries: Sequence[str], k: int) -> list[list[str]]:
        """Passages are loaded in the order of their ids."""
        ids: list[list[str]] = [[] for _ in queries]
        for owners, seqs in self.search(queries, k):
            for owner, number in zip(owners, self._seqs.searchsorted(seqs), strict=True):
                ids[owner].append(f"p{number}")
        return ids
