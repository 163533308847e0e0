"""The one road from a query's text to its hits. Every endpoint that ranks goes this way.

    text -> parse -> weigh -> repair -> match -> feedback -> ids -> cut-off -> Plan -> top or all hits

An option belongs in one of these stages, and then needs no change to any endpoint. One that rules documents
out goes in one of three places, by what it should bind:

    `passing`      everything, as the filter does: also `ids`, vector hits and `statistics: filter`
    `restrict`     keyword hits and hybrid's vector hits, as phrases do
    `plan_parsed`  keyword hits alone, as the operator does
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, pairwise
from operator import is_
from typing import NamedTuple

import numpy as np

from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.budget import Budget, keep_long_texts_off_event_loop, keep_off_event_loop
from bm25_service.config import Config
from bm25_service.documents import Json
from bm25_service.index.index_reader import IndexReader
from bm25_service.index.layout import Layout
from bm25_service.index.segment_reader import SegmentReader
from bm25_service.index.term_lists import TermFinder
from bm25_service.search.matching.filters import passing
from bm25_service.search.matching.operators import ClauseTable, apply_operator, satisfying_at_least
from bm25_service.search.matching.phrases import NO_PHRASES, Phrases, apply_phrases
from bm25_service.search.query.clauses import ParsedText, parse_texts
from bm25_service.search.query.options import Query
from bm25_service.search.scoring import feedback
from bm25_service.search.scoring.hits import HIT, Hits
from bm25_service.search.scoring.recency import Ages, one_tier
from bm25_service.search.scoring.typos import Repairer
from bm25_service.search.scoring.weighting import NO_MIN_SCORE, Weigher, Weighting
from bm25_service.search.topk.collector import Goal, collect
from bm25_service.search.topk.groups import Groups

# Texts that are ranked together share the fixed cost of each stage, and all their hits are in memory at once.
# At 100 texts of ten hits, that cost no longer shows.
_HITS_AT_ONCE = 1000

# Describing hits is not interrupted. So many take a few milliseconds.
_HITS_ON_EVENT_LOOP = 256

_NO_HITS = np.empty(0, HIT)
_NO_MARKS = np.empty(0, np.int64)


class Eligible(NamedTuple):
    """The documents that may be hits."""

    allowed: Bitmap
    phrases: Phrases = NO_PHRASES  # still to be checked for each document
    unmatched_too: bool = False  # whether one that holds none of the terms is a hit, with score 0


class Plan(NamedTuple):
    """All that is known before any document is scored, for one text or several at once."""

    texts: Sequence[ParsedText]
    weighting: Weighting
    matching: Eligible  # what passes the filter, the operator and the phrases
    eligible: Eligible  # what is ranked: the same, unless `ids` names the documents
    min_score: float
    ages: Ages | None = None  # if recency multiplies the scores
    group_by: str | None = None

    def plain(self) -> "Plan":
        """The same without recency and groups: the ranking by BM25 alone."""
        return self._replace(ages=None, group_by=None)

    def among(self, allowed: Bitmap) -> "Plan":
        return self._replace(eligible=self.eligible._replace(allowed=allowed))

    def narrowed(self, documents: Bitmap) -> "Plan":
        return self.among(self.eligible.allowed & documents)


class Pipeline:
    """One query's options, applied to one index."""

    def __init__(
        self,
        index: IndexReader,
        layout: Layout,
        query: Query,
        config: Config,
        budget: Budget,
        statistics_from: "Pipeline | None" = None,
    ) -> None:
        """`statistics_from` lends the IDFs and average lengths of another index."""
        self.index = index
        self.layout = layout
        self.query = query
        self.budget = budget
        self.finder = TermFinder(index.vocabularies, layout.analyzer, query.case_sensitive)
        self.fields = query.searched_fields(layout)
        self.passing = passing(index, query.filter, budget)
        counted = self.passing if query.statistics == "filter" else index.live
        self.weigher = Weigher(index, self.finder, query, self.fields, counted, budget)
        self.limits = config.limits
        self.ages = Ages(index.metadata, query.recency) if query.recency else None
        self._window_size = 64 * config.performance.window_blocks
        self._statistics_from = statistics_from

    @property
    def segments(self) -> Sequence[SegmentReader]:
        """With the lists that have been made for synonyms."""
        return self.weigher.segments

    def plan(self, text: str, ignored: Bitmap | None = None) -> Plan:
        """The `ignored` documents are neither hits nor read by feedback."""
        return self.plan_parsed(self.parse([text]), ignored)

    def plans(self, texts: Sequence[str]) -> Iterator[Plan]:
        """Plans for all the texts in their order, each for as many as can be ranked together."""
        size = max(1, _HITS_AT_ONCE // max(10, self.query.top_k)) if self.query.is_batchable else 1
        for first in range(0, len(texts), size):
            yield self.plan_parsed(self.parse(texts[first : first + size]))

    def parse(self, texts: Sequence[str]) -> list[ParsedText]:
        keep_long_texts_off_event_loop(texts)
        return parse_texts(texts, self.query, self.layout.analyzer, self.limits, self.budget)

    def plan_parsed(self, texts: Sequence[ParsedText], ignored: Bitmap | None = None) -> Plan:
        """Several texts come only if all options are batchable. Any other option can thus read `texts[0]`."""
        query = self.query
        weighting = self._weigh(texts)
        if query.typos and 0 in weighting.dfs.tolist():
            texts, weighting = self._repair(texts, weighting)

        allowed = self.passing if ignored is None else self.passing & ~ignored
        lists, fields = weighting.scorer.lists, self.weigher.field_numbers
        allowed = apply_operator(
            allowed, query, texts[0], lists, self.finder, self.segments, fields, self.budget
        )
        matching = eligible = self.restrict(allowed)

        if query.feedback and query.feedback["weight"]:
            weights = self._expand(texts[0].weights, weighting, matching, query.feedback)
            weighting = self._weigh([texts[0]._replace(weights=weights)])

        if query.ids is not None:
            named = self.index.bitmap_of(self.index.doc_ids_of(query.ids))
            eligible = Eligible(self.passing & named, unmatched_too=True)

        min_score = weighting.min_score(query.min_normalized_score)
        return Plan(texts, weighting, matching, eligible, min_score, self.ages, query.group_by)

    def restrict(self, allowed: Bitmap) -> Eligible:
        """Apply the options that bind both legs of a hybrid query: `phrases` and `exclude`."""
        fields = self.weigher.field_numbers
        return Eligible(*apply_phrases(allowed, self.query, self.finder, self.segments, fields, self.budget))

    def with_k1_and_b(self, plan: Plan, k1: float, b: float) -> Plan:
        weighting = self.weigher.with_k1_and_b(plan.weighting, k1, b)
        return plan._replace(
            weighting=weighting, min_score=weighting.min_score(self.query.min_normalized_score)
        )

    def terms_of(self, hits: Hits) -> list[str]:
        """The distinct terms that the hits hold in the searched fields."""
        fields = self.weigher.field_numbers.tolist()
        return self.index.terms_of(
            hits["doc_id"], self.layout.analyzer, self.query.case_sensitive, fields, self.limits
        )

    def top(self, plan: Plan, top_k: int) -> Hits:
        """The best hits of each of the plan's texts, best first."""
        if plan.group_by is not None:
            return self.top_of_groups(plan, top_k, self.new_groups(plan.group_by))
        return self._collect(plan.weighting, plan.eligible, top_k, plan.min_score, plan.ages)

    def new_groups(self, key: str) -> Groups:
        return Groups(self.index, key, self.query.group_size or 1)

    def top_of_groups(self, plan: Plan, top_k: int, groups: Groups) -> Hits:
        """The best hits of a plan for one text that the groups still have room for."""
        ungrouped = plan._replace(group_by=None)
        return groups.top(
            lambda allowed, depth: self.top(ungrouped.among(allowed), depth), plan.eligible.allowed, top_k
        )

    def all_hits(self, plan: Plan) -> Bitmap:
        """The hits of a plan for one text, before grouping."""
        allowed, phrases, unmatched_too = plan.eligible
        if plan.min_score > NO_MIN_SCORE or len(phrases.entries):  # it takes a look at each document
            marks = np.zeros_like(allowed)
            self._collect(plan.weighting, plan.eligible, 0, plan.min_score, plan.ages, marks)
            return marks
        if unmatched_too:
            return allowed
        scorer = plan.weighting.scorer
        terms = ClauseTable.of_terms(scorer.lists)
        return allowed & satisfying_at_least(
            self.segments, terms, scorer.fields, 1, len(allowed), self.budget
        )

    def _expand(
        self, weights: dict[str, float], weighting: Weighting, matching: Eligible, options: Json
    ) -> dict[str, float]:
        keep_off_event_loop()  # the best hits may be long documents
        hits = self._collect(weighting, matching, options["documents"], NO_MIN_SCORE)
        terms = feedback.candidate_terms(weights, self.terms_of(hits), self.query, self.layout.analyzer)
        strengths = feedback.strongest_terms(terms, options["terms"], hits, self.weigher)
        return feedback.expanded(weights, strengths, options["weight"])

    def _repair(
        self, texts: Sequence[ParsedText], weighting: Weighting
    ) -> tuple[Sequence[ParsedText], Weighting]:
        """With borrowed statistics, the repairs are the lender's too, and a word of either index is known."""
        dfs = weighting.dfs
        if self._statistics_from:
            dfs = dfs + self.weigher.weigh(*[text.weights for text in texts]).dfs
        is_absent = (dfs == 0).tolist()
        repairer = (self._statistics_from or self)._repairer
        repaired = []
        for text, (start, end) in zip(texts, pairwise(weighting.scorer.query_starts.tolist()), strict=True):
            absent = set(compress(text.weights, is_absent[start:end]))
            repaired.append(repairer.repair(text, absent, self.limits.max_typos) if absent else text)
        return (texts, weighting) if all(map(is_, repaired, texts)) else (repaired, self._weigh(repaired))

    @cached_property
    def _repairer(self) -> Repairer:
        return Repairer(self.index, self.finder, self.weigher, self.passing, self.query, self.budget)

    def _weigh(self, texts: Sequence[ParsedText]) -> Weighting:
        queries = [text.weights for text in texts]
        weighting = self.weigher.weigh(*queries)
        if self._statistics_from:
            borrowed = self._statistics_from.weigher.weigh(*queries)
            weighting = borrowed._replace(scorer=borrowed.scorer._replace(lists=weighting.scorer.lists))
        if not (self.query.typos and any(text.repairs for text in texts)):
            return weighting
        repairs = (text.repairs.get(term) for text in texts for term in text.weights)
        factors = [repair.ceiling_factor if repair else 1.0 for repair in repairs]
        return weighting._replace(ceiling_factors=np.array(factors))

    def _collect(
        self,
        weighting: Weighting,
        eligible: Eligible,
        top_k: int,
        min_score: float,
        ages: Ages | None = None,
        marks: Bitmap = _NO_MARKS,
    ) -> Hits:
        if eligible.allowed is not self.index.live and not np.count_nonzero(eligible.allowed):
            return _NO_HITS  # as is common after `and` or a phrase
        heap_size = max(1, min(top_k, self.weigher.statistics.documents))
        if heap_size > _HITS_ON_EVENT_LOOP:
            keep_off_event_loop()
        goal = Goal(
            heap_size, min_score, marks, eligible.unmatched_too, self._window_size, self.budget.deadline
        )
        tiers = ages.tiers(eligible.allowed) if ages else one_tier(eligible.allowed)
        hits, _ = collect(self.segments, weighting.scorer, *tiers, eligible.phrases, goal)
        self.budget.check_time()  # if the kernel gave up, this raises
        return hits if top_k else hits[:0]
