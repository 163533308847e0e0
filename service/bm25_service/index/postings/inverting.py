"""Build posting lists from a segment's tokens, by a counting sort.

An *occurrence* is a token as a list sees it: doc x 2, plus 1 if it is not of its term's main form. The
occurrences of a whole segment would take more memory than its index. So the terms are cut into *ranges*, and
each range takes a pass over the tokens of a field, after which its lists are written out.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps, varints
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.spool import Spool
from bm25_service.arrays.string_rows import starts_of
from bm25_service.index.doc_ids import Docs
from bm25_service.index.postings import dense, sparse
from bm25_service.index.postings.dense import DenseLists
from bm25_service.index.postings.lists import KEY, KEY_SHIFT, TF, Postings
from bm25_service.index.postings.sparse import SparseLists
from bm25_service.index.tokens import Tokens
from bm25_service.index.vocabulary import Numbering, is_main_form
from bm25_service.jit import Array, frozen, kernel, signed, step

# A range takes about 7 bytes for each of its tokens, and a pass some nanoseconds for each of the segment's.
# At this size a merge of a million passages needs 70 MB and seven passes, and a seal one pass.
_TOKENS_PER_RANGE = 8 << 20
_BYTES_AT_ONCE = 1024  # of a row, which are decoded before any is sorted

_SPARSE_POSTINGS, _DENSE_ROWS, _DENSE_TFS, _LARGE_TFS = range(4)  # what `_Output.sizes` counts


class _Range(NamedTuple):
    """The lists of one field for the ids from `first_id` up to `end_id`."""

    field: int
    first_id: int
    end_id: int
    first_number: int  # of the first list
    is_term: Bitmap
    counts: Array  # by id, over all fields
    length_codes: Array  # [field, doc]
    most_sparse: int


class _Output(NamedTuple):
    """One range's lists, in arrays that are large enough. Its ranks count from its own first tf."""

    sizes: Array
    sparse_sizes: Array  # for each list
    sparse_postings: Array
    dense: DenseLists
    large_tfs: Array


