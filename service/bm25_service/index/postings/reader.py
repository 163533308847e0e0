"""All that a query may ask of one segment's posting lists.

A *cursor* is a place in one list. A query opens it, and moves it on a window of documents at a time. A list
is read in one of two ways: a sparse one as arrays of postings, and a dense one as bitmaps.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_table import ABSENT, find_all
from bm25_service.index.doc_ids import Docs
from bm25_service.index.postings.dense import SPARSE, dense_posting
from bm25_service.index.postings.lists import MAX_STORED_TF, Postings
from bm25_service.jit import Array, Record, inline_step, step
from bm25_service.jit.intrinsics import choose, prefetch

_CACHE_LINE = 64  # bytes
_PREFETCHED_TFS = 16 * _CACHE_LINE  # more would push the window's sums out of the cache

# A cursor is a record with these columns. A query adds columns of its own, and reads only the first three.
CURSOR_COLUMNS = [
    ("field", np.int64),
    ("max_impact_tf", np.int64),  # no document of the list outscores one of this tf and length
    ("max_impact_length", np.int64),
    ("term_id", np.int64),
    ("dense_row", np.int64),
    ("window_start", np.int64),  # a sparse list's postings in the current window
    ("window_end", np.int64),
    ("list_end", np.int64),
]


class PostingsReader(NamedTuple):
    lists: Postings
    tokens: Array  # the forms in each field of each document, in order
    token_starts: Array
    fields: int


class SparsePostings(NamedTuple):
    docs: Docs
    tfs: Array  # as stored; see `tf_bound`
    length_codes: Array


class DenseWindow(NamedTuple):
    """Bitmaps that start at a window's first document, and go on to the segment's end."""

    held: Bitmap
    strong: Bitmap  # any other posting has tf 1, and at least the length that `plain_length_code` stands for
    plain_length_code: int
    ranks: Array


# Whole lists


@step
def find_terms(reader: PostingsReader, lines: Array, term_ids: Array) -> None:
    """Write the term_id of each line, or ABSENT, to `term_ids`."""
    find_all(reader.lists.dictionary, lines, term_ids)


@step
def count_docs(reader: PostingsReader, term_id: int, field: int) -> int:
    """The length of a list, deleted documents included."""
    list_id = term_id * reader.fields + field
    row = reader.lists.dense.rows[list_id]
    if row != SPARSE:
        return int(reader.lists.dense.sizes[row])
    return len(_sparse_docs(reader, list_id))


@step
def count_docs_among(reader: PostingsReader, term_id: int, field: int, among: Bitmap) -> int:
    list_id = term_id * reader.fields + field
    row = reader.lists.dense.rows[list_id]
    if row != SPARSE:
        return bitmaps.count_common(among, reader.lists.dense.held[row])
    count = 0
    for doc in _sparse_docs(reader, list_id):
        count += bitmaps.has(among, doc)
    return count


@step
def find_docs(reader: PostingsReader, term_id: int, fields: Array, found: Bitmap) -> None:
    """Overwrite `found` with the documents that hold a term, which may be ABSENT, in any of the fields."""
    found[:] = 0
    if term_id == ABSENT:
        return
    for field in fields:
        list_id = term_id * reader.fields + field
        row = reader.lists.dense.rows[list_id]
        if row == SPARSE:
            bitmaps.add_all(found, _sparse_docs(reader, list_id))
        else:
            bitmaps.unite(found, reader.lists.dense.held[row])


@inline_step
def _sparse_docs(reader: PostingsReader, list_id: int) -> Docs:
    return reader.lists.docs[reader.lists.starts[list_id] : reader.lists.starts[list_id + 1]]


# Cursors


@step
def open_cursor(reader: PostingsReader, cursor: Record, term_id: int, field: int) -> None:
    """Its window is the whole list at first. An ABSENT term gives an empty list."""
    cursor.term_id = term_id
    cursor.field = field
    if term_id == ABSENT:
        cursor.window_start = cursor.window_end = cursor.list_end = cursor.max_impact_tf = 0
        cursor.dense_row = SPARSE
        return
    lists = reader.lists
    list_id = term_id * reader.fields + field
    cursor.window_start = lists.starts[list_id]
    cursor.window_end = cursor.list_end = lists.starts[list_id + 1]
    cursor.dense_row = lists.dense.rows[list_id]
    cursor.max_impact_tf = lists.max_impacts[list_id, 0]
    cursor.max_impact_length = lists.max_impacts[list_id, 1]


@step
def is_empty(cursor: Record) -> bool:
    return bool(cursor.max_impact_tf == 0)


@step
def is_dense(cursor: Record) -> bool:
    return bool(cursor.dense_row != SPARSE)


@step
def end_window_before(reader: PostingsReader, cursor: Record, doc: int) -> None:
    if not is_dense(cursor):
        cursor.window_end = _first_at_or_after(reader.lists.docs, cursor.window_start, cursor.list_end, doc)


@step
def end_window_after(cursor: Record, postings: int) -> None:
    """For a caller that has read `sparse_postings`, and so knows how many of them lie in the window."""
    cursor.window_end = cursor.window_start + np.int64(postings)


@step
def next_window(cursor: Record) -> None:
    cursor.window_start = cursor.window_end


@inline_step
def sparse_postings(reader: PostingsReader, cursor: Record) -> SparsePostings:
    """From the start of the cursor's window to the end of its list."""
    lists = reader.lists
    start, end = cursor.window_start, cursor.list_end
    return SparsePostings(lists.docs[start:end], lists.tfs[start:end], lists.length_codes[start:end])


