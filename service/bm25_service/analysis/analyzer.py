"""The analyzer: the one road from text to terms, for documents and queries alike.

A *form* is a token as typed, NFKC-normalised. Its *term* is the form with case and accents folded and
its ending stemmed. Case-sensitive queries match forms; all others match terms.

Two kinds of line hold a tab. A form that spans several others ends in their count (see `compounds`), and a
term may be several stems (see `stemming`).
"""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import regex

from bm25_service.analysis import folding, stemming
from bm25_service.analysis.characters import CJK, CLASSES, IGNORED, LETTER, SEPARATOR, amended
from bm25_service.analysis.compounds import split_compounds, without_part_counts
from bm25_service.analysis.offsets import traced
from bm25_service.analysis.parts import HALF_SPACE, JOINERS, SUFFIX_SIGNS, roles_for
from bm25_service.analysis.scanner import Pieces, find_words, split_runs
from bm25_service.arrays.string_rows import StringRows, expanded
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

_NOT_A_LETTER = regex.compile(r"[\p{N}+#]")
# Unicode calls these letters: an apostrophe, Hawaiian's okina, and the stroke that stretches an Arabic word.
_LETTER_APOSTROPHE, _OKINA, _TATWEEL = "\u02bc", "\u02bb", "\u0640"


class Tokens(NamedTuple):
    terms: list[str]
    spans: Array  # [token, start or end], in characters of the token's own text
    counts: Array  # how many tokens each text has


class Edge(NamedTuple):
    """A token, as a step from one position to a later one. Positions count parts, and wholes skip some."""

    start: int
    end: int
    term: str


