"""Judged queries, run against a corpus."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from bm25_service.analysis.folding import fold_case
from bm25_service.arrays.string_table import ABSENT
from bm25_service.budget import Budget
from bm25_service.documents import Json
from bm25_service.errors import InvalidRequestError
from bm25_service.features.relevance.metrics import DEPTH, measure
from bm25_service.index.index_reader import are_among
from bm25_service.search.pipeline import Pipeline, Plan
from bm25_service.search.scoring.hits import Hits
from bm25_service.search.searcher import Searcher


class JudgedQuery(NamedTuple):
    text: str
    grades: dict[int, int]  # of the relevant documents, by doc id
    ideal: list[
        int
    ]  # the best possible grades, which also count the relevant documents that the corpus lacks
    ignored: list[int]  # doc ids

    def grades_of(self, hits: Hits) -> list[int]:
        return [self.grades.get(doc_id, 0) for doc_id in hits["doc_id"].tolist()]


class Study:
    """Judged queries and the options to run them under. It reads only the index, not the store."""

    def __init__(self, searcher: Searcher, request: Mapping[str, Any], judgments: Sequence[Json]) -> None:
        self.searcher = replace(searcher, budget=Budget(searcher.config.limits, "max_tuning_seconds"))
        self.request = request
        self.pipeline = self.searcher.pipeline(request)  # a bad request fails here, and not in a judgment
        self.judged = list(starmap(self._resolve, enumerate(judgments)))

    def plans(self, pipeline: Pipeline) -> Iterator[tuple[JudgedQuery, Plan]]:
        for judged in self.judged:
            ignored = pipeline.index.bitmap_of(np.array(judged.ignored, np.int32)) if judged.ignored else None
            yield judged, pipeline.plan(judged.text, ignored)

    def distinct_queries(self) -> list[list[int]]:
        """The queries that can tell settings apart, each as the indexes of the judgments that repeat it.

        Texts with the same terms are one query, whatever their case, spacing, punctuation or word order. A
        judgment with no relevant document to find scores 0 under all settings, and is left out. The queries
        are sorted by their terms, so the order of the judgments leaves no trace.
        """
        copies: dict[tuple[str, ...], list[int]] = {}
        for index, judged in enumerate(self.judged):
            relevant = np.array(list(judged.grades.keys() - judged.ignored), np.int32)
            if are_among(relevant, self.pipeline.passing).any():
                folded = fold_case(judged.text, self.searcher.layout.analyzer.language)
                (terms,) = self.pipeline.parse([folded])
                copies.setdefault(tuple(sorted(terms.weights)), []).append(index)
        return [copies[terms] for terms in sorted(copies)]

    def evaluate(self) -> Json:
        queries: list[Json] = []
        for judged, plan in self.plans(self.pipeline):
            grades = judged.grades_of(self.pipeline.top(plan, DEPTH))
            queries.append({"query": judged.text, "metrics": measure(grades, judged.ideal)})
        means = {name: fmean(query["metrics"][name] for query in queries) for name in queries[0]["metrics"]}
        return {"metrics": means, "queries": queries}

    def _resolve(self, index: int, judgment: Json) -> JudgedQuery:
        try:
            self.pipeline.parse([judgment["query"]])
        except InvalidRequestError as error:
            raise error.under("judgments", index) from None
        relevant = {id: grade for id, grade in judgment["relevant"].items() if grade > 0}
        grades = {doc_id: relevant[id] for id, doc_id in self._doc_ids(list(relevant)).items()}
        ignored = list(self._doc_ids(judgment.get("ignore", [])).values())
        return JudgedQuery(judgment["query"], grades, sorted(relevant.values(), reverse=True), ignored)

    def _doc_ids(self, ids: Sequence[str]) -> dict[str, int]:
        doc_ids = zip(ids, self.searcher.index.doc_ids_of(ids).tolist(), strict=True)
        return {id: doc_id for id, doc_id in doc_ids if doc_id != ABSENT}
