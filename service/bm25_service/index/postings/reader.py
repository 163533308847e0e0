"""All that a query may ask of one segment's posting lists. A list is named by a vocabulary id and a field.

A *cursor* is a place in one list. A query opens it, and moves it on a window of documents at a time. A list
is read in one of two ways: a sparse one posting by posting, and a dense one as bitmaps.

The cursor of a main form reads its term's list, whose bounds hold for the form too. Only `term_frequency`
then applies the exceptions.

A query may bring lists of its own (see `made`). Their cursors have no window, and are bounded as a whole.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.postings import dense, made, sparse
from bm25_service.index.postings.lists import KEY, KEY_SHIFT, TF, Postings
from bm25_service.index.vocabulary import is_main_form
from bm25_service.jit import Array, Record, inline_step, signed, step
from bm25_service.jit.intrinsics import popcount, prefetch

_CACHE_LINE = 64  # bytes
_PREFETCHED_TFS = 16 * _CACHE_LINE  # more would push the window's sums out of the cache
_LACKS_MAIN_FORM = 1  # as an exception's stored tf

# A cursor is a record with these columns. A query adds columns of its own, and reads only the first four.
CURSOR_COLUMNS = [
    ("field", np.int64),
    ("max_impact_tf", np.int64),  # no document of the list outscores one of this tf and length
    ("max_impact_length", np.int64),
    ("made_key", np.int64),  # the first key of a made list, or ABSENT
    ("list_number", np.int64),
    ("dense_row", np.int64),  # or ABSENT
    ("window_start", np.int64),  # a sparse list's postings in the current window
    ("window_end", np.int64),
    ("list_end", np.int64),
    ("has_exceptions", np.int64),  # They are the next list.
    ("exceptions_row", np.int64),
]


class PostingsReader(NamedTuple):
    lists: Postings
    is_term: Bitmap
    ids: int  # how many the vocabulary has
    made: Array  # the postings of the query's own lists


class _List(NamedTuple):
    """Where a list is stored."""

    number: int
    dense_row: int  # or ABSENT
    start: int  # of its sparse postings
    end: int


class DenseWindow(NamedTuple):
    """Bitmaps that start at a window's first document, and go on to the segment's end."""

    held: Bitmap
    strong: Bitmap  # any other posting has tf 1, and at least the length that `plain_length_code` stands for
    plain_length_code: int
    ranks: Array


# Whole lists


@step
def count_docs(reader: PostingsReader, id: int, field: int, among: Bitmap, is_everything: bool) -> int:
    """How many of some documents a list holds. It is quicker if they are known to be all that there are."""
    if id >= made.FIRST_ID:
        count = 0
        for row in made_rows(reader, made.first_key(id, field), 0, sparse.MAX_DOCS):
            count += bitmaps.has(among, made_doc(reader, row))
        return count
    has_exceptions = is_main_form(reader.is_term, id)
    number = field * reader.ids + id - has_exceptions
    stored = _locate(reader, number)
    if stored.dense_row == ABSENT:
        count = stored.end - stored.start
        if not is_everything:
            count = 0
            for index in range(stored.start, stored.end):
                count += bitmaps.has(among, sparse.read_posting(reader.lists.sparse.postings, index)[0])
    elif is_everything:
        count = reader.lists.dense.summaries[stored.dense_row, dense.SIZE]
    else:
        count = bitmaps.count_common(among, reader.lists.dense.held[stored.dense_row])
    return count - _count_lacking(reader, _locate(reader, number + 1), among) if has_exceptions else count


@step
def find_docs(reader: PostingsReader, ids: Array, fields: Array, found: Bitmap, scratch: Bitmap) -> None:
    """Overwrite `found` with the documents that hold any of the ids, which may be ABSENT, in some fields."""
    found[:] = 0
    for id in ids:
        if id == ABSENT:
            continue
        if id >= made.FIRST_ID:
            for field in fields:
                for row in made_rows(reader, made.first_key(id, field), 0, sparse.MAX_DOCS):
                    doc = made_doc(reader, row)
                    found[doc >> 6] |= 1 << (doc & 63)
            continue
        has_exceptions = is_main_form(reader.is_term, id)
        for field in fields:
            number = field * reader.ids + id - has_exceptions
            if has_exceptions:
                scratch[:] = 0
            _add_docs(reader, _locate(reader, number), scratch if has_exceptions else found)
            if has_exceptions:
                _remove_lacking(reader, _locate(reader, number + 1), scratch)
                bitmaps.unite(found, scratch)


@step
def _locate(reader: PostingsReader, number: int) -> _List:
    starts, summaries = reader.lists.sparse.starts, reader.lists.dense.summaries
    start, end = signed(starts[number]), signed(starts[number + 1])
    row = _find_row(summaries, dense.LIST_NUMBER, number) if start == end else ABSENT
    return _List(number, row, start, end)


@step
def _find_row(table: Array, column: int, value: int) -> int:
    """The row with this value in a sorted column, or ABSENT."""
    row = _first_row_from(table, column, value)
    return row if row < len(table) and table[row, column] == value else ABSENT


@step
def _first_row_from(table: Array, column: int, value: int) -> int:
    """The first row with this value or a higher one in a sorted column."""
    low, high = 0, len(table)
    while low < high:
        middle = (low + high) >> 1
        if table[middle, column] < value:
            low = middle + 1
        else:
            high = middle
    return low


@step
def _add_docs(reader: PostingsReader, stored: _List, docs: Bitmap) -> None:
    if stored.dense_row != ABSENT:
        bitmaps.unite(docs, reader.lists.dense.held[stored.dense_row])
    for index in range(stored.start, stored.end):
        doc = sparse.read_posting(reader.lists.sparse.postings, index)[0]
        docs[doc >> 6] |= 1 << (doc & 63)


@step
def _count_lacking(reader: PostingsReader, exceptions: _List, among: Bitmap) -> int:
    """How many of some documents hold the term, but not its main form."""
    count = 0
    if exceptions.dense_row != ABSENT:
        held, strong = (
            reader.lists.dense.held[exceptions.dense_row],
            reader.lists.dense.strong[exceptions.dense_row],
        )
        for block in range(len(among)):
            count += popcount(among[block] & held[block] & ~strong[block])
    for index in range(exceptions.start, exceptions.end):
        doc, tf = sparse.read_posting(reader.lists.sparse.postings, index)
        count += bitmaps.has(among, doc) & (tf == _LACKS_MAIN_FORM)
    return count


@step
def _remove_lacking(reader: PostingsReader, exceptions: _List, docs: Bitmap) -> None:
    if exceptions.dense_row != ABSENT:
        held, strong = (
            reader.lists.dense.held[exceptions.dense_row],
            reader.lists.dense.strong[exceptions.dense_row],
        )
        for block in range(len(docs)):
            docs[block] &= ~held[block] | strong[block]
    for index in range(exceptions.start, exceptions.end):
        doc, tf = sparse.read_posting(reader.lists.sparse.postings, index)
        docs[doc >> 6] &= ~(int(tf == _LACKS_MAIN_FORM) << (doc & 63))


@step
def made_rows(reader: PostingsReader, first_key: int, first_doc: int, end_doc: int) -> range:
    """The postings of a made list in a stretch of the documents."""
    return range(
        _first_row_from(reader.made, KEY, first_key + first_doc),
        _first_row_from(reader.made, KEY, first_key + end_doc),
    )


@step
def made_doc(reader: PostingsReader, row: int) -> int:
    return int(reader.made[row, KEY] & ((1 << KEY_SHIFT) - 1))


# Cursors


@step
def open_cursor(reader: PostingsReader, cursor: Record, id: int, field: int) -> None:
    """Its window is the whole list at first. ABSENT gives an empty list."""
    cursor.field = field
    cursor.window_start = cursor.window_end = cursor.list_end = 0
    cursor.max_impact_tf = cursor.has_exceptions = 0
    cursor.dense_row = cursor.made_key = ABSENT
    if id == ABSENT:
        return
    if id >= made.FIRST_ID:
        cursor.made_key = made.first_key(id, field)
        cursor.max_impact_length = 1
        for row in made_rows(reader, cursor.made_key, 0, sparse.MAX_DOCS):
            cursor.max_impact_tf = max(cursor.max_impact_tf, reader.made[row, TF])
        return
    cursor.has_exceptions = is_main_form(reader.is_term, id)
    stored = _locate(reader, field * reader.ids + id - cursor.has_exceptions)
    cursor.list_number = stored.number
    cursor.dense_row = stored.dense_row
    cursor.window_start = stored.start
    cursor.window_end = cursor.list_end = stored.end
    if cursor.has_exceptions:
        cursor.exceptions_row = _locate(reader, stored.number + 1).dense_row
    if is_dense(cursor):
        cursor.max_impact_tf = reader.lists.dense.summaries[stored.dense_row, dense.MAX_IMPACT_TF]
        cursor.max_impact_length = reader.lists.dense.summaries[stored.dense_row, dense.MAX_IMPACT_LENGTH]
    elif stored.start < stored.end:  # Each posting is bounded by itself, so a rough max impact will do.
        cursor.max_impact_tf = reader.lists.largest_sparse_tf[0]
        cursor.max_impact_length = 1


@step
def is_empty(cursor: Record) -> bool:
    return bool(cursor.max_impact_tf == 0)


@step
def is_dense(cursor: Record) -> bool:
    return bool(cursor.dense_row != ABSENT)


@step
def dense_share(reader: PostingsReader, cursor: Record) -> float:
    """About what share of the segment's documents a dense list holds."""
    lists = reader.lists.dense
    return float(lists.summaries[cursor.dense_row, dense.SIZE] / (64 * lists.held.shape[1]))


