"""Where the query's terms and phrases are in a text, and the passage that shows most of them.

Texts are analysed a chunk at a time, and only the tokens that matter are kept. So a long document takes
memory for its matches alone, and other threads get their turns.
"""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from bm25_service.analysis.analyzer import Analyzer, Edge, edges_of
from bm25_service.analysis.stemming import first_stem, stems_of
from bm25_service.budget import Budget
from bm25_service.documents import Json
from bm25_service.search.query.synonyms import Group, name_of
from bm25_service.search.results.phrase_finders import BareEdge, ChainFinder, GraphFinder

PASSAGE_CHARACTERS = 500

_CHUNK_CHARACTERS = 1 << 15  # analysing this many takes a few milliseconds
_BETWEEN_WORDS = re.compile(r"[\s,;:!?()。、，]")
# A compound goes on over a comma before a digit, and a Persian pair over spaces before Arabic script.
_BETWEEN_COMPOUNDS = re.compile(r"[\n;:!?()。、，،؟]|,(?!\d)|\s(?![ \u0600-\u08ff\ufb50-\ufeff])")
_BYTES_PER_MATCH = 300  # of memory, which here is far more than the answer
_OCCURRENCES_PER_CLOCK = 4096


class Match(Struct, gc=False):
    term: str
    start: int
    end: int


class _Chunk(NamedTuple):
    text_number: int
    offset: int
    text: str


@dataclass
class _Found:
    """The tokens of one text that are a term of the query or a word of a phrase."""

    tokens: list[Match] = field(default_factory=list)
    edges: list[BareEdge] = field(default_factory=list)  # of those tokens; only phrases need them
    positions_read: int = 0


class _Occurrence(NamedTuple):
    """Where a term or a phrase stands in a text, in characters."""

    start: int
    end: int
    term: str  # empty for a phrase
    phrase: int  # its number, or -1 for a term


class _Terms(NamedTuple):
    """A query's terms, by the names that the caller sees."""

    shown: Mapping[str, str]  # by stem
    weights: Mapping[str, float]
    member_names: Sequence[str]  # for each synonym of several words, which is marked as one match
    member_finder: ChainFinder | GraphFinder | None
    renames: bool  # whether a token's own term may differ from the name


class Highlighter:
    def __init__(
        self, phrases: Sequence[Sequence[Edge]], analyzer: Analyzer, case_sensitive: bool, budget: Budget
    ) -> None:
        self._analyzer = analyzer
        self._case_sensitive = case_sensitive
        self._budget = budget
        distinct = list(dict.fromkeys(tuple(phrase) for phrase in phrases if phrase))
        self._phrase_stems = _stems_in(distinct)
        self._new_finder = GraphFinder if analyzer.has_wholes or analyzer.has_two_stems else ChainFinder
        self._finder = self._new_finder(distinct, budget)

    def highlight(self, texts: Sequence[str], weights: Mapping[str, float]) -> list[Json | None]:
        """For each text its matches and best passage, or None if it holds no phrase and none of the terms."""
        groups = [term for term in weights if isinstance(term, Group)]
        names = {term: name_of(term) for term in weights}
        shown = {stem: name for term, name in names.items() for stem in stems_of(term)}
        members = [(group.name, edges) for group in groups for edges in group.phrases.values()]
        member_phrases = [edges for _, edges in members]
        terms = _Terms(
            shown,
            {names[term]: weight for term, weight in weights.items()},
            [name for name, _ in members],
            self._new_finder(member_phrases, self._budget) if members else None,
            renames=self._analyzer.has_two_stems or bool(groups),
        )
        phrase_stems = self._phrase_stems | _stems_in(member_phrases)
        wanted = shown.keys() | phrase_stems
        found = [_Found() for _ in texts]
        gaps = _BETWEEN_COMPOUNDS if self._analyzer.has_wholes else _BETWEEN_WORDS
        for chunks in _chunk_groups(texts, gaps):
            self._budget.check_time()
            self._read(chunks, wanted, found, needs_edges=bool(phrase_stems))
        return [self._describe(text, in_text, terms) for text, in_text in zip(texts, found, strict=True)]

    def _read(self, chunks: list[_Chunk], wanted: set[str], found: list[_Found], needs_edges: bool) -> None:
        analyzer = self._analyzer
        lines, all_spans, counts = analyzer.located_forms([each.text for each in chunks])
        all_terms = analyzer.terms_of(lines, self._case_sensitive)
        all_forms = lines.split("\n") if needs_edges and analyzer.has_wholes else []
        if analyzer.has_two_stems:
            wanted = {term for term in set(all_terms) if not wanted.isdisjoint(stems_of(term))}
        first = 0
        for (text_number, offset, _), count in zip(chunks, counts.tolist(), strict=True):
            terms = all_terms[first : first + count]
            indexes = list(compress(range(count), map(wanted.__contains__, terms)))
            self._budget.spend_bytes(_BYTES_PER_MATCH * len(indexes))
            in_text = found[text_number]
            for index, (start, end) in zip(indexes, all_spans[first:][indexes].tolist(), strict=True):
                in_text.tokens.append(Match(terms[index], offset + start, offset + end))
            if needs_edges and count:
                self._add_edges(in_text, all_forms[first : first + count], terms, indexes)
            first += count

    def _add_edges(self, found: _Found, forms: list[str], terms: list[str], indexes: list[int]) -> None:
        """Give positions to some of a chunk's tokens. Only wholes need `forms` for that."""
        read = found.positions_read
        if self._analyzer.has_wholes:
            edges = edges_of(forms, terms)
            found.edges += [(read + edges[at].start, read + edges[at].end, terms[at]) for at in indexes]
            found.positions_read += edges[-1].end
        else:
            found.edges += [(read + at, read + at + 1, terms[at]) for at in indexes]
            found.positions_read += len(terms)

    def _describe(self, text: str, found: _Found, terms: _Terms) -> Json | None:
        shown, weights = terms.shown, terms.weights
        matches = found.tokens
        phrase_occurrences = []
        if found.edges:
            in_phrases = set()
            for number, indexes in self._finder.find(found.edges):
                self._budget.spend_bytes(_BYTES_PER_MATCH)
                in_phrases.update(indexes)
                start, end = matches[indexes[0]].start, matches[indexes[-1]].end
                phrase_occurrences.append(_Occurrence(start, end, "", number))
            scored = {term for term in {each.term for each in matches} if shown.keys() & stems_of(term)}
            matches = [
                each for index, each in enumerate(matches) if each.term in scored or index in in_phrases
            ]
        if terms.renames:
            matches = [Match(term, each.start, each.end) for each in matches for term in _names(each, shown)]
        if terms.member_finder:
            for number, indexes in terms.member_finder.find(found.edges):
                self._budget.spend_bytes(_BYTES_PER_MATCH)
                end = max(found.tokens[index].end for index in indexes)
                matches.append(Match(terms.member_names[number], found.tokens[indexes[0]].start, end))
            matches.sort(key=attrgetter("start"))
        if not matches:
            return None
        start, end = 0, len(text)
        if end > PASSAGE_CHARACTERS:
            term_occurrences = [_Occurrence(match.start, match.end, match.term, -1) for match in matches]
            start, end = _widened(
                text, *_best_stretch(term_occurrences + phrase_occurrences, weights, self._budget)
            )
        return {"matches": matches, "passage": {"start": start, "end": end, "text": text[start:end]}}