@inline_step
def dense_window(reader: PostingsReader, cursor: Record, first_doc: int) -> DenseWindow:
    dense = reader.lists.dense
    row = cursor.dense_row
    block = first_doc >> 6
    return DenseWindow(
        dense.held[row, block:],
        dense.strong[row, block:],
        dense.plain_length_codes[row],
        dense.ranks[row, block:],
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
def dense_tf(reader: PostingsReader, dense_list: int, doc: int) -> tuple[int, int]:
    """The document's stored tf in a dense list, or 0, and whether its posting is strong."""
    return dense_posting(reader.lists.dense, dense_list, doc)


@step
def tf_bound(stored_tf: int, max_impact_tf: int) -> int:
    """The most that a stored tf can stand for. Only a very large one is not exact."""
    return max_impact_tf if stored_tf == MAX_STORED_TF else stored_tf


@step
def term_frequency(reader: PostingsReader, cursor: Record, doc: int) -> int:
    """The exact tf, or 0, of a document in the cursor's window."""
    lists = reader.lists
    if is_dense(cursor):
        tf = dense_tf(reader, cursor.dense_row, doc)[0]
    else:
        start, end = cursor.window_start, cursor.window_end
        posting = np.uint64(min(_first_at_or_after(lists.docs, start, end, doc), end - 1))
        tf = lists.tfs[posting] if start < end and lists.docs[posting] == doc else 0
    if tf == MAX_STORED_TF:
        key = (cursor.term_id * reader.fields + cursor.field) << 32 | doc
        tf = lists.large_tfs[_first_at_or_after(lists.large_keys, 0, len(lists.large_keys), key)]
    return tf


@step
def _first_at_or_after(values: Array, start: int, end: int, value: int) -> int:
    """A binary search without branches, which the CPU would guess wrong half the time."""
    count = end - start
    while count > 1:
        half = count >> 1
        start = choose(values[np.uint64(start + half - 1)] < value, start + half, start)
        count -= half
    return choose(values[np.uint64(start)] < value, start + 1, start) if count else start


# Positions


@step
def holds_phrase(reader: PostingsReader, doc: int, field: int, term_ids: Array, borders: Array) -> bool:
    """Whether two or more terms stand side by side in a field. The time is linear; see `arrays.kmp`."""
    lists = reader.lists
    tokens = _field_tokens(reader, doc, field)
    if len(tokens) < len(term_ids):
        return False
    for term_id in term_ids:
        if term_id == ABSENT:
            return False
    # Most documents lack even the first two terms in a row, and this loop compiles to vector code.
    has_opening = False
    for start in range(len(tokens) - len(term_ids) + 1):
        is_first = _is_term(lists, term_ids[0], tokens[start])
        has_opening |= is_first & _is_term(lists, term_ids[1], tokens[start + 1])
    if has_opening:
        matched = 0
        for token in tokens:
            while matched and not _is_term(lists, term_ids[matched], token):
                matched = borders[matched - 1]
            matched += _is_term(lists, term_ids[matched], token)
            if matched == len(term_ids):
                return True
    return False


@step
def holds_term(reader: PostingsReader, doc: int, field: int, term_id: int) -> bool:
    is_held = False
    if term_id != ABSENT:
        for token in _field_tokens(reader, doc, field):
            is_held |= _is_term(reader.lists, term_id, token)
    return is_held


@inline_step
def _field_tokens(reader: PostingsReader, doc: int, field: int) -> Array:
    row = doc * reader.fields + field
    return reader.tokens[reader.token_starts[row] : reader.token_starts[row + 1]]


@step
def _is_term(lists: Postings, term_id: int, form: int) -> bool:
    """A term's forms are numbered side by side, so this is one check of a range."""
    first = lists.first_forms[term_id]
    return bool(np.uint32(form - first) < np.uint32(lists.first_forms[term_id + 1] - first))
