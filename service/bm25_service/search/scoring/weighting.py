"""From a query's terms to its Scorer: look the terms up, count their df, and apply the options."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.budget import Budget, keep_off_event_loop
from bm25_service.index.index_reader import IndexReader
from bm25_service.index.segment_reader import SegmentReader, document_frequencies
from bm25_service.index.term_lists import TermFinder, TermLists, Wanted, find_lists
from bm25_service.index.vocabulary import Vocabulary
from bm25_service.jit import Array, kernel
from bm25_service.jit.deadline import Deadline
from bm25_service.search.matching.member_lists import MemberLists
from bm25_service.search.query.options import BASELINES, Query, SearchedField
from bm25_service.search.query.synonyms import phrase_members
from bm25_service.search.scoring.formulas import IDF_VARIANTS, UNIFORM, Saturation, idf, normalized
from bm25_service.search.scoring.scorer import Scorer

# The collector reads the clock between windows, and a window's time grows with the lists. With this many,
# even one in which every document is a candidate takes only some milliseconds.
_LISTS_ON_EVENT_LOOP = 128

NO_MIN_SCORE = -math.inf  # not 0, since the classic IDF can make a hit's score negative


class Weighting(NamedTuple):
    """The terms of one query in its order, or of several queries end to end. The rest follows that order."""

    terms: list[str]
    weights: list[float]
    dfs: Array
    idfs: Array
    scorer: Scorer
    ceiling_factors: Array | None = None  # where a term is a repair, it undoes the discount

    @property
    def ceilings(self) -> list[float]:
        """For each query the most that it could score, which is what `normalized_score` divides by."""
        limit = self.scorer.saturation.limit
        undiscounted = self.scorer.coefficients
        if self.ceiling_factors is not None:
            undiscounted = undiscounted * self.ceiling_factors
        coefficients = undiscounted.tolist()
        return [
            sum([coefficient * limit for coefficient in coefficients[start:end] if coefficient > 0], 0.0)
            for start, end in pairwise(self.scorer.query_starts.tolist())
        ]

    def min_score(self, min_normalized_score: float) -> float:
        """The least score whose normalized score, as shown, reaches a cut-off. For a single query.

        Multiplying the cut-off by the ceiling could round either way, so bisection finds the very float.
        """
        if not min_normalized_score:
            return NO_MIN_SCORE
        (ceiling,) = self.ceilings
        if not ceiling:
            return math.inf
        too_low, enough = 0.0, ceiling
        while too_low < (middle := (too_low + enough) / 2) < enough:
            if normalized(middle, ceiling) >= min_normalized_score:
                enough = middle
            else:
                too_low = middle
        return enough


class Weigher:
    """Weighs terms under one query's options, by the statistics of the `counted` documents."""

    def __init__(
        self,
        index: IndexReader,
        finder: TermFinder,
        query: Query,
        fields: Sequence[SearchedField],
        counted: Bitmap,
        budget: Budget,
    ) -> None:
        self.statistics = index.statistics_of(counted)
        self.field_numbers = np.array([field.number for field in fields])
        self.segments = index.segment_readers  # with the lists that have been made for synonyms
        self._index = index
        self._finder = finder
        self._query = query
        self._fields = fields
        self._counted = counted
        self._budget = budget

    def weigh(self, *queries: dict[str, float]) -> Weighting:
        """Each query is given as the weights of its terms."""
        terms: list[str] = []
        weights: list[float] = []
        query_starts = [0]
        for term_weights in queries:
            terms += term_weights
            weights += term_weights.values()
            query_starts.append(len(terms))
        strings = sum(term.count("\t") + 1 for term in terms) if self._query.synonyms else len(terms)
        if strings * len(self._fields) > _LISTS_ON_EVENT_LOOP:
            keep_off_event_loop()
        if self._query.synonyms and (members := phrase_members(terms)):
            self.segments = self._member_lists.segments_with(members)
        variant = UNIFORM if self._query.formula == "tf" else IDF_VARIANTS[self._query.idf]
        list_ids, list_starts, dfs, idfs = _term_statistics(
            self.segments,
            self._finder.vocabularies,
            self._finder.wanted(terms),
            self.field_numbers,
            self._counted,
            self.statistics.documents,
            variant,
            self._budget.deadline,
        )
        self._budget.check_time()
        scorer = Scorer(
            self._saturation(self._query.k1),
            np.array(query_starts),
            TermLists(list_ids, list_starts),
            idfs * np.array(weights),
            self.field_numbers,
            self._field_settings(self._query.b),
        )
        return Weighting(terms, weights, dfs, idfs, scorer)

    def with_k1_and_b(self, weighting: Weighting, k1: float, b: float) -> Weighting:
        """Cheaper than weighing again, since no look-up depends on these two."""
        scorer = weighting.scorer._replace(
            saturation=self._saturation(k1), field_settings=self._field_settings(b)
        )
        return weighting._replace(scorer=scorer)

    @cached_property
    def _member_lists(self) -> MemberLists:
        return MemberLists(self._index, self._finder, self.field_numbers, self._counted, self._budget)

    def _saturation(self, k1: float) -> Saturation:
        return Saturation.of(self._query.formula, k1, self._query.delta or 0)

    def _field_settings(self, b: float) -> Array:
        normalizes_length = self._query.formula not in BASELINES
        averages = self.statistics.average_lengths
        settings = [
            (weight, self._query.field_b.get(name, b) if normalizes_length else 0, averages[number])
            for name, number, weight in self._fields
        ]
        return np.array(settings, float)


@kernel
def _term_statistics(
    segments: Sequence[SegmentReader],
    vocabularies: Sequence[Vocabulary],
    wanted: Wanted,
    fields: Array,
    counted: Bitmap,
    documents: int,
    variant: int,
    deadline: Deadline,
) -> tuple[Array, Array, Array, Array]:
    """Each term's lists, df and idf. It is one kernel, since every call from Python has a fixed cost."""
    list_ids, list_starts = find_lists(vocabularies, wanted)
    lists = TermLists(list_ids, list_starts)
    dfs = document_frequencies(segments, lists, fields, counted, deadline)
    idfs = np.empty(wanted.size)
    for term in range(wanted.size):
        idfs[term] = idf(variant, documents, dfs[term])
    return list_ids, list_starts, dfs, idfs
