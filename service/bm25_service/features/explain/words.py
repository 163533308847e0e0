"""The words of a query that a document lacks, and where it has one after all, out of the query's sight."""

from collections.abc import Iterator
from functools import cached_property

import msgspec

from bm25_service.features.explain.probe import Probe, Word
from bm25_service.features.explain.reasons import Reason, listed

# Analysing is not interrupted, so only the start of a long metadata value is looked through for a word.
_CHARACTERS_READ = 100_000


class Words:
    def __init__(self, asked: Probe) -> None:
        # The caller did not ask for the terms that feedback adds, so a document does not lack them.
        self._typed = asked.changed(include=["contributions", "metadata"], feedback=None)
        self._pipeline = self._typed.pipeline

    def missing(self, id: str) -> list[str]:
        """A compound is held by its whole or by its parts, so it is the parts that can be missing."""
        held = self._typed.held(id)
        words = self._typed.words.values()
        covered = {position for word in words if word.typed in held for position in word.place}
        lacked = (word for word in self._parts if word.typed not in held and covered.isdisjoint(word.place))
        return list(dict.fromkeys(word.typed for word in lacked))

    def hints(self, id: str) -> Iterator[Reason]:
        missing = self.missing(id)
        if not missing:
            return
        yield Reason("missing_words", f"It lacks {listed(missing)}.")
        for field, words in self._in_unsearched_fields(id).items():
            place = f"the field {listed([field])}, which is not searched"
            yield Reason("unsearched_field", f"It holds {listed(words)} only in {place}.")
        if keys := self._metadata_holding(id, missing):
            yield Reason(
                "metadata", f"It has such a word under {listed(keys)}, but metadata is not searched."
            )
        if words := self._in_another_case(id, missing):
            yield Reason(
                "case", f"It holds {listed(words)} only in another case, and the query matches case."
            )
        if words := self._stop_words_held(id):
            yield Reason("stop_word", f"It holds {listed(words)}, which the query's stop words drop.")

    def _in_unsearched_fields(self, id: str) -> dict[str, list[str]]:
        """By field, the words that the document holds in no searched field."""
        searched = {field.name for field in self._pipeline.fields}
        if len(searched) == len(self._pipeline.layout.all_fields):
            return {}
        by_field: dict[str, list[str]] = {}
        for word, contribution in self._all_fields.held(id).items():
            fields = [name for name, tf in (contribution.tf_by_field or {}).items() if tf]
            if searched.isdisjoint(fields):
                for field in fields:
                    by_field.setdefault(field, []).append(word)
        return by_field

    def _metadata_holding(self, id: str, words: list[str]) -> list[str]:
        """The keys whose values hold one of the words."""
        analyzer = self._pipeline.layout.analyzer
        wanted = set(analyzer.terms("\n".join(words)))
        keys = []
        for key, value in msgspec.json.decode(self._typed.hits[id].metadata or b"{}").items():
            self._pipeline.budget.check_time()
            text = "\n".join(_texts_in(value))[:_CHARACTERS_READ]
            if not wanted.isdisjoint(analyzer.terms(text)):
                keys.append(key)
        return keys

    def _in_another_case(self, id: str, words: list[str]) -> list[str]:
        held = self._any_case.held(id) if self._pipeline.query.case_sensitive else {}
        return [word for word in words if word in held]

    def _stop_words_held(self, id: str) -> list[str]:
        """Nearly every document holds some, so they are worth a word only where it holds nothing else."""
        if self._typed.held(id) or not self._typed.answer["dropped"]:
            return []
        return list(self._with_stop_words.held(id))

    @cached_property
    def _parts(self) -> list[Word]:
        """The query's words, less those that have a shorter one within them."""
        words = self._typed.words.values()
        taken: set[int] = set()
        parts = set()
        for word in sorted(words, key=lambda word: len(word.place)):
            if taken.isdisjoint(word.place):
                taken.update(word.place)
                parts.add(word)
        return [word for word in words if word in parts]

    @cached_property
    def _all_fields(self) -> Probe:
        return self._typed.changed(fields=list(self._pipeline.layout.all_fields), include=["contributions"])

    @cached_property
    def _any_case(self) -> Probe:
        return self._typed.changed(case_sensitive=False, typos=False, include=["contributions"])

    @cached_property
    def _with_stop_words(self) -> Probe:
        return self._typed.changed(stopwords=[], typos=False, include=["contributions"])


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)
    elif type(value) in (str, int):
        yield str(value)
