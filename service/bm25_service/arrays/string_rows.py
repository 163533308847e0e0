"""Rows of strings, kept as one array of string ids. An index is inverted from them, and merges join them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.arrays.string_table import StringTable, intern, select
from bm25_service.jit import Array, frozen, kernel


class StringRows(NamedTuple):
    table: StringTable
    ids: Array  # into `table`, row after row
    starts: Array  # where each row starts in `ids`, and where the last one ends


def starts_of(counts: Array) -> Array:
    """Return where runs of these sizes start when laid end to end, and where the last one ends."""
    starts = np.zeros(len(counts) + 1, np.uint32)
    np.cumsum(counts, out=starts[1:])
    return frozen(starts)


def expanded(
    lines: bytes | memoryview, counts: Array, pieces_of: Callable[[bytes], tuple[bytes, Array]]
) -> StringRows:
    """Make rows of `counts` lines each, and replace every line by its pieces.

    `pieces_of` gets only the distinct lines, so it may be slow. It gives their pieces, and how many each has.
    """
    line_ids, distinct = intern(lines)
    distinct_lines = distinct.lines.tobytes()
    pieces, piece_counts = pieces_of(distinct_lines)
    if pieces == distinct_lines and (piece_counts == 1).all():
        return StringRows(distinct, line_ids, starts_of(counts))
    piece_ids, table = intern(pieces, distinct.size)
    ids, row_sizes = _substitute(line_ids, counts, piece_ids, starts_of(piece_counts))
    return StringRows(table, ids, starts_of(row_sizes))


def concatenate(parts: Sequence[tuple[StringRows, Array]]) -> StringRows:
    """Join the chosen rows of each part, and drop the strings that only the other rows held."""
    starts = starts_of(np.concatenate([np.diff(rows.starts)[chosen] for rows, chosen in parts]))
    used = [np.flatnonzero(_strings_in(rows, chosen)) for rows, chosen in parts]
    joined_ids, table = intern(b"".join(map(select, (rows.table for rows, _ in parts), used)))
    ids = np.empty(starts[-1], np.uint32)
    size = first = 0
    for (rows, chosen), old_ids in zip(parts, used, strict=True):
        new_ids = np.empty(rows.table.size, np.uint32)
        new_ids[old_ids] = joined_ids[first : first + len(old_ids)]
        size = _copy_rows(rows, chosen, new_ids, ids, size)
        first += len(old_ids)
    return StringRows(table, ids, starts)


@kernel
def _substitute(line_ids: Array, counts: Array, piece_ids: Array, starts: Array) -> tuple[Array, Array]:
    """Replace each line by its pieces, which `starts` locates. Return their ids, and each row's new size."""
    size = 0
    for line_id in line_ids:
        size += np.int64(starts[line_id + 1]) - starts[line_id]
    ids = np.empty(size, np.uint32)
    row_sizes = np.empty(len(counts), np.uint32)
    at = size = 0
    for row in range(len(counts)):
        row_start = size
        for line_id in line_ids[at : at + counts[row]]:
            for piece in range(starts[line_id], starts[line_id + 1]):
                ids[size] = piece_ids[piece]
                size += 1
        at += counts[row]
        row_sizes[row] = size - row_start
    return ids, row_sizes


@kernel
def _strings_in(rows: StringRows, chosen: Array) -> Array:
    used = np.zeros(len(rows.table.starts) - 1, np.bool_)
    for row in chosen:
        for at in range(rows.starts[row], rows.starts[row + 1]):
            used[rows.ids[at]] = True
    return used


@kernel
def _copy_rows(rows: StringRows, chosen: Array, new_ids: Array, ids: Array, size: int) -> int:
    for row in chosen:
        for at in range(rows.starts[row], rows.starts[row + 1]):
            ids[size] = new_ids[rows.ids[at]]
            size += 1
    return size
