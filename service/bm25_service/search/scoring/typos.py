"""Replace the words of a query that no document holds by the nearest ones that some do.

Known words are left alone: matching every word fuzzily costs clean queries more than it gains on others.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice
from typing import NamedTuple, TypeVar

import numpy as np
import regex

from bm25_service.analysis.characters import CJK_SET, UNSPACED_SET
from bm25_service.analysis.stemming import first_stem, stems_of, united
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_table import ABSENT
from bm25_service.budget import Budget, keep_off_event_loop
from bm25_service.index.index_reader import IndexReader
from bm25_service.index.near_words import COMPLETIONS, near_words
from bm25_service.index.segment_reader import document_frequencies
from bm25_service.index.term_lists import TermFinder, TermLists
from bm25_service.jit import byte_array
from bm25_service.search.query.clauses import Clause, ParsedText, Repair
from bm25_service.search.query.nesting import Nesting
from bm25_service.search.query.options import Query
from bm25_service.search.query.stopwords import unstemmed_stopwords
from bm25_service.search.query.synonyms import Group, claimed_by
from bm25_service.search.scoring.weighting import Weigher

DISCOUNT = 0.7  # a repair is a guess, so it counts for less than a word that was typed rightly
MOST_TERMS = 3  # for one word
TWO_EDITS_FROM = 8  # letters

# A shorter word is near too many others to guess from. No language has words near the upper bound.
SHORTEST, LONGEST = 4, 100
_LETTERS = regex.compile(rf"(?V1)[\p{{L}}\p{{M}}--{CJK_SET}--{UNSPACED_SET}]+")

# A beginning can have any number of completions. They are read this many at a time, which takes about a
# millisecond, and a search with more leaves the event loop.
_ENTRIES_AT_ONCE = 256

_Item = TypeVar("_Item")


class _Guess(NamedTuple):
    term: str
    share: float  # of the word's weight


class Repairer:
    """Repairs words from those that the `passing` documents hold in the fields that the weigher searches."""

    def __init__(
        self,
        index: IndexReader,
        finder: TermFinder,
        weigher: Weigher,
        passing: Bitmap,
        query: Query,
        budget: Budget,
    ) -> None:
        self._index = index
        self._analyzer = finder.analyzer
        self._weigher = weigher
        self._passing = passing
        self._budget = budget
        self._stopwords = unstemmed_stopwords(query.stopwords or (), finder.analyzer)
        self._guesses: dict[str, list[_Guess] | None] = {}  # the texts of one request often share a word

    def repair(self, text: ParsedText, absent: set[str], most_words: int) -> ParsedText:
        """`absent` are those of the text's terms that have no document."""
        repairs = {}
        for term, word, typed in islice(self._unknown_words(text.text, absent), most_words):
            if word not in self._guesses:
                self._guesses[word] = self._guess(word)
            if (guesses := self._guesses[word]) is not None:
                repairs[term] = typed, guesses
        repaired = _replaced(text, repairs) if repairs else text
        return repaired if repaired.weights else text  # stop words are dropped only if something is left

    def _unknown_words(self, text: str, absent: set[str]) -> Iterator[tuple[str, str, str]]:
        """For each term that may be repaired: the term, its first word folded, and that word as typed."""
        by_stem = {
            stem: term
            for term in absent
            if not isinstance(term, Group) and _LETTERS.fullmatch(first_stem(term))
            for stem in stems_of(term)
        }
        if not by_stem:
            return
        lines, spans, _ = self._analyzer.located_forms([text])
        stems = list(map(first_stem, self._analyzer.terms_of(lines, case_sensitive=False)))
        words = self._analyzer.unstemmed(lines).split("\n")
        suspects: Sequence[int] = range(len(stems))
        if "\t" in lines:
            suspects = _suspects(Nesting(text, lines.split("\n")[:-1], spans.tolist()), words, stems, absent)
        seen = set()
        for token in suspects:
            term, word = by_stem.get(stems[token]), words[token]
            if term and term not in seen and _is_repairable(word) and word not in self._stopwords:
                seen.add(term)
                start, end = spans[token].tolist()
                yield term, word, text[start:end]

    def _guess(self, word: str) -> list[_Guess] | None:
        """None if no word is near. The list is empty if the nearest are all stop words."""
        line = byte_array(f"{word}\n".encode())
        for edits in (1, 2, COMPLETIONS) if len(word) >= TWO_EDITS_FROM else (1, COMPLETIONS):
            found = near_words(self._index.vocabularies, line, edits, self._budget.deadline)
            self._budget.check_time()
            entries = ((number, entry) for number, first, end in set(found) for entry in range(first, end))
            terms, stopwords = self._terms_of(entries)
            if terms:
                best = [(term, df) for term, df in self._most_frequent(terms) if term not in stopwords]
                total = sum(df for _, df in best)
                return [_Guess(term, df / total) for term, df in best]
        return None

    def _terms_of(self, entries: Iterable[tuple[int, int]]) -> tuple[set[str], set[str]]:
        """The terms of the words that a passing document holds, and those among them that are stop words."""
        terms: set[str] = set()
        stopwords: set[str] = set()
        for some in _in_pieces(entries):
            if lines := self._held(some):
                their_terms = self._analyzer.terms_of(lines, case_sensitive=False)
                words = self._analyzer.unstemmed(lines).split("\n")
                terms.update(their_terms)
                stopwords.update(compress(their_terms, map(self._stopwords.__contains__, words)))
        if not self._analyzer.has_two_stems:
            return terms, stopwords
        unions = united(sorted(terms))  # sorted, so that segments leave no trace
        return set(unions.values()), {unions[term] for term in stopwords}

    def _held(self, entries: Sequence[tuple[int, int]]) -> str:
        """As lines, a spelling of each entry that a passing document holds in a searched field."""
        ids = np.full((len(entries), len(self._index.segments)), ABSENT)
        spellings = []
        for row, (number, entry) in enumerate(entries):
            vocabulary = self._index.segments[number].segment.text.vocabulary
            ids[row, number] = id = vocabulary.words.ids[entry]
            if self._analyzer.language:  # the stemmer needs the accents, which only the form has
                spellings.append(vocabulary.forms.line(id))
            else:
                spellings.append(vocabulary.words.strings.table.line(entry))
        lists, segments = TermLists(ids, np.arange(len(ids) + 1)), self._index.segment_readers
        holders = [  # a field at a time, since counting a union is slower
            document_frequencies(segments, lists, field, self._passing, self._budget.deadline).tolist()
            for field in self._weigher.field_numbers[:, None]
        ]
        self._budget.check_time()
        return b"".join(compress(spellings, map(any, zip(*holders, strict=True)))).decode()

    def _most_frequent(self, terms: set[str]) -> list[tuple[str, int]]:
        if len(terms) == 1:
            return [(term, 1) for term in terms]  # it gets the whole weight, whatever its df
        best: list[tuple[str, int]] = []
        for some in _in_pieces(terms):
            best += zip(some, self._weigher.weigh(dict.fromkeys(some, 1.0)).dfs.tolist(), strict=True)
            best = sorted(best, key=lambda each: (-each[1], each[0]))[:MOST_TERMS]
        return best


