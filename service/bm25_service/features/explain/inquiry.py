"""For each document: its rank or the rules that removed it, and then the words that it lacks and why."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import msgspec
from msgspec import UNSET, Struct

from bm25_service.arrays.string_table import ABSENT
from bm25_service.documents import Json
from bm25_service.features.explain.probe import Probe
from bm25_service.features.explain.reasons import Reason, counted, listed, ordinal
from bm25_service.features.explain.words import Words
from bm25_service.search.results.hits import ENTRY_BYTES, DescribedHit
from bm25_service.search.scoring.hits import Hits
from bm25_service.search.searcher import Searcher, milliseconds_since


class Explained(Struct):
    id: str
    reasons: list[Reason]
    rank: int | None = None
    missing_words: Sequence[str] = ()
    hit: Json | None = None


def explain(searcher: Searcher, request: Mapping[str, Any], ids: Sequence[str]) -> Json:
    started = time.perf_counter()
    doc_ids = searcher.index.doc_ids_of(ids)
    probe = Probe(searcher, request, searcher.index.bitmap_of(doc_ids))
    inquiry = _Inquiry(probe, searcher.config.limits.max_results)
    documents = [inquiry.explain(id, doc_id) for id, doc_id in zip(ids, doc_ids.tolist(), strict=True)]
    shared = {key: value for key, value in probe.answer.items() if key != "hits"}
    return {"documents": documents, **shared, "took_ms": milliseconds_since(started)}


class _Inquiry:
    """Each probe runs at most once for all the documents, and only if one of them gives cause."""

    def __init__(self, probe: Probe, depth: int) -> None:
        self._asked = probe
        self._pipeline = probe.pipeline
        self._query = probe.pipeline.query
        self._depth = depth
        self._words = Words(probe)

    def explain(self, id: str, doc_id: int) -> Explained:
        self._pipeline.budget.check_time()
        if id not in self._asked.hits:
            return Explained(id, [self._absence(id, doc_id)])

        rank = self._ranks.get(doc_id)
        missing = self._words.missing(id)
        verdict = [self._ranked(rank)] if rank else list(self._removals(id)) or [self._crowded_out(id)]
        reasons = [*verdict, *self._words.hints(id)]
        size = sum(map(len, missing)) + sum(ENTRY_BYTES + len(reason.detail) for reason in reasons)
        self._pipeline.budget.spend_bytes(size)
        return Explained(id, reasons, rank, missing, _without_rank(self._asked.hits[id]))

    def _absence(self, id: str, doc_id: int) -> Reason:
        """A filter may be what keeps tenants apart, so nothing more is told of a document that fails it."""
        if doc_id == ABSENT or self._query.statistics == "filter":
            return Reason("no_such_id", f"There is no document with the id {listed([id])}.")
        return Reason("filter", "The filter removes it: its metadata does not pass.")

    def _ranked(self, rank: int) -> Reason:
        if rank <= self._query.top_k:
            return Reason("ranked", f"It is found, and ranks {ordinal(rank)}.")
        page = counted(self._query.top_k, "hit")
        return Reason("past_top_k", f"It matches, but ranks {ordinal(rank)}, and the query asks for {page}.")

    def _removals(self, id: str) -> Iterator[Reason]:
        query, hit = self._query, self._scored.hits[id]
        if not hit.contributions:
            yield Reason("no_terms", self._no_terms())
        elif id not in self._unrestricted.matching:
            yield Reason("operator", self._operator())

        if id not in self._asked.matching:
            if lacked := [text for text, passing in self._by_phrase.items() if id not in passing]:
                yield Reason("phrase", f"A phrase removes it: no searched field has {listed(lacked)}.")
            if found := [text for text, passing in self._by_exclusion.items() if id not in passing]:
                yield Reason("exclude", f"An exclusion removes it: it holds {listed(found)}.")

        if hit.contributions and hit.score < self._asked.plan.min_score:
            scores = f"{hit.normalized_score:.4f}, under {query.min_normalized_score:g}"
            yield Reason("cut_off", f"The cut-off removes it: its normalized score is {scores}.")

    def _no_terms(self) -> str:
        if not self._asked.answer["terms"]:
            return "The query has no word to search for."
        return "It is no hit: no searched field holds a term of the query."

    def _operator(self) -> str:
        query = self._query
        if query.operator == "or":
            return f"`minimum_match` removes it: a hit needs {query.minimum_match:,} of the query's words."
        where = "within one field" if query.operator == "and" else "in some searched field"
        return f"The operator `{query.operator}` removes it: a hit needs every word of the query {where}."

    def _crowded_out(self, id: str) -> Reason:
        """It passes every rule and is still not in the ranking, so better hits have taken its place."""
        ranking, query = self._ranking, self._query
        is_within_reach = len(ranking) < self._depth or self._asked.hits[id].score > ranking["score"][-1]
        if query.group_by and is_within_reach:
            better = counted(query.group_size or 1, "better hit")
            return Reason(
                "group", f"Grouping removes it: its {listed([query.group_by])} already has {better}."
            )
        return Reason(
            "past_limit", f"It matches, but is not among the {self._depth:,} hits that a query can reach."
        )

    @cached_property
    def _ranking(self) -> Hits:
        return self._pipeline.top(self._asked.plan, self._depth)

    @cached_property
    def _ranks(self) -> dict[int, int]:
        return {doc_id: rank for rank, doc_id in enumerate(self._ranking["doc_id"].tolist(), start=1)}

    @cached_property
    def _scored(self) -> Probe:
        return self._asked.changed(include=["contributions"])

    @cached_property
    def _unrestricted(self) -> Probe:
        return self._asked.changed(feedback=None, phrases=[], exclude=[])

    @cached_property
    def _by_phrase(self) -> dict[str, set[str]]:
        return {text: self._asked.restricted(phrases=[text], exclude=[]) for text in self._query.phrases}

    @cached_property
    def _by_exclusion(self) -> dict[str, set[str]]:
        return {text: self._asked.restricted(phrases=[], exclude=[text]) for text in self._query.exclude}


def _without_rank(hit: DescribedHit) -> Json:
    """A probe ranks only the named documents, so the rank that it gives says nothing."""
    values = msgspec.structs.asdict(hit).items()
    return {key: value for key, value in values if key != "rank" and value is not UNSET}
