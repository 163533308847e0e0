"""One query, run on just the documents that were asked about, and with some of its options changed."""

from collections.abc import Mapping
from functools import cached_property
from itertools import starmap
from typing import Any, NamedTuple

from bm25_service.analysis.stemming import first_stem
from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.documents import Json
from bm25_service.search.pipeline import Eligible
from bm25_service.search.results.answers import describe
from bm25_service.search.results.hits import Contribution, DescribedHit
from bm25_service.search.scoring.hits import Hits
from bm25_service.search.scoring.weighting import NO_MIN_SCORE
from bm25_service.search.searcher import Searcher


class Word(NamedTuple):
    typed: str
    place: range  # its characters in the query; empty for a repair or a synonym of several words


class Probe:
    """It knows no rule of matching itself, but asks the pipeline. So it cannot disagree with `query`."""

    def __init__(self, searcher: Searcher, request: Mapping[str, Any], named: Bitmap) -> None:
        self.pipeline = searcher.pipeline(request)
        self.plan = self.pipeline.plan(self.pipeline.query.query)
        self._searcher = searcher
        self._request = {**request, "recency": self.pipeline.query.recency}  # all probes share its `now`
        self._named = named & self.pipeline.passing

    def changed(self, **options: Any) -> "Probe":
        return Probe(self._searcher, {**self._request, "context": None, **options}, self._named)

    @cached_property
    def answer(self) -> Json:
        """As `query` gives it, with every named document that passes the filter as a hit."""
        hits = self._rank(Eligible(self._named))
        (answer,) = describe(self.pipeline, self.plan, hits, self._searcher.read_rows)
        return answer

    @cached_property
    def hits(self) -> dict[str, DescribedHit]:
        return {hit.id: hit for hit in self.answer["hits"]}

    @cached_property
    def matching(self) -> set[str]:
        """The ids that the operator, the phrases and the exclusions let through."""
        return self._ids(self.plan.matching)

    def restricted(self, **options: Any) -> set[str]:
        """The ids that other `phrases` and `exclude` would let through. They have passed the filter."""
        pipeline = self._searcher.pipeline({**self._request, **options, "filter": None})
        return self._ids(pipeline.restrict(self._named))

    @cached_property
    def words(self) -> dict[str, Word]:
        """For each term, the word of the query that it stands for. A term itself may be a mere stem."""
        text, case_sensitive = self.pipeline.query.query, self.pipeline.query.case_sensitive
        terms, spans, _ = self.pipeline.layout.analyzer.tokens([text], case_sensitive)
        places = dict(zip(map(first_stem, terms), starmap(range, spans.tolist()), strict=True))
        words = {}
        for term in self.answer["terms"]:
            place = places.get(term.term, range(0))
            words[term.term] = Word(text[place.start : place.stop] or term.source or term.term, place)
        return words

    def held(self, id: str) -> dict[str, Contribution]:
        """The words of the query that a document holds."""
        return {self.words[each.term].typed: each for each in self.hits[id].contributions or ()}

    def _ids(self, eligible: Eligible) -> set[str]:
        return set(self.pipeline.index.ids_of(self._rank(eligible)["doc_id"]))

    def _rank(self, eligible: Eligible) -> Hits:
        eligible = eligible._replace(allowed=eligible.allowed & self._named, unmatched_too=True)
        plan = self.plan._replace(eligible=eligible, min_score=NO_MIN_SCORE, group_by=None)
        return self.pipeline.top(plan, bitmaps.size(self._named))
