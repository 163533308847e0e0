"""How posting lists are stored, and how they are built from a segment's tokens.

They hold integer counts only, so the same lists serve every k1, b, IDF and formula.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays.string_rows import StringRows, invert, starts_of
from bm25_service.arrays.string_table import StringTable
from bm25_service.index.doc_ids import Docs
from bm25_service.index.lengths import CODED_LENGTHS
from bm25_service.index.postings.dense import SPARSE, DenseLists, build_dense_lists
from bm25_service.jit import Array, frozen, kernel

MAX_STORED_TF = 255  # it means "at least this many": the true tf is then in `large_tfs`


class Postings(NamedTuple):
    """One list for each term and field. A list's id is term_id x the number of fields + field."""

    dictionary: StringTable  # from a term to its term_id
    first_forms: Array  # term t stands for the forms from first_forms[t] up to first_forms[t + 1]
    dense: DenseLists
    starts: Array  # where each list starts in the next three arrays; a dense list is empty there
    docs: Docs
    tfs: Array
    length_codes: Array
    max_impacts: Array  # [list, tf or length]: a made-up document that no document of the list can outscore
    large_keys: Array  # list id x 2^32 + doc, for each posting with MAX_STORED_TF, in order
    large_tfs: Array


def build_postings(
    forms: StringRows, dictionary: StringTable, term_of_form: Array, length_codes: Array
) -> Postings:
    """`forms` has a row for each field of each document, and is numbered in the order of the terms."""
    fields, padded_docs = length_codes.shape
    first_forms = starts_of(np.bincount(term_of_form, minlength=dictionary.size).astype(np.uint32))
    starts, docs = invert(forms, term_of_form, dictionary.size, fields)
    tfs, posting_codes, max_impacts, large = _count_repeats(starts, docs, length_codes)
    dense = build_dense_lists(starts, docs, tfs, posting_codes, padded_docs >> 6)
    size = _keep_sparse(dense.rows, starts, docs, tfs, posting_codes)
    arrays = starts, docs[:size].copy(), tfs[:size].copy(), posting_codes[:size].copy(), max_impacts
    return Postings(dictionary, first_forms, dense, *map(frozen, (*arrays, large[0].copy(), large[1].copy())))


@kernel
def _count_repeats(starts: Array, docs: Docs, length_codes: Array) -> tuple[Array, Array, Array, Array]:
    """Turn each run of one document into a posting, in place, and find each list's max impact.

    A score rises with tf / (1 - b + b x length/avgdl), which is 1 / ((1 - b)/tf + b/avgdl x length/tf).
    So it rises with tf, and falls with length/tf. The max impact has the list's largest tf and its smallest
    length/tf, and therefore bounds the list for every b and avgdl.
    """
    tfs = np.empty(len(docs), np.uint8)
    posting_codes = np.empty(len(docs), np.uint8)
    max_impacts = np.zeros((len(starts) - 1, 2), np.uint32)
    large = np.empty((2, len(docs) // MAX_STORED_TF), np.int64)  # their keys, and their tfs
    size = first = large_count = 0
    for list_id in range(len(max_impacts)):
        field_codes = length_codes[list_id % len(length_codes)]
        end = starts[list_id + 1]
        previous_doc = -1
        tf = max_tf = 0
        min_length_per_tf = 2.0**32
        for token in range(np.uint64(first), np.uint64(end)):
            # Without a branch: a new document starts a posting, and a repeat writes the last one again.
            doc = docs[token]
            size += doc != previous_doc
            tf = 1 + tf * (doc == previous_doc)
            previous_doc = doc
            posting = np.uint64(size - 1)
            code = field_codes[doc]
            docs[posting] = doc
            tfs[posting] = min(tf, MAX_STORED_TF)
            posting_codes[posting] = code
            if tf >= MAX_STORED_TF:
                large_count += tf == MAX_STORED_TF
                large[0, large_count - 1] = list_id << 32 | doc
                large[1, large_count - 1] = tf
            max_tf = max(max_tf, tf)
            if CODED_LENGTHS[code] < min_length_per_tf * tf:
                min_length_per_tf = CODED_LENGTHS[code] / tf
        max_impacts[list_id, 0] = max_tf
        max_impacts[list_id, 1] = min(max_tf * min_length_per_tf, 2.0**31)
        starts[list_id + 1] = size
        first = end
    return tfs, posting_codes, max_impacts, large[:, :large_count]


@kernel
def _keep_sparse(dense_rows: Array, starts: Array, docs: Docs, tfs: Array, length_codes: Array) -> int:
    """Close the gaps that the dense lists leave, and return how many postings remain."""
    size = first = 0
    for list_id, row in enumerate(dense_rows):
        end = starts[list_id + 1]
        if row == SPARSE:
            for source in range(np.uint64(first), np.uint64(end)):
                target = np.uint64(size)
                docs[target] = docs[source]
                tfs[target] = tfs[source]
                length_codes[target] = length_codes[source]
                size += 1
        starts[list_id + 1] = size
        first = end
    return size