@step
def is_made(cursor: Record) -> bool:
    return bool(cursor.made_key != ABSENT)


@step
def end_window_before(reader: PostingsReader, cursor: Record, doc: int) -> None:
    postings = reader.lists.sparse.postings
    cursor.window_end = sparse.first_at_or_after(postings, cursor.window_start, cursor.list_end, doc)


@step
def end_window_at(cursor: Record, posting: int) -> None:
    """For a caller that has read through `sparse_range`, and so knows the first posting beyond the window."""
    cursor.window_end = posting


@step
def next_window(cursor: Record) -> None:
    cursor.window_start = cursor.window_end


@step
def sparse_range(cursor: Record) -> tuple[int, int]:
    """The postings from the start of the cursor's window to the end of its list."""
    return cursor.window_start, cursor.list_end


@step
def sparse_posting(reader: PostingsReader, posting: int, max_impact_tf: int) -> tuple[int, int]:
    """The doc, and the most that its tf can be. Only a large tf is not exact."""
    doc, tf = sparse.read_posting(reader.lists.sparse.postings, posting)
    return doc, max_impact_tf if tf == sparse.MAX_TF else tf


@inline_step
def dense_window(reader: PostingsReader, cursor: Record, first_doc: int) -> DenseWindow:
    lists = reader.lists.dense
    row = cursor.dense_row
    block = first_doc >> 6
    return DenseWindow(
        lists.held[row, block:],
        lists.strong[row, block:],
        lists.summaries[row, dense.PLAIN_LENGTH_CODE],
        lists.ranks[row, block:],
    )


