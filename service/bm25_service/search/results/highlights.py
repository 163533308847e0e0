"""Where the query's terms and phrases are in a text, and the passage that shows most of them."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, compress, pairwise, repeat
from operator import attrgetter
from typing import NamedTuple

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.budget import Budget
from bm25_service.documents import Json

PASSAGE_CHARACTERS = 500
_BYTES_PER_CHARACTER, _BYTES_PER_MATCH = 12, 300  # of memory, which here is far more than the answer


class _Occurrence(NamedTuple):
    """Where a term or a phrase stands in a text, in characters."""

    start: int
    end: int
    term: str  # empty for a phrase
    phrase: int  # its number, or -1 for a term


def highlight(
    texts: Sequence[str],
    weights: Mapping[str, float],
    phrases: Sequence[Sequence[str]],
    analyzer: Analyzer,
    case_sensitive: bool,
    budget: Budget,
) -> list[Json | None]:
    """For each text its matches and best passage, or None if it holds no phrase and no term of `weights`."""
    budget.spend_bytes(_BYTES_PER_CHARACTER * sum(map(len, texts)))
    all_terms, all_spans, counts = analyzer.tokens(texts, case_sensitive)
    results: list[Json | None] = []
    for text, (first, end) in zip(texts, pairwise([0, *accumulate(counts.tolist())]), strict=True):
        terms, spans = all_terms[first:end], all_spans[first:end]
        marked = set(compress(range(len(terms)), map(weights.__contains__, terms)))
        found_phrases = list(_find_phrases(terms, phrases, budget)) if phrases else []
        for _, tokens in found_phrases:
            marked.update(tokens)
        if not marked:
            results.append(None)
            continue

        budget.spend_bytes(_BYTES_PER_MATCH * len(marked))
        in_order = sorted(marked)
        matches = [
            {"term": terms[token], "start": start, "end": end}
            for token, (start, end) in zip(in_order, spans[in_order].tolist(), strict=True)
        ]
        if analyzer.identifiers:  # they come after the words
            matches.sort(key=lambda match: match["start"])
        phrase_occurrences = [
            _Occurrence(int(spans[tokens[0], 0]), int(spans[tokens[-1], 1]), "", number)
            for number, tokens in found_phrases
        ]
        results.append({"matches": matches, "passage": _passage(text, matches, phrase_occurrences, weights)})
    return results


def _find_phrases(
    terms: Sequence[str], phrases: Sequence[Sequence[str]], budget: Budget
) -> Iterator[tuple[int, range]]:
    """The number of a phrase and the tokens that it covers, for each place where it stands.

    Each word is spelt as one character, which lets `str.find` do the search in linear time.
    """
    words = dict.fromkeys(word for phrase in phrases for word in phrase)
    letters = {word: chr(number) for number, word in enumerate(words, 1)}
    text = "".join(map(letters.get, terms, repeat("\0")))
    spelt = dict.fromkeys("".join(map(letters.__getitem__, phrase)) for phrase in phrases if phrase)
    for number, phrase in enumerate(spelt):
        budget.check_time()
        start = text.find(phrase)
        while start >= 0:
            budget.spend_bytes(_BYTES_PER_MATCH)
            yield number, range(start, start + len(phrase))
            start = text.find(phrase, start + len(phrase))


def _passage(
    text: str, matches: list[Json], phrase_occurrences: list[_Occurrence], weights: Mapping[str, float]
) -> Json:
    start, end = 0, len(text)
    if end > PASSAGE_CHARACTERS:
        term_occurrences = [_Occurrence(match["start"], match["end"], match["term"], -1) for match in matches]
        first, last = _best_stretch(term_occurrences + phrase_occurrences, weights)
        margin = max(0, PASSAGE_CHARACTERS - (last - first))
        end = min(len(text), max(0, first - margin // 2) + margin + last - first)
        start = min(first, max(0, end - PASSAGE_CHARACTERS))
        # Drop the words that the edges cut, where spaces show them.
        if start:
            start = max(start, text.find(" ", start - 1, first) + 1)
        if end < len(text) and (space := text.rfind(" ", last, end + 1)) >= 0:
            end = space
    return {"start": start, "end": end, "text": text[start:end]}


def _best_stretch(occurrences: list[_Occurrence], weights: Mapping[str, float]) -> tuple[int, int]:
    """The stretch with most distinct phrases; then the heaviest distinct terms; then most matches.

    A window slides over the text. Occurrences enter it in the order of their ends, and leave by their starts.
    """
    window: list[_Occurrence] = []
    terms, phrases = Counter[str](), Counter[int]()
    weight, best_merit, best = 0.0, (-1, 0.0, 0), (0, 0)
    for occurrence in sorted(map(_cut_to_fit, occurrences), key=attrgetter("end")):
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
