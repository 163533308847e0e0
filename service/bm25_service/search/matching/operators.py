"""`or`, `and`, `and_cross` and `minimum_match`: which documents satisfy enough of a query's clauses."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.budget import Budget
from bm25_service.index.postings.reader import find_docs
from bm25_service.index.segment_reader import SegmentReader, within
from bm25_service.index.term_lists import TermFinder, TermLists, ids_of
from bm25_service.jit import Array, kernel, step
from bm25_service.jit.deadline import Deadline, has_passed
from bm25_service.search.query.clauses import Clause, ParsedText
from bm25_service.search.query.options import Query

_CLAUSES_PER_CLOCK = 16  # a short query never reads the clock here


class ClauseTable(NamedTuple):
    """Clauses as kernels take them. Each array of starts also says where its last entry ends."""

    lists: TermLists  # alternative after alternative
    alternative_starts: Array  # among the terms of `lists`
    clause_starts: Array  # in `alternative_starts`

    @classmethod
    def of(cls, clauses: Sequence[Clause], finder: TermFinder) -> "ClauseTable":
        alternatives = list(chain.from_iterable(clauses))
        return cls(
            finder.find(list(chain.from_iterable(alternatives))),
            np.array([0, *accumulate(map(len, alternatives))]),
            np.array([0, *accumulate(map(len, clauses))]),
        )

    @classmethod
    def of_terms(cls, lists: TermLists) -> "ClauseTable":
        """A clause for each term."""
        starts = np.arange(len(lists.starts))
        return cls(lists, starts, starts)


def apply_operator(
    allowed: Bitmap,
    query: Query,
    text: ParsedText,
    lists: TermLists,
    finder: TermFinder,
    segments: Sequence[SegmentReader],
    fields: Array,
    budget: Budget,
) -> Bitmap:
    """`lists` are those of the text's terms."""
    if query.operator == "or" and query.minimum_match == 1:
        return allowed  # the collector takes only documents that hold a term
    clauses = text.clauses
    is_clause_for_each_term = text.words is None and len(clauses) == len(text.weights)
    table = ClauseTable.of_terms(lists) if is_clause_for_each_term else ClauseTable.of(clauses, finder)
    if query.operator == "and":
        satisfying = satisfying_all_in_one_field(segments, table, fields, len(allowed), budget)
    elif query.operator == "and_cross":
        satisfying = _satisfying_all(segments, table, fields, len(allowed), budget.deadline)
        budget.check_time()
    else:
        least = min(query.minimum_match, len(clauses) + 1)  # a larger number only takes more counters
        satisfying = satisfying_at_least(segments, table, fields, least, len(allowed), budget)
    satisfying &= allowed
    return satisfying


def satisfying_all_in_one_field(
    segments: Sequence[SegmentReader], table: ClauseTable, fields: Array, blocks: int, budget: Budget
) -> Bitmap:
    satisfying = _satisfying_all(segments, table, fields[:1], blocks, budget.deadline)
    for field in range(1, len(fields)):
        satisfying |= _satisfying_all(segments, table, fields[field : field + 1], blocks, budget.deadline)
    budget.check_time()
    return satisfying


def satisfying_at_least(
    segments: Sequence[SegmentReader],
    table: ClauseTable,
    fields: Array,
    least: int,
    blocks: int,
    budget: Budget,
) -> Bitmap:
    satisfying = _satisfying_at_least(segments, table, fields, least, blocks, budget.deadline)
    budget.check_time()
    return satisfying


@kernel
def _satisfying_at_least(
    segments: Sequence[SegmentReader],
    table: ClauseTable,
    fields: Array,
    least: int,
    blocks: int,
    deadline: Deadline,
) -> Bitmap:
    """The documents that satisfy at least `least` clauses, by terms in any of the fields.

    Each document has a binary counter, and each binary digit of the counters is one bitmap, so 64 documents
    are counted at a time. A counter starts `least` short of overflowing, and its last carry marks a match.
    """
    digits = 0
    while 1 << digits < least:
        digits += 1
    counters = np.empty((digits, blocks), np.int64)
    for digit in range(digits):
        counters[digit] = -(((1 << digits) - least) >> digit & 1)
    enough = np.zeros(blocks, np.int64)
    scratch = np.empty((4, blocks), np.int64)
    for number, segment in enumerate(segments):
        carry = within(segment, scratch[0])
        for clause in range(len(table.clause_starts) - 1):
            if (clause + 1) % _CLAUSES_PER_CLOCK == 0 and has_passed(deadline):
                break
            _find_satisfying(segment, number, table, clause, fields, scratch)
            for digit in range(digits):
                _half_add(within(segment, counters[digit]), carry)
            bitmaps.unite(within(segment, enough), carry)
    return enough


@kernel
def _satisfying_all(
    segments: Sequence[SegmentReader], table: ClauseTable, fields: Array, blocks: int, deadline: Deadline
) -> Bitmap:
    """The documents that satisfy every clause, by terms in any of the fields."""
    common = np.full(blocks, -1, np.int64)
    scratch = np.empty((4, blocks), np.int64)
    for number, segment in enumerate(segments):
        for clause in range(len(table.clause_starts) - 1):
            if (clause + 1) % _CLAUSES_PER_CLOCK == 0 and has_passed(deadline):
                break
            _find_satisfying(segment, number, table, clause, fields, scratch)
            if not bitmaps.intersect(within(segment, common), within(segment, scratch[0])):
                break
    return common


@step
def _find_satisfying(
    segment: SegmentReader,
    segment_number: int,
    table: ClauseTable,
    clause: int,
    fields: Array,
    scratch: Array,
) -> None:
    """Leave the documents that satisfy a clause in the first of the four bitmaps of `scratch`."""
    satisfying = within(segment, scratch[0])
    holding_term = within(segment, scratch[2])
    first = table.clause_starts[clause]
    for alternative in range(first, table.clause_starts[clause + 1]):
        # Nearly every clause is a single term, whose documents then go straight into the result.
        holding_all = within(segment, scratch[0 if alternative == first else 1])
        start, end = table.alternative_starts[alternative], table.alternative_starts[alternative + 1]
        for term in range(start, end):
            holders = holding_all if term == start else holding_term
            ids = ids_of(table.lists, term, segment_number)
            find_docs(segment.postings, ids, fields, holders, within(segment, scratch[3]))
            if term != start:
                bitmaps.intersect(holding_all, holding_term)
        if alternative != first:
            bitmaps.unite(satisfying, holding_all)


@step
def _half_add(digit: Bitmap, carry: Bitmap) -> None:
    """Add `carry` to one digit of the counters, and leave in it what carries on to the next."""
    for block in range(len(digit)):
        overflow = digit[block] & carry[block]
        digit[block] ^= carry[block]
        carry[block] = overflow
