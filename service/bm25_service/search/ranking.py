"""One query against one collection: what its terms weigh, and which documents are best."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.analysis.vocabulary import ABSENT
from bm25_service.budget import Budget
from bm25_service.config import Config
from bm25_service.index import bitmaps
from bm25_service.index.layout import Layout
from bm25_service.jit import Array
from bm25_service.search.collection import Collection
from bm25_service.search.filters import passing
from bm25_service.search.formulas import IDF, Curve
from bm25_service.search.lists import Scorer
from bm25_service.search.matching import apply_operator, apply_phrases
from bm25_service.search.phrases import NO_PHRASES, Phrases
from bm25_service.search.query import Query
from bm25_service.search.query_terms import weighted_terms
from bm25_service.search.terms import document_frequencies, holding_at_least, look_up
from bm25_service.search.topk import Goal, top_k


class Weighting(NamedTuple):
    weights: dict[str, float]  # by term, in query order; the two lists follow it
    frequencies: list[int]
    idfs: list[float]
    scorer: Scorer

    @property
    def ceiling(self) -> float:
        """What `normalized_score` divides by."""
        limit = self.scorer.curve.limit
        return sum([each * limit for each in self.scorer.coefficients.tolist() if each > 0], 0.0)


class Contest(NamedTuple):
    """The documents that compete."""

    allowed: Array
    phrases: Phrases = NO_PHRASES
    unmatched_too: bool = False


class Ranker:
    def __init__(
        self, collection: Collection, layout: Layout, query: Query, config: Config, budget: Budget
    ) -> None:
        self.collection = collection
        self.layout = layout
        self.query = query
        self.config = config
        self.budget = budget
        self.parts = collection.parts(query.case_sensitive)
        self.fields = query.searched_fields(layout)
        self.passing = passing(collection, query.filter, budget)
        self._counted = self.passing if query.statistics == "filter" else collection.live
        self._counts_all = self._counted is collection.live
        self.statistics = (
            collection.statistics if self._counts_all else collection.statistics_of(self.passing)
        )
        self._field_numbers = np.array([field.number for field in self.fields])

    def own_terms(self) -> dict[str, float]:
        return weighted_terms(self.query, self.layout.analyzer, self.config.limits)

    def weigh(self, weights: dict[str, float]) -> Weighting:
        query, words = self.query, look_up(self.parts, list(weights))
        whole_lists = self._counts_all and not self.collection.has_deletes
        frequencies = document_frequencies(
            self.parts, words, self._field_numbers, self._counted, whole_lists
        ).tolist()
        idf, documents = IDF[query.idf], self.statistics.documents
        idfs = [1.0] * len(weights) if query.formula == "tf" else [idf(documents, n) for n in frequencies]
        coefficients = [weight * idf for weight, idf in zip(weights.values(), idfs, strict=True)]
        curve, settings = self._shape(query.k1, query.b)
        scorer = Scorer(curve, words, np.array(coefficients, float), self._field_numbers, settings)
        return Weighting(weights, frequencies, idfs, scorer)

    def reshaped(self, weighting: Weighting, k1: float, b: float) -> Weighting:
        """The same terms under another k1 and b, on which no look-up depends."""
        curve, settings = self._shape(k1, b)
        return weighting._replace(scorer=weighting.scorer._replace(curve=curve, field_settings=settings))

    def _shape(self, k1: float, b: float) -> tuple[Curve, Array]:
        query, averages = self.query, self.statistics.averages
        curve = Curve.of(query.formula, k1, query.delta or 0)
        settings = [
            (weight, query.field_b.get(name, b) * curve.saturates, averages[number])
            for name, number, weight in self.fields
        ]
        return curve, np.array(settings, float)

    def matching(self, terms: Sequence[str]) -> Contest:
        """What passes the filter, the operator over these terms, and the phrases."""
        return self.with_phrases(
            apply_operator(self.passing, self.query, self.parts, terms, self._field_numbers)
        )

    def with_phrases(self, allowed: Array) -> Contest:
        return Contest(
            *apply_phrases(
                allowed, self.query, self.parts, self.layout.analyzer, self._field_numbers, self.budget
            )
        )

    def chosen(self, slots: Array) -> Contest:
        """These documents, matching or not, if they pass the filter."""
        return Contest(self.passing & self.collection.bitmap_of(slots), unmatched_too=True)

    def passes(self, slots: Array) -> Array:
        """For each slot, whether it is a document's and passes the filter."""
        passed: Array = slots != ABSENT
        passed[passed] = self.passing[slots[passed] >> 6] >> (slots[passed] & 63) & 1
        return passed

    def best(self, scorer: Scorer, contest: Contest, size: int, floor: float = -math.inf) -> Array:
        """The best `size` of heap.HIT, best first."""
        return self._search(scorer, contest, size, floor, count_all=False)[0]

    def count(self, scorer: Scorer, contest: Contest, floor: float) -> int:
        if floor > -math.inf or len(contest.phrases.wanted):  # it takes a look at each document
            return self._search(scorer, contest, 0, floor, count_all=True)[1]
        if contest.unmatched_too:
            return bitmaps.size(contest.allowed)
        return bitmaps.size(
            contest.allowed
            & holding_at_least(self.parts, scorer.words, scorer.fields, 1, len(contest.allowed))
        )

    def floor(self, weighting: Weighting) -> float:
        """The very float at which the normalized score, as shown, reaches the query's cut-off."""
        if not (cut_off := self.query.min_normalized_score):
            return -math.inf
        if not (ceiling := weighting.ceiling):
            return math.inf
        low, high = 0.0, ceiling
        while low < (middle := (low + high) / 2) < high:
            low, high = (low, middle) if normalized(middle, ceiling) >= cut_off else (middle, high)
        return high

    def _search(
        self, scorer: Scorer, contest: Contest, size: int, floor: float, count_all: bool
    ) -> tuple[Array, int]:
        room, window = max(1, min(size, self.statistics.documents)), 64 * self.config.tuning.window_words
        goal = Goal(room, floor, count_all, contest.unmatched_too, window, self.budget.deadline)
        hits, scored = top_k(self.parts, scorer, contest.allowed, contest.phrases, goal)
        self.budget.check_time()  # if the kernel gave up, this raises
        return hits[:size], scored


def normalized(score: float, ceiling: float) -> float:
    return min(score / ceiling, 1.0) if score > 0 else 0.0