def build_postings(
    tokens: Tokens, is_term: Bitmap, numbering: Numbering, length_codes: Array, folder: Path | None
) -> Postings:
    """The large arrays are spooled to `folder`, if there is one."""
    blocks = length_codes.shape[1] >> 6
    sparse_sizes, sparse_postings = Spool(np.uint32, None), Spool(np.uint8, folder)
    summaries, dense_tfs, large_tfs = Spool(np.int64, None), Spool(np.uint8, folder), Spool(np.int64, folder)
    held, strong, ranks = Spool(np.int64, folder), Spool(np.int64, folder), Spool(np.uint32, folder)
    for each in _ranges(is_term, numbering, length_codes):
        output = _invert(tokens, each)
        postings, rows, tfs, large = output.sizes.tolist()
        sparse_sizes.append(output.sparse_sizes)
        sparse_postings.append(output.sparse_postings[: sparse.POSTING_BYTES * postings])
        summaries.append(output.dense.summaries[:rows])
        held.append(output.dense.held[:rows])
        strong.append(output.dense.strong[:rows])
        ranks.append(output.dense.ranks[:rows] + dense_tfs.size)
        dense_tfs.append(output.dense.tfs[:tfs])
        large_tfs.append(output.large_tfs[:large])
        del output  # before the next one is made
    sparse_postings.append(np.zeros(sparse.PADDING, np.uint8))
    dense_tfs.append(np.zeros(1, np.uint8))  # so that `dense_posting` always has a first tf to read

    shape = (summaries.size // dense.SUMMARY_COLUMNS, blocks)
    all_large = large_tfs.joined().reshape(-1, 2)
    return Postings(
        SparseLists(starts_of(sparse_sizes.joined()), sparse_postings.joined()),
        DenseLists(
            summaries.joined().reshape(-1, dense.SUMMARY_COLUMNS),
            held.joined().reshape(shape),
            strong.joined().reshape(shape),
            ranks.joined().reshape(shape),
            dense_tfs.joined(),
        ),
        all_large,
        frozen(np.array([all_large[:, TF].max(initial=sparse.MAX_TF)])),
    )


def _ranges(is_term: Bitmap, numbering: Numbering, length_codes: Array) -> Iterator[_Range]:
    """In the order of the lists' numbers. A term and its forms are never in different ranges."""
    _, term_ids, counts = numbering
    range_of_term = np.cumsum(counts[term_ids[:-1]]) // _TOKENS_PER_RANGE
    cuts = term_ids[np.flatnonzero(range_of_term[1:] != range_of_term[:-1]) + 1].tolist()
    most_sparse = dense.most_sparse_postings(length_codes.shape[1] >> 6)
    for field in range(len(length_codes)):
        for first, end in pairwise([0, *cuts, len(counts)]):
            yield _Range(
                field, first, end, field * len(counts) + first, is_term, counts, length_codes, most_sparse
            )


@kernel
def _invert(tokens: Tokens, lists: _Range) -> _Output:
    size = lists.end_id - lists.first_id
    starts = np.zeros(size + 1, np.uint32)
    targets = np.empty(size, np.uint32)
    most_postings, most_dense = _plan(lists, starts, targets)
    ends = starts[:-1].copy()
    occurrences = np.empty(starts[-1], np.uint32)
    _sort_occurrences(tokens, lists, targets, ends, occurrences, np.empty(_BYTES_AT_ONCE, np.uint32))

    docs = lists.length_codes.shape[1]
    shape = (most_dense, docs >> 6)
    output = _Output(
        np.zeros(4, np.int64),
        np.zeros(size, np.uint32),
        np.empty(sparse.POSTING_BYTES * most_postings + sparse.PADDING, np.uint8),
        DenseLists(
            np.zeros((most_dense, dense.SUMMARY_COLUMNS), np.int64),
            np.empty(shape, np.int64),
            np.empty(shape, np.int64),
            np.empty(shape, np.uint32),
            np.empty(most_postings + 1, np.uint8),
        ),
        np.empty((most_postings // (sparse.MAX_TF - 1), 2), np.int64),
    )
    _write_lists(
        lists, starts, ends, occurrences, np.empty((3, docs), np.uint32), np.empty(256, np.int64), output
    )
    return output


@step
def _plan(lists: _Range, starts: Array, targets: Array) -> tuple[int, int]:
    """Make room for each list's occurrences, and return the most postings and dense lists that there can be.

    A token's *target* is its term's place in the range x 2, plus 1 if it also goes into its form's list.
    """
    most_postings = most_dense = term = 0
    for index in range(len(targets)):
        id = lists.first_id + index
        room = most = signed(lists.counts[id])
        is_other_form = False
        if bitmaps.has(lists.is_term, id):
            term = index
        elif index == term + 1:
            room = 0  # the main form's exceptions come from the term's occurrences
            most = signed(lists.counts[id - 1])
        else:
            is_other_form = True
        targets[index] = 2 * term + is_other_form
        starts[index + 1] = starts[index] + room
        most_postings += most
        most_dense += most > lists.most_sparse
    return most_postings, most_dense


@step
def _sort_occurrences(
    tokens: Tokens, lists: _Range, targets: Array, ends: Array, occurrences: Array, chosen: Array
) -> None:
    """Append each token of the range to its lists, whose `ends` move on.

    Whether a token is in the range is too hard for the CPU to guess. So those that are go to `chosen` first,
    without a branch. The indexes are unsigned for speed (see `jit`).
    """
    fields = len(lists.length_codes)
    for doc in range((len(tokens.starts) - 1) // fields):
        row = doc * fields + lists.field
        at, row_end = signed(tokens.starts[row]), signed(tokens.starts[row + 1])
        while at < row_end:
            count = 0
            piece_end = min(row_end, at + len(chosen))
            while at < piece_end:
                form_id, at = varints.read(tokens.codes, at)
                chosen[np.uint64(count)] = form_id - lists.first_id
                count += int(np.uint64(form_id - lists.first_id) < np.uint64(len(targets)))
            for form in chosen[:count]:
                term = np.uint64(targets[form] >> 1)
                is_other_form = targets[form] & 1
                occurrences[ends[term]] = 2 * doc + is_other_form
                ends[term] += 1
                if is_other_form:
                    occurrences[ends[form]] = 2 * doc
                    ends[form] += 1


@step
def _write_lists(
    lists: _Range,
    starts: Array,
    ends: Array,
    occurrences: Array,
    scratch: Array,
    histogram: Array,
    output: _Output,
) -> None:
    docs, tfs, other_tfs = scratch[0], scratch[1], scratch[2]
    length_codes = lists.length_codes[lists.field]
    size = 0
    for index in range(len(ends)):
        are_exceptions = is_main_form(lists.is_term, lists.first_id + index)
        if are_exceptions:  # the scratch space still holds the postings of the term
            size = _keep_exceptions(docs[:size], tfs, other_tfs)
        else:
            size = _count_repeats(occurrences[starts[index] : ends[index]], docs, tfs, other_tfs)
        number = lists.first_number + index
        if size > lists.most_sparse:
            summary = output.dense.summaries[output.sizes[_DENSE_ROWS]]
            if not are_exceptions:  # Those bound nothing. With no short documents, "plain" means a stored 1.
                dense.summarize(summary, docs[:size], tfs, length_codes, histogram)
            _write_dense(output, number, docs[:size], tfs, length_codes)
        else:
            output.sparse_sizes[index] = size
            _write_sparse(output, number, docs[:size], tfs)


@step
def _count_repeats(occurrences: Array, docs: Docs, tfs: Array, other_tfs: Array) -> int:
    """Turn each run of one document into a posting, and return their count.

    There is no branch: a new document starts a posting, and a repeat writes the last one again.
    """
    size = tf = other_tf = 0
    previous_doc = -1
    for occurrence in occurrences:
        doc = signed(occurrence >> 1)
        repeat_mask = -signed(doc == previous_doc)
        size += 1 + repeat_mask
        tf = (tf & repeat_mask) + 1
        other_tf = (other_tf & repeat_mask) + (occurrence & 1)
        posting = np.uint64(size - 1)
        docs[posting] = doc
        tfs[posting] = tf
        other_tfs[posting] = other_tf
        previous_doc = doc
    return size


@step
def _keep_exceptions(docs: Docs, tfs: Array, other_tfs: Array) -> int:
    """Turn a term's postings into its main form's exceptions, in place, and return their count."""
    size = 0
    for posting in range(len(docs)):
        docs[np.uint64(size)] = docs[posting]
        tfs[np.uint64(size)] = tfs[posting] - other_tfs[posting] + 1
        size += other_tfs[posting] > 0
    return size


@step
def _write_sparse(output: _Output, number: int, docs: Docs, tfs: Array) -> None:
    first = output.sizes[_SPARSE_POSTINGS]
    for posting in range(len(docs)):
        sparse.write_posting(
            output.sparse_postings, first + posting, signed(docs[posting]), signed(tfs[posting])
        )
        if tfs[posting] >= sparse.MAX_TF:
            _write_large(output, number, docs[posting], tfs[posting])
    output.sizes[_SPARSE_POSTINGS] += len(docs)


@step
def _write_dense(output: _Output, number: int, docs: Docs, tfs: Array, length_codes: Array) -> None:
    row = output.sizes[_DENSE_ROWS]
    output.dense.summaries[row, dense.LIST_NUMBER] = number
    output.dense.summaries[row, dense.SIZE] = len(docs)
    output.sizes[_DENSE_TFS] = dense.write_row(
        output.dense, row, docs, tfs, length_codes, output.sizes[_DENSE_TFS]
    )
    output.sizes[_DENSE_ROWS] += 1
    for posting in range(len(docs)):
        if tfs[posting] >= dense.MAX_TF:
            _write_large(output, number, docs[posting], tfs[posting])


@step
def _write_large(output: _Output, number: int, doc: int, tf: int) -> None:
    entry = output.large_tfs[output.sizes[_LARGE_TFS]]
    entry[KEY] = number << KEY_SHIFT | doc
    entry[TF] = tf
    output.sizes[_LARGE_TFS] += 1
