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
from bm25_service.jit import Array
from bm25_service.search.pipeline import Contest, Ranker, Weighting
from bm25_service.search.scoring.feedback import weigh_query
from bm25_service.search.searcher import Searcher


class Judged(NamedTuple):
    text: str
    grades: dict[int, int]  # of the relevant documents, by slot
    ideal: list[int]  # also counts the relevant documents that the corpus lacks
    ignored: list[int]  # slots

    def grades_of(self, hits: Array) -> list[int]:
        return [self.grades.get(slot, 0) for slot in hits["slot"].tolist()]


class Study:
    """Reads the index alone, so a long study needs no open transaction."""

    def __init__(self, searcher: Searcher, request: Mapping[str, Any], judgments: Sequence[Json]) -> None:
        self.searcher = replace(searcher, budget=Budget(searcher.config.limits, "max_tuning_seconds"))
        self.request = request
        self.first_ranker = self.searcher.ranker(request)  # a bad request fails here, and not in a judgment
        self.judged = list(starmap(self._resolve, enumerate(judgments)))

    def weighed(self, changes: Mapping[str, Any]) -> Iterator[tuple[Judged, Ranker, Weighting, Contest]]:
        """Each query, ready to be ranked under the request with these changes."""
        for judged in self.judged:
            ranker = self.searcher.ranker({**self.request, **changes, "query": judged.text})
            ignored = ranker.collection.bitmap_of(np.array(judged.ignored)) if judged.ignored else None
            yield judged, ranker, *weigh_query(ranker, ignored)

    def distinct_queries(self) -> list[list[int]]:
        """The queries that can tell settings apart, each as the indexes of the judgments that repeat it.

        Texts with the same terms are one query, whatever their case, spacing, punctuation or word order. A
        judgment with no relevant document to find scores 0 under all settings, and is left out. The queries
        are sorted by their terms, so the order of the judgments leaves no trace.
        """
        copies: dict[tuple[str, ...], list[int]] = {}
        for index, judged in enumerate(self.judged):
            relevant = np.array(list(judged.grades.keys() - judged.ignored), np.int64)
            if self.first_ranker.passes(relevant).any():
                folded = fold_case(judged.text, self.searcher.layout.analyzer.language)
                (terms,) = self.first_ranker.terms_of([folded])
                copies.setdefault(tuple(sorted(terms.weights)), []).append(index)
        return [copies[terms] for terms in sorted(copies)]

    def evaluate(self) -> Json:
        each: list[Json] = []
        for judged, ranker, weighting, contest in self.weighed({}):
            hits = ranker.best(weighting.scorer, contest, DEPTH, ranker.floor(weighting))
            each.append({"query": judged.text, "metrics": measure(judged.grades_of(hits), judged.ideal)})
        return {
            "metrics": {name: fmean(one["metrics"][name] for one in each) for name in each[0]["metrics"]},
            "queries": each,
        }

    def _resolve(self, index: int, judgment: Json) -> Judged:
        try:
            self.first_ranker.terms_of([judgment["query"]])
        except InvalidRequestError as error:
            raise error.under("judgments", index) from None
        relevant = {id: grade for id, grade in judgment["relevant"].items() if grade > 0}
        grades = {slot: relevant[id] for id, slot in self._slots(list(relevant)).items()}
        ignored = list(self._slots(judgment.get("ignore", [])).values())
        return Judged(judgment["query"], grades, sorted(relevant.values(), reverse=True), ignored)

    def _slots(self, ids: Sequence[str]) -> dict[str, int]:
        slots = zip(ids, self.searcher.collection.slots_of(ids).tolist(), strict=True)
        return {id: slot for id, slot in slots if slot != ABSENT}
