"""How the tokens of a text with compounds lie within each other. Tokens are named by their indexes."""

import re
from collections.abc import Iterable, Sequence

from bm25_service.analysis.analyzer import edges_of, lacks_suffix
from bm25_service.analysis.parts import HALF_SPACE, JOINERS

_JOINER = re.compile(f"[{re.escape(JOINERS + HALF_SPACE)}]")

Span = Sequence[int]


class Nesting:
    """Four lists each cover the text once, ever more finely. A plain word is in them all.

    words    at.3GHz
    pieces   at  3GHz
    runs     at  3  GHz
    parts    at  3  G  Hz
    """

    def __init__(self, text: str, forms: Sequence[str], spans: Sequence[Span]) -> None:
        self._edges = edges_of(forms, forms)
        self.typed = [text[start:end] for start, end in spans]
        self.pairs = [token for token, typed in enumerate(self.typed) if " " in typed]  # of Persian words
        tokens = [
            token
            for token, typed in enumerate(self.typed)
            if " " not in typed and not lacks_suffix(self._edges, token)
        ]
        self.words = self._outermost(tokens)
        self.parts = [token for token in tokens if len(self.positions(token)) == 1]
        joined = {token for token in tokens if _JOINER.search(self.typed[token])}.difference(self.parts)
        self.pieces = self._outermost(token for token in tokens if token not in joined)
        mixed = {token for token in tokens if any(map(str.isnumeric, self.typed[token]))}.difference(
            self.parts
        )
        self.runs = self._outermost(token for token in tokens if token not in joined and token not in mixed)

    def positions(self, token: int) -> range:
        start, end, _ = self._edges[token]
        return range(start, end)

    def by_word(self, tokens: Iterable[int]) -> list[list[int]]:
        """For each word, those of the tokens that start in it."""
        word_at = [number for number, word in enumerate(self.words) for _ in self.positions(word)]
        groups: list[list[int]] = [[] for _ in self.words]
        for token in tokens:
            groups[word_at[self._edges[token].start]].append(token)
        return groups

    def _outermost(self, tokens: Iterable[int]) -> list[int]:
        outermost = []
        covered = 0
        for token in tokens:  # of those that start together, the longest comes first
            if self._edges[token].start >= covered:
                outermost.append(token)
                covered = self._edges[token].end
        return outermost
