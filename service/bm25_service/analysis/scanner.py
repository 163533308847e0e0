"""Cut UTF-8 into words, and words of unspaced scripts into characters and pairs.

Words travel as *lines*: one buffer in which a newline ends each word. Python can normalise and fold a
million of them in one call, and kernels read them without an index.
"""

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
from bm25_service.jit import Array, byte_array, kernel, step

NEWLINE = 10
# Normalising takes time quadratic in a run of marks. Those past this many on one letter are dropped.
MAX_MARKS = 64


class Pieces(NamedTuple):
    lines: bytes
    spans: Array  # [piece, start or end], in characters of the input that the piece came from
    counts: Array  # how many pieces each input gave


def find_words(texts: Sequence[str]) -> Pieces:
    """Runs of letters and numbers, with their marks and without invisible joiners."""
    # The byte 0xFF is never part of UTF-8, so it can end each text.
    data = b"\xff".join([*map(str.encode, texts), b""])
    lines, spans, counts = _find_words(byte_array(data), len(texts), CLASSES)
    return Pieces(lines.tobytes(), spans, counts)


def split_runs(words: bytes) -> Pieces:
    """Each word as it is, or its characters and pairs where its script has no spaces."""
    lines, spans, counts = _split_runs(byte_array(words), count_lines(words), CLASSES)
    return Pieces(lines.tobytes(), spans, counts)


def count_lines(lines: bytes) -> int:
    return _count_lines(byte_array(lines))  # ten times as fast as bytes.count


@kernel
def _count_lines(lines: Array) -> int:
    count = 0
    for at in range(len(lines)):
        count += lines[at] == NEWLINE
    return count


@kernel
def _find_words(data: Array, texts: int, classes: Array) -> tuple[Array, Array, Array]:
    lines = np.empty(len(data), np.uint8)
    spans = np.empty((len(data) // 2, 2), np.uint32)
    counts = np.zeros(texts, np.uint32)
    at = size = words = 0
    for text in range(texts):
        offset = 0
        while data[at] != 0xFF:
            kind, width = classify(data, at, classes)
            if kind < LETTER:
                at, offset = at + width, offset + 1
                continue
            spans[words, 0] = offset
            at, offset, size, spans[words, 1] = _read_word(data, at, offset, classes, lines, size)
            words += 1
            counts[text] += 1
        at += 1
    return lines[:size], spans[:words], counts


@step
def _read_word(
    data: Array, at: int, offset: int, classes: Array, lines: Array, size: int
) -> tuple[int, int, int, int]:
    """Copy the word at `at` to `lines`. Returns the three cursors, and the offset of the word's end."""
    while classes[min(data[np.uint64(at)], 0x7F)] == LETTER:  # ASCII: most words are done after this loop
        lines[np.uint64(size)] = data[np.uint64(at)]
        at, offset, size = at + 1, offset + 1, size + 1
    end, marks = offset, 0
    while data[at] != 0xFF:
        kind, width = classify(data, at, classes)
        if kind == SEPARATOR:
            break
        if kind != IGNORED:
            # The halfwidth voicing signs are letters here, but marks once normalised.
            is_mark = kind == MARK or (kind == CJK and _is_voicing_sign(data, at))
            marks = marks + 1 if is_mark else 0
            if marks <= MAX_MARKS:
                size = copy_bytes(data, at, at + width, lines, size)
                end = offset + 1
        at, offset = at + width, offset + 1
    lines[size] = NEWLINE
    return at, offset, size + 1, end


@step
def _is_voicing_sign(data: Array, at: int) -> bool:
    return bool(data[at] == 0xEF and data[at + 1] == 0xBE and 0x9E <= data[at + 2] <= 0x9F)


@kernel
def _split_runs(words: Array, count: int, classes: Array) -> tuple[Array, Array, Array]:
    lines = np.empty(4 * len(words), np.uint8)
    spans = np.empty((len(words), 2), np.uint32)
    counts = np.empty(count, np.uint32)
    at = size = pieces = 0
    for word in range(count):
        first_piece, offset = pieces, 0
        last_kind, last_at, last_offset = LETTER, at, 0
        while words[at] != NEWLINE:
            kind, end, end_offset = _next_unit(words, at, offset, classes)
            paired = kind == last_kind and kind != LETTER
            if paired:
                size = _emit(words, last_at, end, lines, size)
                spans[pieces, 0], spans[pieces, 1] = last_offset, end_offset
                pieces += 1
            if kind != UNSPACED or not (paired or classify(words, end, classes)[0] == UNSPACED):
                size = _emit(words, at, end, lines, size)
                spans[pieces, 0], spans[pieces, 1] = offset, end_offset
                pieces += 1
            last_kind, last_at, last_offset = kind, at, offset
            at, offset = end, end_offset
        counts[word] = pieces - first_piece
        at += 1
    return lines[:size], spans[:pieces], counts


@step
def _next_unit(words: Array, at: int, offset: int, classes: Array) -> tuple[int, int, int]:
    """One CJK or unspaced character with its marks, or a whole run of anything else: its class and end."""
    kind, width = classify(words, at, classes)
    unit = max(kind, LETTER)
    while True:
        at, offset = at + width, offset + 1
        kind, width = classify(words, at, classes)
        if words[at] == NEWLINE or not (kind == MARK or (unit == LETTER and kind <= LETTER)):
            return unit, at, offset


@step
def _emit(data: Array, start: int, end: int, lines: Array, size: int) -> int:
    size = copy_bytes(data, start, end, lines, size)
    lines[size] = NEWLINE
    return size + 1


@step
def copy_bytes(data: Array, start: int, end: int, lines: Array, size: int) -> int:
    lines[size] = data[start]
    for at in range(start + 1, end):
        lines[size + at - start] = data[at]
    return size + end - start
