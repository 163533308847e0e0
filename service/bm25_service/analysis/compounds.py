"""Make the forms of a compound: its parts, and the *wholes* that span several of them.

A whole is its parts without their joiners, so `Wi-Fi` and `WiFi` have the same one. Only the point of a
number stays. Its line ends in a tab and the count of its parts, and stands before its first part, after any
longer whole that starts there. `os.getPid` gives "osgetPid\\t3", "os", "getPid\\t2", "get" and "Pid".

These are wholes:

- The compound itself.
- Each piece, so that the word `javascript` finds `os.JavaScript`.
- Each run of letters, snake-case name and dotted number: the `GHz` of `3GHz`, the `2.4` of `v2.4`.
- Whatever ends before `++` or `#`, once more with that suffix. `C++` gives "C++\\t1" and "C".
- Two Persian words with a space between them. Persian writes the same word with a space, a half-space or
  neither, and without a dictionary any two neighbours may be such a word.

The wholes of one kind do not overlap, except that a word is in two pairs. So they take linear time and space.
"""

import numpy as np

from bm25_service.analysis.parts import (
    CASE,
    DIGITS,
    GROUPING,
    JOINED,
    MAX_PARTS,
    POINT,
    SNAKE,
    SPACED,
    find_parts,
)
from bm25_service.analysis.scanner import Pieces
from bm25_service.arrays.lines import NEWLINE, TAB, copy_bytes, count_lines
from bm25_service.jit import Array, byte_array, kernel, step

_FULL_STOP, _ZERO = b".0"
_LONGEST_ENDING = len("++\t60\n")


def split_compounds(words: bytes, roles: Array) -> Pieces:
    """Return the forms of normalised words. A word of punctuation alone has none."""
    lines, spans, counts = _split_compounds(byte_array(words), count_lines(words), roles)
    return Pieces(lines.tobytes(), spans, counts)


def without_part_counts(forms: str) -> str:
    if "\t" not in forms:
        return forms
    return _without_part_counts(byte_array(forms.encode())).tobytes().decode()


@kernel
def _without_part_counts(forms: Array) -> Array:
    lines = np.empty(len(forms), np.uint8)
    size = 0
    is_count = False
    for byte in forms:
        is_count = byte == TAB or (is_count and byte != NEWLINE)
        lines[size] = byte
        size += not is_count
    return lines[:size]


@kernel
def _split_compounds(words: Array, count: int, roles: Array) -> tuple[Array, Array, Array]:
    parts = find_parts(words, count, roles)
    most_forms = most_bytes = 0
    for first in range(len(parts)):
        sizes = _sizes_at(parts, first)
        while sizes:
            last, sizes = _take_longest(first, sizes)
            copies = 2 if parts[last].suffix else 1
            most_forms += copies
            most_bytes += copies * (parts[last].end - parts[first].start + _LONGEST_ENDING)

    lines = np.empty(most_bytes, np.uint8)
    spans = np.empty((most_forms, 2), np.uint32)
    counts = np.zeros(count, np.uint32)
    size = form = 0
    for first in range(len(parts)):
        sizes = _sizes_at(parts, first)
        while sizes:
            last, sizes = _take_longest(first, sizes)
            for suffix in range(parts[last].suffix, -1, -max(parts[last].suffix, 1)):  # with it, then without
                size = _write_form(words, parts, first, last, suffix, lines, size)
                spans[form, 0] = parts[first].start_offset
                spans[form, 1] = parts[last].end_offset + suffix
                counts[parts[first].word] += 1
                form += 1
    return lines[:size], spans, counts


@step
def _sizes_at(parts: Array, first: int) -> int:
    """Return a set of bits. Bit n says that a form runs from this part to the one n further on."""
    sizes = 1
    if first + 1 == len(parts) or parts[first + 1].joint > SPACED:
        return sizes
    joint = parts[first].joint
    for loosest in (CASE, DIGITS, SNAKE, JOINED):
        if joint > loosest:
            sizes |= _bit(first, _last_joined(parts, first, CASE, loosest))
    if not POINT <= joint <= GROUPING:
        sizes |= _bit(first, _last_joined(parts, first, POINT, GROUPING))
    if joint > JOINED:
        neighbour = _last_joined(parts, first, CASE, JOINED) + 1
        if neighbour < len(parts) and parts[neighbour].joint == SPACED:
            sizes |= _bit(first, _last_joined(parts, neighbour, CASE, JOINED))
    return sizes


@step
def _last_joined(parts: Array, last: int, closest: int, loosest: int) -> int:
    """Follow the joints that are within a range, and return the part at which they end."""
    while last + 1 < len(parts) and closest <= parts[last + 1].joint <= loosest:
        last += 1
    return last


@step
def _bit(first: int, last: int) -> int:
    return 1 << (last - first) if last - first < MAX_PARTS else 0


@step
def _take_longest(first: int, sizes: int) -> tuple[int, int]:
    """Return the last part of the longest form in the set, and the set without it."""
    further = 0
    while sizes >> further > 1:
        further += 1
    return first + further, sizes ^ 1 << further


@step
def _write_form(
    words: Array, parts: Array, first: int, last: int, suffix: int, lines: Array, size: int
) -> int:
    """Append a form's line to `lines[:size]`, and return the new size."""
    for number in range(first, last + 1):
        part = parts[number]
        if number > first and part.joint == POINT:
            size = _append(_FULL_STOP, lines, size)
        size = copy_bytes(words, part.start, part.end + (suffix if number == last else 0), lines, size)
    count = last + 1 - first
    if count > 1 or suffix:
        size = _append(TAB, lines, size)
        if count >= 10:
            size = _append(_ZERO + count // 10, lines, size)
        size = _append(_ZERO + count % 10, lines, size)
    return _append(NEWLINE, lines, size)


@step
def _append(byte: int, lines: Array, size: int) -> int:
    lines[size] = byte
    return size + 1
