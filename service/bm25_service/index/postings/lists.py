"""Inverted lists. They hold integer counts only, so they serve every k1, b, IDF and formula."""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays.string_rows import StringRows, starts_of
from bm25_service.arrays.string_table import StringTable
from bm25_service.index.postings.dense import SPARSE, DenseLists, build_dense_lists
from bm25_service.jit import Array, frozen, kernel

MAX_STORED_TF = 255  # a stored tf that means "at least this": the true count is then taken from the tokens
# What a posting's length code stands for: at most 4% under the true length, up to 190,000 terms. Bounds use
# it to save a cache miss for each posting. Scores never do.
CODED_LENGTHS = np.concatenate([np.arange(32), np.floor(32 * 1.04 ** np.arange(224))])


class Postings(NamedTuple):
    """One list for each word and field, numbered word x fields + field."""

    dictionary: StringTable
    first_forms: Array  # word w stands for the forms from first_forms[w] up to first_forms[w + 1]
    dense: DenseLists
    starts: Array  # where each list starts in the next three arrays; a dense list is empty there
    docs: Array
    tfs: Array
    length_codes: Array
    max_impacts: Array  # [list, tf or length] of a made-up document that no document of the list can outscore


def build_postings(
    stream: StringRows, vocabulary: StringTable, word_of_form: Array, codes: Array
) -> Postings:
    """Invert a stream whose forms are numbered in the order of their words. `codes` are by field."""
    fields, slots = codes.shape
    first_forms = starts_of(np.bincount(word_of_form, minlength=vocabulary.size).astype(np.uint32))
    starts, docs = invert(stream, word_of_form, vocabulary.size, fields)
    tfs, posting_codes, max_impacts = _count_repeats(starts, docs, codes)
    dense = build_dense_lists(starts, docs, tfs, posting_codes, slots >> 6)
    size = _keep_sparse(dense.rows, starts, docs, tfs, posting_codes)
    arrays = starts, docs[:size].copy(), tfs[:size].copy(), posting_codes[:size].copy(), max_impacts
    return Postings(vocabulary, first_forms, dense, *map(frozen, arrays))


def length_codes(lengths: Array) -> Array:
    return frozen((np.searchsorted(CODED_LENGTHS, lengths, side="right") - 1).astype(np.uint8))


@kernel
def invert(stream: StringRows, word_of_form: Array, words: int, fields: int) -> tuple[Array, Array]:
    """A counting sort of the tokens by list: where each list starts, and the document of each token.

    The stream has one row for each field of each document.
    """
    tokens, row_starts = stream.ids, stream.starts
    cursors = np.zeros(words * fields + 2, np.uint32)
    for row in range(len(row_starts) - 1):
        field = row % fields
        for at in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + 1])):
            cursors[np.uint64(word_of_form[tokens[at]] * fields + field + 2)] += 1
    for at in range(2, len(cursors)):
        cursors[at] += cursors[at - 1]

    docs = np.empty(len(tokens), np.uint32)
    for row in range(len(row_starts) - 1):
        doc, field = divmod(row, fields)
        for at in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + 1])):
            entry = np.uint64(word_of_form[tokens[at]] * fields + field + 1)
            docs[cursors[entry]] = doc
            cursors[entry] += 1
    return cursors[:-1], docs  # each cursor has moved from its list's start to the next one's


@kernel
def _count_repeats(starts: Array, docs: Array, codes: Array) -> tuple[Array, Array, Array]:
    """Turn each run of one document into a posting, in place, and find each list's peak.

    Scores rise with tf / (1 - b + b x length/avgdl) = 1 / ((1 - b)/tf + b/avgdl x length/tf). The peak has
    the largest tf at the least length for each occurrence, so it bounds the list for every b and avgdl.
    """
    tfs, posting_codes = np.empty(len(docs), np.uint8), np.empty(len(docs), np.uint8)
    max_impacts, size, first = np.zeros((len(starts) - 1, 2), np.uint32), 0, 0
    for entry in range(len(max_impacts)):
        own_codes, end = codes[entry % len(codes)], starts[entry + 1]
        last, tf, top_tf, least_ratio = -1, 0, 0, 2.0**32
        for at in range(np.uint64(first), np.uint64(end)):
            doc = docs[at]
            size, tf, last = size + (doc != last), 1 + tf * (doc == last), doc
            posting, code = np.uint64(size - 1), own_codes[doc]
            docs[posting], tfs[posting], posting_codes[posting] = doc, min(tf, MAX_STORED_TF), code
            top_tf = max(top_tf, tf)
            if CODED_LENGTHS[code] < least_ratio * tf:
                least_ratio = CODED_LENGTHS[code] / tf
        max_impacts[entry, 0], max_impacts[entry, 1] = top_tf, min(top_tf * least_ratio, 2.0**31)
        starts[entry + 1], first = size, end
    return tfs, posting_codes, max_impacts


@kernel
def _keep_sparse(dense_rows: Array, starts: Array, docs: Array, tfs: Array, codes: Array) -> int:
    """Close the gaps that the dense lists leave, and return how many postings remain."""
    size = first = 0
    for entry, row in enumerate(dense_rows):
        end = starts[entry + 1]
        if row == SPARSE:
            for at in range(np.uint64(first), np.uint64(end)):
                to = np.uint64(size)
                docs[to], tfs[to], codes[to] = docs[at], tfs[at], codes[at]
                size += 1
        starts[entry + 1], first = size, end
    return size