@step
def prefetch_blocks(window: DenseWindow, block: int, blocks: int) -> None:
    """Start to load what follows these blocks: their ranks, and their place in the next window."""
    prefetch(window.held, blocks + block)
    prefetch(window.strong, blocks + block)
    prefetch(window.ranks, block)


@step
def prefetch_tfs(reader: PostingsReader, window: DenseWindow, blocks: int) -> None:
    """Start to load what `dense_tf` will read in this window."""
    first = window.ranks[0]
    for posting in range(first, min(first + _PREFETCHED_TFS, window.ranks[blocks - 1]), _CACHE_LINE):
        prefetch(reader.lists.dense.tfs, posting)


@step
def dense_list(cursor: Record) -> int:
    """What `dense_tf` takes. A loop that holds this need not read the cursor again for each document."""
    return int(cursor.dense_row)


@step
def dense_tf(reader: PostingsReader, dense_list: int, doc: int, max_impact_tf: int) -> tuple[int, int]:
    """The most that the document's tf in a dense list can be, and whether its posting is strong."""
    tf, is_strong = dense.dense_posting(reader.lists.dense, dense_list, doc)
    return max_impact_tf if tf == dense.MAX_TF else tf, is_strong


@step
def term_frequency(reader: PostingsReader, cursor: Record, doc: int) -> int:
    """The exact tf, or 0, of a document in the cursor's window."""
    if is_made(cursor):
        row = _find_row(reader.made, KEY, cursor.made_key + doc)
        return 0 if row == ABSENT else int(reader.made[row, TF])
    tf = _exact_tf(
        reader, _List(cursor.list_number, cursor.dense_row, cursor.window_start, cursor.window_end), doc
    )
    if cursor.has_exceptions and tf:
        number, starts = cursor.list_number + 1, reader.lists.sparse.starts
        exceptions = _List(number, cursor.exceptions_row, signed(starts[number]), signed(starts[number + 1]))
        stored = _exact_tf(reader, exceptions, doc)
        return stored - 1 if stored else tf
    return tf


@step
def _exact_tf(reader: PostingsReader, stored: _List, doc: int) -> int:
    lists = reader.lists
    if stored.dense_row == ABSENT:
        tf = sparse.stored_tf(lists.sparse.postings, stored.start, stored.end, doc)
        is_large = tf == sparse.MAX_TF
    else:
        tf = dense.dense_posting(lists.dense, stored.dense_row, doc)[0]
        is_large = tf == dense.MAX_TF
    if is_large:
        return int(lists.large_tfs[_find_row(lists.large_tfs, KEY, stored.number << KEY_SHIFT | doc), TF])
    return tf