def _is_repairable(word: str) -> bool:
    return SHORTEST <= len(word) <= LONGEST and _LETTERS.fullmatch(word) is not None


def _suspects(nesting: Nesting, words: Sequence[str], stems: Sequence[str], absent: set[str]) -> list[int]:
    """The tokens that are not covered by known ones, or by pieces with a digit.

    `re-sign` is no typo for `resin` if its parts are known, nor `JavaScript` for `lava` if its whole is. Nor
    is the hash `3facb9` one for `face`.
    """
    absent_stems = {stem for term in absent for stem in stems_of(term)}
    known = [token for token, stem in enumerate(stems) if stem not in absent_stems]
    with_digits = [piece for piece in nesting.pieces if any(map(str.isnumeric, words[piece]))]
    covered = {position for token in known + with_digits for position in nesting.positions(token)}
    return [token for token in range(len(stems)) if not covered.issuperset(nesting.positions(token))]


def _in_pieces(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while some := list(islice(remaining, _ENTRIES_AT_ONCE)):
        if len(some) == _ENTRIES_AT_ONCE:
            keep_off_event_loop()
        yield some


def _replaced(text: ParsedText, repairs: dict[str, tuple[str, list[_Guess]]]) -> ParsedText:
    """Put the guesses in the place of their words. One that is a term already adds to that term's weight."""
    by_stem = {stem: term for term in text.weights if term not in repairs for stem in claimed_by(term)}
    weights: dict[str, float] = {}
    full_weights: dict[str, float] = {}
    sources: dict[str, str] = {}
    unions = {}
    for term, weight in text.weights.items():
        if term not in repairs:
            weights[term] = weights.get(term, 0.0) + weight
            full_weights[term] = full_weights.get(term, 0.0) + weight
            continue
        typed, guesses = repairs[term]
        replacements = []
        for guess, share in guesses:
            new = next((by_stem[stem] for stem in stems_of(guess) if stem in by_stem), guess)
            by_stem |= dict.fromkeys(stems_of(new), new)
            weights[new] = weights.get(new, 0.0) + weight * DISCOUNT * share
            full_weights[new] = full_weights.get(new, 0.0) + weight * share
            sources.setdefault(new, typed)
            replacements.append(new)
        unions[term] = "\t".join(replacements)
    return text._replace(
        weights=weights,
        dropped=list(
            dict.fromkeys([*text.dropped, *(typed for typed, kept in repairs.values() if not kept)])
        ),
        words=_with_unions(text.all_clauses, unions),
        repairs={
            term: Repair(typed, full_weights[term] / weights[term] if weights[term] else 1.0)
            for term, typed in sources.items()
        },
    )


def _with_unions(clauses: Sequence[Clause], unions: dict[str, str]) -> list[Clause]:
    """Any of a word's guesses satisfies its clause. A word that was dropped is no longer asked for."""
    replaced = []
    for clause in clauses:
        alternatives = (tuple(filter(None, (unions.get(term, term) for term in each))) for each in clause)
        replaced.append(tuple(filter(None, alternatives)))
    return list(filter(None, replaced))
