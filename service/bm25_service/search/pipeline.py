"""One query against one collection: what its terms weigh, and which documents are best."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.string_table import ABSENT
from bm25_service.budget import Budget
from bm25_service.config import Config
from bm25_service.index.index_reader import IndexReader
from bm25_service.index.layout import Layout
from bm25_service.jit import Array
from bm25_service.search.matching.filters import passing
from bm25_service.search.matching.operators import apply_operator, apply_phrases
from bm25_service.search.matching.phrases import NO_PHRASES, Phrases
from bm25_service.search.matching.terms import as_lines, each_alone, holding_at_least, term_statistics
from bm25_service.search.query.clauses import ParsedText, parse_texts
from bm25_service.search.query.options import Query
from bm25_service.search.scoring.formulas import IDFS, UNIFORM, Saturation
from bm25_service.search.scoring.scorer import Scorer
from bm25_service.search.topk.collector import Goal, top_k


class Weighting(NamedTuple):
    """The terms of one query in its order, or of several queries end to end. The arrays follow them."""

    terms: list[str]
    weights: list[float]
    frequencies: Array
    idfs: Array
    scorer: Scorer
    dropped: list[Sequence[str]]  # for each query, its stop words

    @property
    def ceilings(self) -> list[float]:
        """For each query, what `normalized_score` divides by."""
        limit, coefficients = self.scorer.saturation.limit, self.scorer.coefficients.tolist()
        return [
            sum([each * limit for each in coefficients[start:end] if each > 0], 0.0)
            for start, end in pairwise(self.scorer.starts.tolist())
        ]


class Eligible(NamedTuple):
    """The documents that compete."""

    allowed: Array
    phrases: Phrases = NO_PHRASES
    unmatched_too: bool = False


class Pipeline:
    def __init__(
        self, index: IndexReader, layout: Layout, query: Query, config: Config, budget: Budget
    ) -> None:
        self.index = index
        self.layout = layout
        self.query = query
        self.config = config
        self.budget = budget
        self.segments = index.segment_readers(query.case_sensitive)
        self.fields = query.searched_fields(layout)
        self.passing = passing(index, query.filter, budget)
        self._counted = self.passing if query.statistics == "filter" else index.live
        self.statistics = (
            index.statistics if self._counted is index.live else index.statistics_of(self.passing)
        )
        self._field_numbers = np.array([field.number for field in self.fields])

    def terms_of(self, texts: Sequence[str]) -> list[ParsedText]:
        return parse_texts(texts, self.query, self.layout.analyzer, self.config.limits)

    def weigh(self, *queries: ParsedText) -> Weighting:
        terms, weights, starts = list[str](), list[float](), [0]
        for each in queries:
            terms += each.weights
            weights += each.weights.values()
            starts.append(len(terms))
        query, fields = self.query, self._field_numbers
        variant = UNIFORM if query.formula == "tf" else IDFS.index(query.idf)
        words, frequencies, idfs = term_statistics(
            self.segments,
            as_lines(terms),
            len(terms),
            fields,
            self._counted,
            self.statistics.documents,
            variant,
        )
        saturation, settings = self._shape(query.k1, query.b)
        scorer = Scorer(saturation, np.array(starts), words, idfs * np.array(weights), fields, settings)
        return Weighting(terms, weights, frequencies, idfs, scorer, [each.dropped for each in queries])

    def reshaped(self, weighting: Weighting, k1: float, b: float) -> Weighting:
        """The same terms under another k1 and b, on which no look-up depends."""
        saturation, settings = self._shape(k1, b)
        return weighting._replace(
            scorer=weighting.scorer._replace(saturation=saturation, field_settings=settings)
        )

    def _shape(self, k1: float, b: float) -> tuple[Saturation, Array]:
        query, averages = self.query, self.statistics.averages
        saturation = Saturation.of(query.formula, k1, query.delta or 0)
        settings = [
            (weight, query.field_b.get(name, b) * saturation.saturates, averages[number])
            for name, number, weight in self.fields
        ]
        return saturation, np.array(settings, float)

    def matching(self, terms: ParsedText) -> Eligible:
        """What passes the filter, the operator over these terms, and the phrases."""
        return self.with_phrases(
            apply_operator(self.passing, self.query, self.segments, terms, self._field_numbers)
        )

    def with_phrases(self, allowed: Array) -> Eligible:
        return Eligible(
            *apply_phrases(
                allowed, self.query, self.segments, self.layout.analyzer, self._field_numbers, self.budget
            )
        )

    def chosen(self, slots: Array) -> Eligible:
        """These documents, matching or not, if they pass the filter."""
        return Eligible(self.passing & self.index.bitmap_of(slots), unmatched_too=True)

    def passes(self, slots: Array) -> Array:
        """For each slot, whether it is a document's and passes the filter."""
        passed: Array = slots != ABSENT
        passed[passed] = self.passing[slots[passed] >> 6] >> (slots[passed] & 63) & 1
        return passed

    def best(self, scorer: Scorer, eligible: Eligible, size: int, min_score: float = -math.inf) -> Array:
        """The best `size` of heap.HIT for each query, best first."""
        return self._search(scorer, eligible, size, min_score, count_all=False)[0]

    def count(self, scorer: Scorer, eligible: Eligible, min_score: float) -> int:
        if min_score > -math.inf or len(eligible.phrases.wanted):  # it takes a look at each document
            return self._search(scorer, eligible, 0, min_score, count_all=True)[1]
        if eligible.unmatched_too:
            return bitmaps.size(eligible.allowed)
        holders = holding_at_least(
            self.segments, each_alone(scorer.words), scorer.fields, 1, len(eligible.allowed)
        )
        return bitmaps.size(eligible.allowed & holders)

    def min_score(self, weighting: Weighting) -> float:
        """The very float at which the normalized score, as shown, reaches the query's cut-off."""
        if not (cut_off := self.query.min_normalized_score):
            return -math.inf
        if not (ceiling := weighting.ceilings[0]):
            return math.inf
        low, high = 0.0, ceiling
        while low < (middle := (low + high) / 2) < high:
            low, high = (low, middle) if normalized(middle, ceiling) >= cut_off else (middle, high)
        return high

    def _search(
        self, scorer: Scorer, eligible: Eligible, size: int, min_score: float, count_all: bool
    ) -> tuple[Array, int]:
        room, window = (
            max(1, min(size, self.statistics.documents)),
            64 * self.config.performance.window_blocks,
        )
        goal = Goal(room, min_score, count_all, eligible.unmatched_too, window, self.budget.deadline)
        hits, scored = top_k(self.segments, scorer, eligible.allowed, eligible.phrases, goal)
        self.budget.check_time()  # if the kernel gave up, this raises
        return hits if size else hits[:0], scored


def normalized(score: float, ceiling: float) -> float:
    return min(score / ceiling, 1.0) if score > 0 else 0.0
