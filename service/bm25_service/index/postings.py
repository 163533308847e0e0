"""Inverted lists. They hold integer counts only, so they serve every k1, b, IDF and formula."""

from typing import NamedTuple

import numpy as np

from bm25_service.analysis.streams import Stream, starts_of
from bm25_service.analysis.vocabulary import Vocabulary
from bm25_service.index import bitmaps
from bm25_service.intrinsics import popcount
from bm25_service.jit import Array, frozen, kernel

MANY = 255  # a stored tf that means "at least this": the true count is then taken from the tokens
SPARSE = -1
DENSE_SHARE = 64  # a list that holds more than one document in this many also gets a bitmap
# What a posting's length code stands for: at most 4% under the true length, up to 190,000 terms. Bounds use
# it to save a cache miss for each posting. Scores never do.
CODED_LENGTHS = np.concatenate([np.arange(32), np.floor(32 * 1.04 ** np.arange(224))])


class Postings(NamedTuple):
    """One list for each word and field, numbered word x fields + field."""

    vocabulary: Vocabulary
    first_forms: Array  # word w stands for the forms from first_forms[w] up to first_forms[w + 1]
    starts: Array  # where each list starts in the next three arrays
    docs: Array
    tfs: Array
    length_codes: Array
    peaks: Array  # [list, tf or length] of a made-up document that no document of the list can outscore
    dense_rows: Array  # each list's row in the next two arrays, or SPARSE
    dense_bits: Array  # [row, word]
    dense_ranks: Array  # [row, word]: the index in `docs` of the first posting at or after that word


def build_postings(stream: Stream, vocabulary: Vocabulary, word_of_form: Array, lengths: Array) -> Postings:
    """Invert a stream whose forms are numbered in the order of their words."""
    fields = len(lengths)
    starts, docs, tfs = invert(stream, word_of_form, vocabulary.size, fields)
    dense = np.flatnonzero(np.diff(starts) > lengths.shape[1] // DENSE_SHARE)
    dense_rows = np.full(len(starts) - 1, SPARSE, np.int32)
    dense_rows[dense] = np.arange(len(dense))
    arrays = (
        starts_of(np.bincount(word_of_form, minlength=vocabulary.size).astype(np.uint32)),
        *(starts, docs, tfs),
        *_summarize(starts, docs, tfs, lengths, _length_codes(lengths)),
        dense_rows,
        *_ranked_bitmaps(starts, docs, dense, bitmaps.word_count(lengths.shape[1])),
    )
    return Postings(vocabulary, *map(frozen, arrays))


def _length_codes(lengths: Array) -> Array:
    return (np.searchsorted(CODED_LENGTHS, lengths, side="right") - 1).astype(np.uint8)


@kernel
def invert(stream: Stream, word_of_form: Array, words: int, fields: int) -> tuple[Array, Array, Array]:
    """A counting sort of the tokens by list. The stream has one row for each field of each document."""
    tokens, row_starts = stream.tokens, stream.starts
    # Side by side, so that a token costs one cache line: the last row seen plus 1, and a count or cursor.
    state = np.zeros((words * fields, 2), np.uint32)
    for row in range(len(row_starts) - 1):
        field = row % fields
        for at in range(row_starts[row], row_starts[row + 1]):
            entry = np.uint64(word_of_form[tokens[at]] * fields + field)
            state[entry, 1] += state[entry, 0] != row + 1
            state[entry, 0] = row + 1

    starts = np.zeros(len(state) + 1, np.uint32)
    for index in range(len(state)):
        starts[index + 1] = starts[index] + state[index, 1]
        state[index, 0], state[index, 1] = 0, starts[index]

    docs = np.empty(starts[-1], np.uint32)
    tfs = np.zeros(starts[-1], np.uint8)
    for row in range(len(row_starts) - 1):
        doc, field = divmod(row, fields)
        for at in range(row_starts[row], row_starts[row + 1]):
            entry = np.uint64(word_of_form[tokens[at]] * fields + field)
            state[entry, 1] += state[entry, 0] != row + 1
            state[entry, 0] = row + 1
            posting = np.uint64(state[entry, 1] - 1)
            docs[posting] = doc
            tfs[posting] += tfs[posting] < MANY
    return starts, docs, tfs


@kernel
def _summarize(starts: Array, docs: Array, tfs: Array, lengths: Array, codes: Array) -> tuple[Array, Array]:
    """Each posting's length code, and each list's peak: its largest tf, at its least length per occurrence.

    Scores rise with tf / (1 - b + b x length/avgdl) = 1 / ((1 - b)/tf + b/avgdl x length/tf). The peak has
    the smallest value of both summands, so it bounds the list for every b and avgdl.
    """
    length_codes, peaks = np.zeros(len(tfs), np.uint8), np.zeros((len(starts) - 1, 2), np.uint32)
    for entry in range(len(peaks)):
        field = entry % len(lengths)
        top_tf, least_ratio = 0, 2.0**32
        for posting in range(starts[entry], starts[entry + 1]):
            length_codes[posting], length = codes[field, docs[posting]], lengths[field, docs[posting]]
            tf = length if tfs[posting] == MANY else tfs[posting]
            top_tf, least_ratio = max(top_tf, tf), min(least_ratio, length / tf)
        peaks[entry, 0], peaks[entry, 1] = top_tf, min(top_tf * least_ratio, 2.0**31)
    return length_codes, peaks


@kernel
def _ranked_bitmaps(starts: Array, docs: Array, dense: Array, words: int) -> tuple[Array, Array]:
    bits, ranks = np.zeros((len(dense), words), np.int64), np.empty((len(dense), words + 1), np.uint32)
    for row, entry in enumerate(dense):
        bitmaps.add_all(bits[row], docs[starts[entry] : starts[entry + 1]])
        ranks[row, 0] = starts[entry]
        for word in range(words):
            ranks[row, word + 1] = ranks[row, word] + popcount(bits[row, word])
    return bits, ranks
