"""Which documents hold which terms: look-ups, document frequencies, and bitmaps for the operators."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.string_table import ABSENT, find_all
from bm25_service.index.postings.dense import SPARSE
from bm25_service.index.segment_reader import SegmentReader, within
from bm25_service.jit import Array, byte_array, kernel, step
from bm25_service.search.query.clauses import Clause
from bm25_service.search.scoring.formulas import idf


class Clauses(NamedTuple):
    """Clauses as kernels take them. Each array of starts also says where its last entry ends."""

    words: Array  # [term, part], alternative after alternative
    alternative_starts: Array  # in `words`
    clause_starts: Array  # in `alternative_starts`


def look_up_clauses(segments: Sequence[SegmentReader], clauses: Sequence[Clause]) -> Clauses:
    alternatives = list(chain.from_iterable(clauses))
    return Clauses(
        look_up(segments, list(chain.from_iterable(alternatives))),
        np.array([0, *accumulate(map(len, alternatives))]),
        np.array([0, *accumulate(map(len, clauses))]),
    )


def each_alone(words: Array) -> Clauses:
    """A clause for each term."""
    starts = np.arange(len(words) + 1)
    return Clauses(words, starts, starts)


def look_up(segments: Sequence[SegmentReader], terms: Sequence[str]) -> Array:
    """[term, part]: the term's number in that segment, or ABSENT."""
    return _look_up(segments, as_lines(terms), len(terms))


def as_lines(terms: Sequence[str]) -> Array:
    return byte_array("\n".join([*terms, ""]).encode())


@kernel
def _look_up(segments: Sequence[SegmentReader], lines: Array, count: int) -> Array:
    words = np.empty((count, len(segments)), np.int64)
    for index, segment in enumerate(segments):
        find_all(segment.postings.dictionary, lines, words[:, index])
    return words


@kernel
def term_statistics(
    segments: Sequence[SegmentReader],
    lines: Array,
    count: int,
    fields: Array,
    counted: Array,
    documents: int,
    variant: int,
) -> tuple[Array, Array, Array]:
    """Each term's numbers as `look_up` gives them, its df among the `counted` documents, and its IDF."""
    words = _look_up(segments, lines, count)
    frequencies, idfs = _document_frequencies(segments, words, fields, counted), np.empty(count)
    for term in range(count):
        idfs[term] = idf(variant, documents, frequencies[term])
    return words, frequencies, idfs


@kernel
def _document_frequencies(
    segments: Sequence[SegmentReader], words: Array, fields: Array, counted: Array
) -> Array:
    """For each term, how many of the `counted` documents hold it in any of the fields."""
    frequencies = np.zeros(len(words), np.int64)
    scratch = np.empty(len(counted) if len(fields) > 1 else 0, np.int64)
    for index, segment in enumerate(segments):
        own = within(segment, counted)
        all_counted = len(segment.seqs) == bitmaps.count_members(own)
        for term in range(len(words)):
            word = words[term, index]
            if word == ABSENT:
                continue
            if len(fields) == 1:
                frequencies[term] += _count_list(
                    segment, word * len(segment.lengths) + fields[0], own, all_counted
                )
            else:
                holders = within(segment, scratch)
                _find_holders(segment, word, fields, holders)
                frequencies[term] += bitmaps.count_common(holders, own)
    return frequencies


@kernel
def holding_at_least(
    segments: Sequence[SegmentReader], clauses: Clauses, fields: Array, least: int, size: int
) -> Array:
    """The slots of the documents that satisfy at least `least` clauses, by terms in any of the fields."""
    # A binary counter for each document, one bitmap for each digit, set to overflow at `least`.
    digits = 0
    while 1 << digits < least:
        digits += 1
    counters = np.empty((digits, size), np.int64)
    for digit in range(digits):
        counters[digit] = -(((1 << digits) - least) >> digit & 1)
    enough, scratch = np.zeros(size, np.int64), np.empty((3, size), np.int64)
    for index, segment in enumerate(segments):
        carry = within(segment, scratch[0])
        for clause in range(len(clauses.clause_starts) - 1):
            _find_satisfying(segment, index, clauses, clause, fields, scratch)
            for digit in range(digits):
                _add(within(segment, counters[digit]), carry)
            bitmaps.unite(within(segment, enough), carry)
    return enough


@kernel
def holding_all(segments: Sequence[SegmentReader], clauses: Clauses, fields: Array, size: int) -> Array:
    """The slots of the documents that satisfy every clause, by terms in any of the fields."""
    common, scratch = np.full(size, -1, np.int64), np.empty((3, size), np.int64)
    for index, segment in enumerate(segments):
        for clause in range(len(clauses.clause_starts) - 1):
            _find_satisfying(segment, index, clauses, clause, fields, scratch)
            if not bitmaps.intersect(within(segment, common), within(segment, scratch[0])):
                break
    return common


@step
def _find_satisfying(
    segment: SegmentReader, index: int, clauses: Clauses, clause: int, fields: Array, scratch: Array
) -> None:
    """Leave the documents that satisfy a clause in the first of the three bitmaps of `scratch`."""
    satisfying, holders = within(segment, scratch[0]), within(segment, scratch[2])
    first = clauses.clause_starts[clause]
    for alternative in range(first, clauses.clause_starts[clause + 1]):
        # Nearly every clause is a single term, whose documents then go straight into the result.
        holding_every = within(segment, scratch[0 if alternative == first else 1])
        start, end = clauses.alternative_starts[alternative], clauses.alternative_starts[alternative + 1]
        _find_holders(segment, clauses.words[start, index], fields, holding_every)
        for term in range(start + 1, end):
            _find_holders(segment, clauses.words[term, index], fields, holders)
            bitmaps.intersect(holding_every, holders)
        if alternative != first:
            bitmaps.unite(satisfying, holding_every)


@step
def _add(digit: Array, carry: Array) -> None:
    for word in range(len(digit)):
        digit[word], carry[word] = digit[word] ^ carry[word], digit[word] & carry[word]


@step
def _find_holders(segment: SegmentReader, word: int, fields: Array, holders: Array) -> None:
    postings = segment.postings
    holders[:] = 0
    if word == ABSENT:
        return
    for field in fields:
        entry = word * len(segment.lengths) + field
        row = postings.dense.rows[entry]
        if row == SPARSE:
            bitmaps.add_all(holders, postings.docs[postings.starts[entry] : postings.starts[entry + 1]])
        else:
            bitmaps.unite(holders, postings.dense.bits[row])


@step
def _count_list(segment: SegmentReader, entry: int, counted: Array, all_counted: bool) -> int:
    postings = segment.postings
    row = postings.dense.rows[entry]
    if row != SPARSE:
        return (
            postings.dense.sizes[row]
            if all_counted
            else bitmaps.count_common(counted, postings.dense.bits[row])
        )
    docs = postings.docs[postings.starts[entry] : postings.starts[entry + 1]]
    if all_counted:
        return len(docs)
    count = 0
    for doc in docs:
        count += bitmaps.has(counted, doc)
    return count
