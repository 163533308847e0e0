"""Many texts as one array of string_id numbers: what an index is inverted from, and what merges join."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.arrays.string_table import StringTable, intern, reordered, select
from bm25_service.jit import Array, frozen, kernel


class StringRows(NamedTuple):
    table: StringTable
    ids: Array  # into `table`, row after row
    starts: Array  # where each row starts in `ids`, and where the last one ends


def starts_of(counts: Array) -> Array:
    starts = np.zeros(len(counts) + 1, np.uint32)
    np.cumsum(counts, out=starts[1:])
    return frozen(starts)


def expanded(
    lines: bytes | memoryview, counts: Array, pieces_of: Callable[[bytes], tuple[bytes, Array]]
) -> StringRows:
    """Rows of `counts` lines, with each line replaced by its pieces.

    `pieces_of` gets only the distinct lines, so it may be slow. It gives their pieces, and how many each has.
    """
    ids, distinct = intern(lines)
    pieces, piece_counts = pieces_of(distinct.lines.tobytes())
    numbers, table = intern(pieces, distinct.size)
    ids, counts = _substitute(ids, counts, numbers, starts_of(piece_counts))
    return StringRows(table, ids, starts_of(counts))


def renumber(stream: StringRows, order: Array) -> StringRows:
    """Number the words as `order` lists them, overwriting the stream's ids."""
    numbers = np.empty(stream.table.size, np.uint32)
    numbers[order] = np.arange(len(order))
    _translate(stream.ids, numbers)
    return StringRows(reordered(stream.table, order, numbers), frozen(stream.ids), stream.starts)


def concatenate(parts: Sequence[tuple[StringRows, Array]]) -> StringRows:
    """The chosen rows of each stream, without the words that only the other rows held."""
    starts = starts_of(np.concatenate([np.diff(stream.starts)[rows] for stream, rows in parts]))
    used = [np.flatnonzero(_strings_in(stream, rows)) for stream, rows in parts]
    numbers, table = intern(b"".join(map(select, (stream.table for stream, _ in parts), used)))
    ids, size, first = np.empty(starts[-1], np.uint32), 0, 0
    for (stream, rows), words in zip(parts, used, strict=True):
        translation = np.empty(stream.table.size, np.uint32)
        translation[words] = numbers[first : first + len(words)]
        size = _copy_rows(stream, rows, translation, ids, size)
        first += len(words)
    return StringRows(table, ids, starts)


@kernel
def _substitute(ids: Array, counts: Array, pieces: Array, starts: Array) -> tuple[Array, Array]:
    size = 0
    for string_id in ids:
        size += np.int64(starts[string_id + 1]) - starts[string_id]
    result, new_counts = np.empty(size, np.uint32), np.empty(len(counts), np.uint32)
    at = size = 0
    for row in range(len(counts)):
        row_start = size
        for string_id in ids[at : at + counts[row]]:
            for piece in range(starts[string_id], starts[string_id + 1]):
                result[size] = pieces[piece]
                size += 1
        at += counts[row]
        new_counts[row] = size - row_start
    return result, new_counts


@kernel
def _translate(ids: Array, numbers: Array) -> None:
    for at in range(len(ids)):
        ids[at] = numbers[ids[at]]


@kernel
def _strings_in(stream: StringRows, rows: Array) -> Array:
    used = np.zeros(len(stream.table.starts) - 1, np.bool_)
    for row in rows:
        for at in range(stream.starts[row], stream.starts[row + 1]):
            used[stream.ids[at]] = True
    return used


@kernel
def _copy_rows(stream: StringRows, rows: Array, translation: Array, ids: Array, size: int) -> int:
    for row in rows:
        for at in range(stream.starts[row], stream.starts[row + 1]):
            ids[size] = translation[stream.ids[at]]
            size += 1
    return size


@kernel
def invert(rows: StringRows, group_of_string: Array, groups: int, fields: int) -> tuple[Array, Array]:
    """For each group of strings and each field, the documents of all its occurrences, in order.

    There is a row for each field of each document. The list of a group and field has the number
    group x fields + field. Returns where each list starts, and the lists end to end. It is a counting sort.
    """
    string_ids, row_starts = rows.ids, rows.starts
    cursors = np.zeros(groups * fields + 2, np.uint32)
    for row in range(len(row_starts) - 1):
        field = row % fields
        for index in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + 1])):
            cursors[np.uint64(group_of_string[string_ids[index]] * fields + field + 2)] += 1
    for cursor in range(2, len(cursors)):
        cursors[cursor] += cursors[cursor - 1]

    docs = np.empty(len(string_ids), np.uint32)
    for row in range(len(row_starts) - 1):
        doc, field = divmod(row, fields)
        for index in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + 1])):
            list_cursor = np.uint64(group_of_string[string_ids[index]] * fields + field + 1)
            docs[cursors[list_cursor]] = doc
            cursors[list_cursor] += 1
    return cursors[:-1], docs  # each cursor has moved from its list's start to the next one's
