"""The forms in each field of each document, in order. Lists are inverted from them, and phrases read them."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import varints
from bm25_service.arrays.spool import Spool
from bm25_service.arrays.string_rows import starts_of
from bm25_service.jit import Array, frozen, kernel, signed

PADDING = 128  # bytes after the last row, since the search for a phrase reads ahead of its place

_BYTES_AT_ONCE = 1 << 20  # decoded tokens take up to four times this, and are reused while still cached


class Tokens(NamedTuple):
    """A *row* is one field of one document. Its number is doc x the number of fields + field."""

    codes: Array  # form ids as varints, row after row
    starts: Array  # where each row starts in `codes`, and where the last one ends


class DecodedRows(NamedTuple):
    form_ids: Array
    starts: Array  # where each row starts in `form_ids`, and where the last one ends


def encode_tokens(
    pieces: Iterable[DecodedRows], new_ids: Array, spans: Array, folder: Path | None
) -> tuple[Tokens, Array]:
    """Store the rows under their forms' new ids. Also return each row's length, which leaves wholes out."""
    codes = Spool(np.uint8, folder)
    sizes, lengths = Spool(np.uint32, None), Spool(np.uint32, None)
    for rows in pieces:
        for spool, piece in zip((codes, sizes, lengths), _encode(rows, new_ids, spans), strict=True):
            spool.append(piece)
    codes.append(np.zeros(PADDING, np.uint8))
    return Tokens(codes.joined(), starts_of(sizes.joined())), lengths.joined()


def decode_rows(tokens: Tokens, rows: Array, new_ids: Array | None = None) -> Iterator[DecodedRows]:
    """Read some rows, a piece at a time. If `new_ids` is given, the forms are renumbered by it."""
    ends = np.cumsum(tokens.starts[rows + 1] - tokens.starts[rows], dtype=np.int64)
    cuts = np.flatnonzero(np.diff(ends // _BYTES_AT_ONCE)) + 1
    for first, end in pairwise([0, *cuts.tolist(), len(rows)]):
        form_ids, starts = _decode(tokens, rows[first:end])
        yield DecodedRows(form_ids if new_ids is None else new_ids.take(form_ids), frozen(starts))


@kernel
def count_forms(form_ids: Array, counts: Array) -> None:
    """Add to each form's count. np.bincount would first copy the ids to 64 bits."""
    for form_id in form_ids:
        counts[form_id] += 1


@kernel
def _encode(rows: DecodedRows, new_ids: Array, spans: Array) -> tuple[Array, Array, Array]:
    codes = np.empty(varints.MAX_WIDTH * len(rows.form_ids) + varints.PADDING, np.uint8)
    sizes = np.empty(len(rows.starts) - 1, np.uint32)
    lengths = np.empty(len(sizes), np.uint32)
    at = 0
    for row in range(len(sizes)):
        row_start = at
        wholes = 0
        for token in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
            form_id = new_ids[rows.form_ids[token]]
            at = varints.write(codes, at, signed(form_id))
            if len(spans):
                wholes += spans[form_id] > 0
        sizes[row] = at - row_start
        lengths[row] = signed(rows.starts[row + 1]) - rows.starts[row] - wholes
    return codes[:at], sizes, lengths


@kernel
def _decode(tokens: Tokens, rows: Array) -> tuple[Array, Array]:
    most = 0
    for row in rows:
        most += signed(tokens.starts[row + 1]) - tokens.starts[row]
    form_ids = np.empty(most, np.uint32)
    starts = np.zeros(len(rows) + 1, np.uint32)
    size = 0
    for index, row in enumerate(rows):
        at, end = signed(tokens.starts[row]), signed(tokens.starts[row + 1])
        while at < end:
            form_ids[np.uint64(size)], at = varints.read(tokens.codes, at)
            size += 1
        starts[index + 1] = size
    return form_ids[:size], starts
