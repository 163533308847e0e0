"""The analyzer: the one road from text to terms, for documents and queries alike.

A *form* is a token as typed, NFKC-normalised. Its *term* is the form with case and accents folded and
its ending stemmed. Case-sensitive queries match forms; all others match terms.
"""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bm25_service.analysis import folding, stemming
from bm25_service.analysis.characters import CJK, CLASSES
from bm25_service.analysis.identifiers import is_identifier, with_identifiers
from bm25_service.analysis.scanner import Pieces, find_words, split_runs
from bm25_service.arrays.string_rows import StringRows, expanded, starts_of
from bm25_service.jit import Array

# What analysis depends on besides this code. When one of them changes, indexes are built anew.
DEPENDENCIES = (
    hashlib.sha256(CLASSES.data).hexdigest(),
    unicodedata.unidata_version,
    stemming.STEMMER_VERSION,
)

# The scanner's buffers are several times the size of its input. Scanning a few hundred passages at a time
# keeps them small enough to be cached and reused, while the cost of each call is still shared by many texts.
_TEXTS_AT_ONCE = 256


class Tokens(NamedTuple):
    terms: list[str]
    spans: Array  # [token, start or end], in characters of the token's own text
    counts: Array  # how many tokens each text has


class Edge(NamedTuple):
    """A term of a phrase, and the positions that it covers."""

    start: int
    end: int
    term: str


@dataclass(frozen=True)
class Analyzer:
    language: str | None = None
    fold_accents: bool = False
    identifiers: bool = False

    def forms(self, text: str) -> str:
        """Return the text's forms, as lines."""
        return self.forms_of_all([text])[0]

    def forms_of_all(self, texts: Sequence[str]) -> tuple[str, Array]:
        """Return the texts' forms as lines, and how many each text has."""
        lines, _, counts = self._words(texts)
        if lines.isascii():
            return lines.decode(), counts
        pieces = split_runs(_normalize(lines))
        return pieces.lines.decode(), np.diff(starts_of(pieces.counts)[starts_of(counts)])

    def fold(self, forms: str) -> str:
        """Return the term of each form, as lines."""
        lines = folding.fold_case(forms, self.language)
        if self.fold_accents:  # before stemming, or `café` and `cafe` could get different stems
            lines = folding.fold_accents(lines, self.language)
        if self.language is None:
            return lines
        words = lines.split("\n")
        stems = stemming.stem(words, self.language)
        if self.identifiers:
            stems = [word if is_identifier(word) else stem for word, stem in zip(words, stems, strict=True)]
        return "\n".join(stems)

    def terms_of(self, forms: str, case_sensitive: bool) -> list[str]:
        return (forms if case_sensitive else self.fold(forms)).split("\n")[:-1]

    def terms(self, text: str, case_sensitive: bool = False) -> list[str]:
        return self.terms_of(self.forms(text), case_sensitive)

    def tokens(self, texts: Sequence[str], case_sensitive: bool = False) -> Tokens:
        """Return the terms of several texts, with the span of each in the original."""
        lines, spans, counts = self.located_forms(texts)
        return Tokens(self.terms_of(lines, case_sensitive), spans, counts)

    def located_forms(self, texts: Sequence[str]) -> tuple[str, Array, Array]:
        """Return the texts' forms as lines, the span of each, and how many each text has."""
        forms = self._words(texts)
        if not forms.lines.isascii():
            forms = _split_in_place(forms, texts)
        return forms.lines.decode(), forms.spans, forms.counts

    def phrase(self, text: str, case_sensitive: bool) -> list[Edge]:
        words = replace(self, identifiers=False).terms(text, case_sensitive)
        return [Edge(position, position + 1, word) for position, word in enumerate(words)]

    def unstemmed(self, forms: str) -> str:
        """Return each form with its case and accents folded, as lines."""
        lines = folding.fold_case(forms, self.language)
        return folding.fold_accents(lines, self.language) if self.fold_accents else lines

    def stream(self, texts: Sequence[str]) -> StringRows:
        """Make a row of forms for each text. For speed, only distinct words are normalised and split."""
        lines = bytearray()
        counts = np.empty(len(texts), np.uint32)
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            some = slice(first, first + _TEXTS_AT_ONCE)
            more, _, counts[some] = self._words(texts[some])
            lines += more
        return expanded(memoryview(lines).toreadonly(), counts, _forms_of_words)

    def _words(self, texts: Sequence[str]) -> Pieces:
        words = find_words(texts)
        return with_identifiers(words, texts) if self.identifiers else words


def is_cjk_pair(term: str) -> bool:
    return not term.isascii() and sum(CLASSES[ord(character)] == CJK for character in term[:8]) > 1


def _forms_of_words(words: bytes) -> tuple[bytes, Array]:
    pieces = split_runs(_normalize(words))
    return pieces.lines, pieces.counts


def _normalize(lines: bytes) -> bytes:
    return folding.normalize(lines.decode()).encode()


def _split_in_place(words: Pieces, texts: Sequence[str]) -> Pieces:
    """Normalise and split words, and trace each piece back to the characters that it came from."""
    normalized = _normalize(words.lines)
    pieces = split_runs(normalized)
    if len(pieces.spans) == len(words.spans):
        return words._replace(lines=pieces.lines)
    spans = np.repeat(words.spans, pieces.counts, axis=0)
    piece_starts = starts_of(pieces.counts)
    word_starts = starts_of(words.counts)
    rows = np.repeat(np.arange(len(texts)), words.counts)
    scanned = words.lines.decode().split("\n")
    normal = normalized.decode().split("\n")
    for word in np.flatnonzero(pieces.counts > 1):
        start, end = words.spans[word]
        typed = texts[rows[word]][start:end]
        its_pieces = slice(piece_starts[word], piece_starts[word + 1])
        inner = pieces.spans[its_pieces]
        if typed != normal[word]:
            sources = np.array(folding.origins(typed, scanned[word]))
            inner = np.column_stack([sources[inner[:, 0], 0], sources[inner[:, 1] - 1, 1]])
        spans[its_pieces] = start + inner
    return Pieces(pieces.lines, spans, np.diff(piece_starts[word_starts]))
