"""Cut UTF-8 into words, and words of unspaced scripts into characters and pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.analysis.characters import (
    CJK,
    CLASSES,
    IGNORED,
    LETTER,
    MARK,
    SEPARATOR,
    UNSPACED,
    classify,
)
from bm25_service.arrays.lines import NEWLINE, copy_bytes, count_lines, joined
from bm25_service.arrays.string_rows import starts_of
from bm25_service.jit import Array, byte_array, kernel, step

# Normalising takes time quadratic in a run of marks. Those past this many on one letter are dropped.
# Real writing puts only a few marks on a letter, so it is never affected.
MAX_MARKS = 64

_END_OF_TEXT = 0xFF  # the byte that `joined` puts after each text


class Pieces(NamedTuple):
    lines: bytes
    spans: Array  # [piece, start or end], in characters of the input that the piece came from
    counts: Array  # how many pieces each input gave

    def counts_by_input(self, inner: "Pieces") -> Array:
        """Given what these pieces were cut into, return how many of those each input gave."""
        return np.diff(starts_of(inner.counts)[starts_of(self.counts)])

    def refined(self, inner: "Pieces") -> "Pieces":
        """Replace these pieces by what they were cut into."""
        spans = np.repeat(self.spans[:, :1], inner.counts, axis=0) + inner.spans
        return Pieces(inner.lines, spans, self.counts_by_input(inner))


def find_words(texts: Sequence[str], classes: Array) -> Pieces:
    """Find the runs of letters and numbers, with their marks and without invisible joiners."""
    lines, spans, counts = _find_words(byte_array(joined(texts)), len(texts), classes)
    return Pieces(lines.tobytes(), spans, counts)


def split_runs(words: bytes) -> Pieces:
    """Keep each word as it is, or split it into characters and pairs where its script has no spaces."""
    lines, spans, counts = _split_runs(byte_array(words), count_lines(words), CLASSES)
    return Pieces(lines.tobytes(), spans, counts)


@kernel
def _find_words(data: Array, texts: int, classes: Array) -> tuple[Array, Array, Array]:
    """Return the arrays of Pieces. `at` counts bytes of the data, and `offset` characters of one text."""
    lines = np.empty(len(data), np.uint8)
    counts = np.empty(texts, np.uint32)
    edges = np.empty(len(data) + 1, np.uint32)  # where each word starts and ends
    at = size = edge = 0
    for text in range(texts):
        first_edge = edge
        offset = end = marks = 0
        in_word = False
        while True:
            byte = data[np.uint64(at)]
            if byte < 0x80 or byte == _END_OF_TEXT:
                # ASCII takes no branches, since the CPU would guess the end of nearly every word wrong. A
                # byte and an edge are always written, but kept only if their counter then moves on. The
                # indexes are unsigned for speed (see `jit`).
                is_letter = classes[min(byte, 0x7F)] == LETTER
                lines[np.uint64(size)] = byte if is_letter else NEWLINE
                edges[np.uint64(edge)] = offset if is_letter else end
                size += is_letter | in_word
                edge += is_letter != in_word
                in_word = is_letter
                at += 1
                offset += 1
                end = offset
                marks = 0
                if byte == _END_OF_TEXT:
                    break
                continue
            kind, width = classify(data, at, classes)
            if in_word and kind == SEPARATOR:
                lines[size] = NEWLINE
                size += 1
                edges[edge] = end
                edge += 1
                in_word = False
            elif not in_word and kind >= LETTER:
                edges[edge] = offset
                edge += 1
                marks = 0
                in_word = True
            if in_word and kind != IGNORED:
                # The halfwidth voicing signs are letters here, but marks once normalised.
                marks = marks + 1 if kind == MARK or (kind == CJK and _is_voicing_sign(data, at)) else 0
                if marks <= MAX_MARKS:
                    size = copy_bytes(data, at, at + width, lines, size)
                    end = offset + 1
            at += width
            offset += 1
        counts[text] = (edge - first_edge) >> 1
    return lines[:size], edges[:edge].reshape(-1, 2), counts


@step
def _is_voicing_sign(data: Array, at: int) -> bool:
    """Say whether the character at `at` is U+FF9E or U+FF9F."""
    return bool(data[at] == 0xEF and data[at + 1] == 0xBE and 0x9E <= data[at + 2] <= 0x9F)


@kernel
def _split_runs(words: Array, count: int, classes: Array) -> tuple[Array, Array, Array]:
    lines = np.empty(4 * len(words), np.uint8)  # a byte is in at most three pieces, plus newlines
    spans = np.empty((len(words), 2), np.uint32)
    counts = np.empty(count, np.uint32)
    at = size = pieces = 0
    for word in range(count):
        first_piece = pieces
        offset = last_offset = 0
        last_kind = LETTER
        last_at = at
        while words[at] != NEWLINE:
            kind, end, end_offset = _next_unit(words, at, offset, classes)
            paired = kind == last_kind and kind != LETTER
            if paired:
                size = _emit(words, last_at, end, lines, size)
                spans[pieces, 0], spans[pieces, 1] = last_offset, end_offset
                pieces += 1
            # An UNSPACED character is a piece by itself only if it is in no pair.
            if kind != UNSPACED or not (paired or classify(words, end, classes)[0] == UNSPACED):
                size = _emit(words, at, end, lines, size)
                spans[pieces, 0], spans[pieces, 1] = offset, end_offset
                pieces += 1
            last_kind = kind
            last_at = at
            last_offset = offset
            at = end
            offset = end_offset
        counts[word] = pieces - first_piece
        at += 1
    return lines[:size], spans[:pieces], counts


@step
def _next_unit(words: Array, at: int, offset: int, classes: Array) -> tuple[int, int, int]:
    """Read one CJK or unspaced character with its marks, or a whole run of anything else.

    Return its class, and where it ends in bytes and in characters.
    """
    kind, width = classify(words, at, classes)
    unit = max(kind, LETTER)
    while True:
        at += width
        offset += 1
        kind, width = classify(words, at, classes)
        if words[at] == NEWLINE or not (kind == MARK or (unit == LETTER and kind <= LETTER)):
            return unit, at, offset


@step
def _emit(data: Array, start: int, end: int, lines: Array, size: int) -> int:
    size = copy_bytes(data, start, end, lines, size)
    lines[size] = NEWLINE
    return size + 1