@dataclass(frozen=True)
class Analyzer:
    language: str | None = None
    fold_accents: bool = False
    identifiers: bool = False

    @cached_property
    def has_wholes(self) -> bool:
        return self.identifiers or self.language == "persian"

    @cached_property
    def has_two_stems(self) -> bool:
        return self.fold_accents and self.language is not None

    def forms(self, text: str) -> str:
        """Return the text's forms, as lines."""
        return self.forms_of_all([text])[0]

    def forms_of_all(self, texts: Sequence[str]) -> tuple[str, Array]:
        """Return the texts' forms as lines, and how many each text has."""
        words = self._words(texts)
        if words.lines.isascii() and not self.has_wholes:
            return words.lines.decode(), words.counts
        forms = self._split(self._normalize(words.lines))
        return forms.lines.decode(), words.counts_by_input(forms)

    def located_forms(self, texts: Sequence[str]) -> tuple[str, Array, Array]:
        """Return the texts' forms as lines, the span of each, and how many each text has."""
        words = self._words(texts)
        if words.lines.isascii() and not self.has_wholes:
            return words.lines.decode(), words.spans, words.counts
        normalized = self._normalize(words.lines)
        forms = self._split(normalized)
        if len(forms.spans) == len(words.spans) and not self.has_wholes:
            return forms.lines.decode(), words.spans, words.counts
        lines, spans, counts = traced(texts, words, normalized, forms)
        return lines.decode(), spans, counts

    def stream(self, texts: Sequence[str]) -> StringRows:
        """Make a row of forms for each text. For speed, only distinct words are normalised and split."""
        lines = bytearray()
        counts = np.empty(len(texts), np.uint32)
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            some = slice(first, first + _TEXTS_AT_ONCE)
            more, _, counts[some] = self._words(texts[some])
            lines += more
        return expanded(memoryview(lines).toreadonly(), counts, self._forms_of_words)

    def with_accents(self, forms: str) -> str:
        """Return each form with its case and letter variants folded, as lines."""
        lines = folding.fold_case(without_part_counts(forms) if self.has_wholes else forms, self.language)
        if self.language in folding.ARABIC_SCRIPT_LANGUAGES:
            return folding.fold_letter_variants(lines, self.language)
        return lines

    def unstemmed(self, forms: str) -> str:
        """Return each form folded but not stemmed, as lines."""
        lines = self.with_accents(forms)
        return folding.fold_accents(lines, self.language) if self.fold_accents else lines

    def fold(self, forms: str) -> str:
        """Return the term of each form, as lines."""
        if self.language is None:
            return self.unstemmed(forms)
        lines = self.with_accents(forms)
        if self.fold_accents:
            return self._both_stems(lines, self.language)
        return "\n".join(self._stem(lines.split("\n"), self.language))

    def terms_of(self, forms: str, case_sensitive: bool) -> list[str]:
        if not case_sensitive:
            forms = self.fold(forms)
        elif self.has_wholes:
            forms = without_part_counts(forms)
        return forms.split("\n")[:-1]

    def terms(self, text: str, case_sensitive: bool = False) -> list[str]:
        return self.terms_of(self.forms(text), case_sensitive)

    def tokens(self, texts: Sequence[str], case_sensitive: bool = False) -> Tokens:
        """Return the terms of several texts, with the span of each in the original."""
        lines, spans, counts = self.located_forms(texts)
        return Tokens(self.terms_of(lines, case_sensitive), spans, counts)

    def shown(self, terms: list[str]) -> list[str]:
        """Return the terms as a caller sees them."""
        return list(map(stemming.first_stem, terms)) if self.has_two_stems else terms

    def phrase(self, text: str, case_sensitive: bool) -> list[Edge]:
        """A text holds the phrase if it holds any path of these edges from the first position to the last."""
        forms = self.forms(text)
        edges = edges_of(forms.split("\n")[:-1], self.terms_of(forms, case_sensitive))
        if not self.identifiers:
            return edges
        return [edge for index, edge in enumerate(edges) if not lacks_suffix(edges, index)]

    def _words(self, texts: Sequence[str]) -> Pieces:
        return find_words(texts, self._classes)

    @cached_property
    def _classes(self) -> Array:
        script_language = self.language if self.language in folding.ARABIC_SCRIPT_LANGUAGES else None
        return _scanner_classes(self._folds_spellings, self.identifiers, script_language)

    @cached_property
    def _folds_spellings(self) -> bool:
        return self.fold_accents or self.language is not None

    def _normalize(self, words: bytes) -> bytes:
        lines = folding.normalize(words.decode())
        return (folding.fold_digits(lines) if self._folds_spellings else lines).encode()

    def _split(self, words: bytes) -> Pieces:
        """Cut normalised words into forms."""
        if not self.has_wholes:
            return split_runs(words)
        roles = roles_for(self.identifiers, self.language == "persian")
        if words.isascii():
            return split_compounds(words, roles)
        runs = split_runs(words)
        return runs.refined(split_compounds(runs.lines, roles))

    def _forms_of_words(self, words: bytes) -> tuple[bytes, Array]:
        forms = self._split(self._normalize(words))
        return forms.lines, forms.counts

    def _stem(self, words: list[str], language: str) -> list[str]:
        if not self.identifiers:
            return stemming.stem(words, language)
        # `isalpha` settles most words quickly, but not those with marks.
        of_letters = [word if word.isalpha() or not _NOT_A_LETTER.search(word) else "" for word in words]
        return [stem or word for stem, word in zip(stemming.stem(of_letters, language), words, strict=True)]

    def _both_stems(self, lines: str, language: str) -> str:
        def plain_stems(words: list[str]) -> list[str]:
            stems = "\n".join([*self._stem(words, language), ""])
            return folding.fold_accents(stems, language).split("\n")[:-1]  # a stemmer can also add accents

        words = lines.split("\n")
        plain_words = folding.fold_accents(lines, language).split("\n")
        terms = plain_stems(plain_words)
        accented = [index for index, word in enumerate(words) if word != plain_words[index]]
        for index, stem in zip(accented, plain_stems([words[index] for index in accented]), strict=True):
            if stem != terms[index]:
                terms[index] += f"\t{stem}"
        return "\n".join(terms)


def edges_of(forms: Sequence[str], terms: Sequence[str]) -> list[Edge]:
    """Give each of a text's tokens its positions."""
    edges = []
    position = 0
    for form, term in zip(forms, terms, strict=True):
        _, is_whole, parts = form.partition("\t")
        edges.append(Edge(position, position + int(parts or 1), term))
        position += not is_whole
    return edges


def lacks_suffix(edges: Sequence[Edge], index: int) -> bool:
    """Say whether the token is like the `C` of `C++`, which is too little to stand for what was typed."""
    return index > 0 and edges[index - 1][:2] == edges[index][:2]


def is_cjk_pair(term: str) -> bool:
    return not term.isascii() and sum(CLASSES[ord(character)] == CJK for character in term[:8]) > 1


@cache
def _scanner_classes(folds_spellings: bool, identifiers: bool, script_language: str | None) -> Array:
    """To the scanner, whatever might join a compound is a letter. So it keeps each compound as one word."""
    changes = []
    if folds_spellings:
        changes += [(SEPARATOR, _LETTER_APOSTROPHE), (IGNORED, _OKINA)]
    if script_language:
        changes.append((IGNORED, _TATWEEL))
    if script_language == "persian":
        changes.append((LETTER, HALF_SPACE + " "))
    if identifiers:
        changes.append((LETTER, JOINERS + SUFFIX_SIGNS))
    return amended(CLASSES, *changes) if changes else CLASSES
