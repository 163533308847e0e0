"""Where the query's terms are in a text, as character offsets, and the passage that shows most of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.budget import Budget
from bm25_service.model import Json

PASSAGE_CHARACTERS = 500
_BYTES_PER_CHARACTER, _BYTES_PER_MATCH = 12, 300  # of memory, which here is far more than the answer


def highlight(
    texts: Sequence[str], gains: Mapping[str, float], analyzer: Analyzer, case_sensitive: bool, budget: Budget
) -> list[Json | None]:
    """For each text its matches and best passage, or None if it holds none of the terms of `gains`."""
    budget.spend_bytes(_BYTES_PER_CHARACTER * sum(map(len, texts)))
    terms, spans, counts = analyzer.tokens(texts, case_sensitive)
    found = list(compress(range(len(terms)), map(gains.__contains__, terms)))
    budget.spend_bytes(_BYTES_PER_MATCH * len(found))
    rows = np.searchsorted(counts.cumsum(), found, side="right").tolist()
    matches: list[list[Json]] = [[] for _ in texts]
    for token, row, (start, end) in zip(found, rows, spans[found].tolist(), strict=True):
        matches[row].append({"term": terms[token], "start": start, "end": end})
    if analyzer.identifiers:  # they come after the words
        for own in matches:
            own.sort(key=lambda match: match["start"])
    return [
        {"matches": own, "passage": _passage(text, own, gains)} if own else None
        for text, own in zip(texts, matches, strict=True)
    ]


def _passage(text: str, matches: list[Json], gains: Mapping[str, float]) -> Json:
    start, end = 0, len(text)
    if end > PASSAGE_CHARACTERS:
        first, last = _best_stretch(matches, gains)
        margin = max(0, PASSAGE_CHARACTERS - (last - first))
        end = min(len(text), max(0, first - margin // 2) + margin + last - first)
        start = min(first, max(0, end - PASSAGE_CHARACTERS))
        # Drop the words that the edges cut, where spaces show them.
        if start:
            start = max(start, text.find(" ", start - 1, first) + 1)
        if end < len(text) and (space := text.rfind(" ", last, end + 1)) >= 0:
            end = space
    return {"start": start, "end": end, "text": text[start:end]}


def _best_stretch(matches: list[Json], gains: Mapping[str, float]) -> tuple[int, int]:
    """The stretch whose distinct terms weigh most; then the one with most matches; then the first."""
    if matches[-1]["end"] - matches[0]["start"] <= PASSAGE_CHARACTERS:
        return matches[0]["start"], matches[-1]["end"]
    held: Counter[str] = Counter()
    best, stretch, first, weight = (-1.0, 0), (0, 0), 0, 0.0
    for last, match in enumerate(matches):
        held[match["term"]] += 1
        if held[match["term"]] == 1:
            weight += gains[match["term"]]
        while first < last and match["end"] - matches[first]["start"] > PASSAGE_CHARACTERS:
            term, first = matches[first]["term"], first + 1
            held[term] -= 1
            if not held[term]:
                weight -= gains[term]
        merit = (round(weight, 9), last - first)  # the running sum drifts in its last digits
        if merit > best:
            best, stretch = merit, (matches[first]["start"], match["end"])
    return stretch
