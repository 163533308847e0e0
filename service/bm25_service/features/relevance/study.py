"""Judged queries, run against a corpus."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np

from bm25_service.analysis.folding import fold_case
from bm25_service.arrays.string_table import ABSENT
from bm25_service.budget import Budget
from bm25_service.documents import Json
from bm25_service.errors import InvalidRequestError
from bm25_service.features.hybrid import Legs, VectorHits
from bm25_service.features.relevance.metrics import CUTOFF, measure, ndcg
from bm25_service.index.doc_ids import DocIds
from bm25_service.index.index_reader import are_among
from bm25_service.search.pipeline import Pipeline, Plan
from bm25_service.search.scoring.hits import Hits
from bm25_service.search.searcher import Searcher

_NO_VECTOR_HITS = VectorHits([], np.zeros(0))


class JudgedQuery(NamedTuple):
    text: str
    grades: dict[int, int]  # of the relevant documents, by doc id
    ideal: list[int]  # the best possible grades, also of relevant documents that the corpus lacks
    ignored: list[int]  # doc ids
    vector_hits: VectorHits
    vector_doc_ids: DocIds  # an ignored document is ABSENT here

    def legs(self, pipeline: Pipeline, plan: Plan, depth: int) -> Legs:
        return Legs(pipeline, plan, self.vector_hits, self.vector_doc_ids, depth)

    def metrics(self, hits: Hits) -> dict[str, float]:
        return measure(self._grades_of(hits), self.ideal)

    def ndcg(self, hits: Hits) -> float:
        return ndcg(self._grades_of(hits[:CUTOFF]), self.ideal)

    def _grades_of(self, hits: Hits) -> list[int]:
        return [self.grades.get(doc_id, 0) for doc_id in hits["doc_id"].tolist()]


class Study:
    """Judged queries and the options to run them under. It reads only the index, not the store."""

    def __init__(self, searcher: Searcher, request: Mapping[str, Any], judgments: Sequence[Json]) -> None:
        self.searcher = replace(searcher, budget=Budget(searcher.config.limits, "max_tuning_seconds"))
        self.pipeline = self.searcher.pipeline(request)  # a bad request fails here, and not in a judgment
        self.request = {**request, "recency": self.pipeline.query.recency}  # all trials share its `now`
        self.judged = list(starmap(self._resolve, enumerate(judgments)))
        self.is_hybrid = any("vector_hits" in judgment for judgment in judgments)
        self.has_bare_ids = any(judged.vector_hits.values is None for judged in self.judged)

    def check_usable_by(self, fusion: str) -> None:
        for index, judged in enumerate(self.judged):
            try:
                judged.vector_hits.check_usable_by(fusion)
            except InvalidRequestError as error:
                raise error.under("judgments", index) from None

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

    def _resolve(self, index: int, judgment: Json) -> JudgedQuery:
        self.searcher.budget.check_time()
        try:
            self.pipeline.parse([judgment["query"]])
        except InvalidRequestError as error:
            raise error.under("judgments", index) from None
        relevant = {id: grade for id, grade in judgment["relevant"].items() if grade > 0}
        grades = {doc_id: relevant[id] for id, doc_id in self._doc_ids(list(relevant)).items()}
        ignored = list(self._doc_ids(judgment.get("ignore", [])).values())
        ideal = sorted(relevant.values(), reverse=True)
        vector_hits = judgment.get("vector_hits", _NO_VECTOR_HITS)
        vector_doc_ids = self.searcher.index.doc_ids_of(vector_hits.ids)
        if ignored:
            vector_doc_ids[np.isin(vector_doc_ids, ignored)] = ABSENT
        return JudgedQuery(judgment["query"], grades, ideal, ignored, vector_hits, vector_doc_ids)

    def _doc_ids(self, ids: Sequence[str]) -> dict[str, int]:
        doc_ids = zip(ids, self.searcher.index.doc_ids_of(ids).tolist(), strict=True)
        return {id: doc_id for id, doc_id in doc_ids if doc_id != ABSENT}