def _stems_in(phrases: Iterable[Sequence[Edge]]) -> set[str]:
    return {stem for phrase in phrases for edge in phrase for stem in stems_of(edge.term)}


def _names(token: Match, shown: Mapping[str, str]) -> Iterable[str]:
    """The query's terms that a token counts for. One that is only in a phrase goes by its own."""
    terms = dict.fromkeys(shown[stem] for stem in stems_of(token.term) if stem in shown)
    return terms or [first_stem(token.term)]


def _chunk_groups(texts: Sequence[str], gaps: re.Pattern[str]) -> Iterator[list[_Chunk]]:
    """Cut long texts between words, and group short ones, so that each group is about one chunk's size."""
    group: list[_Chunk] = []
    size = 0
    for number, text in enumerate(texts):
        start = 0
        while start < len(text):
            gap = gaps.search(text, start + _CHUNK_CHARACTERS)
            end = gap.start() if gap else len(text)
            group.append(_Chunk(number, start, text[start:end]))
            size += end - start
            start = end
            if size >= _CHUNK_CHARACTERS:
                yield group
                group = []
                size = 0
    if group:
        yield group


def _widened(text: str, first: int, last: int) -> tuple[int, int]:
    """A passage of full length around a stretch, less the words that its edges would cut."""
    margin = max(0, PASSAGE_CHARACTERS - (last - first))
    end = min(len(text), max(0, first - margin // 2) + margin + last - first)
    start = min(first, max(0, end - PASSAGE_CHARACTERS))
    if start:
        start = max(start, text.find(" ", start - 1, first) + 1)
    if end < len(text) and (space := text.rfind(" ", last, end + 1)) >= 0:
        end = space
    return start, end


def _best_stretch(
    occurrences: list[_Occurrence], weights: Mapping[str, float], budget: Budget
) -> tuple[int, int]:
    """The stretch with most distinct phrases; then the heaviest distinct terms; then most matches.

    A window slides over the text. Occurrences enter it in the order of their ends, and leave by their starts.
    """
    window: list[_Occurrence] = []
    terms, phrases = Counter[str](), Counter[int]()
    weight, best_merit, best = 0.0, (-1, 0.0, 0), (0, 0)
    for count, occurrence in enumerate(sorted(map(_cut_to_fit, occurrences), key=attrgetter("end")), 1):
        if count % _OCCURRENCES_PER_CLOCK == 0:
            budget.check_time()
        heapq.heappush(window, occurrence)
        if occurrence.term:
            terms[occurrence.term] += 1
            if terms[occurrence.term] == 1:
                weight += weights.get(occurrence.term, 0.0)
        else:
            phrases[occurrence.phrase] += 1
        while occurrence.end - window[0].start > PASSAGE_CHARACTERS:
            gone = heapq.heappop(window)
            if gone.term:
                terms[gone.term] -= 1
                if not terms[gone.term]:
                    weight -= weights.get(gone.term, 0.0)
            else:
                phrases[gone.phrase] -= 1
                if not phrases[gone.phrase]:
                    del phrases[gone.phrase]
        merit = (len(phrases), round(weight, 9), len(window))  # the running sum drifts in its last digits
        if merit > best_merit:
            best_merit, best = merit, (window[0].start, occurrence.end)
    return best


def _cut_to_fit(occurrence: _Occurrence) -> _Occurrence:
    """Of what is longer than a passage, the beginning is shown."""
    longest_end = occurrence.start + PASSAGE_CHARACTERS
    return occurrence if occurrence.end <= longest_end else occurrence._replace(end=longest_end)
