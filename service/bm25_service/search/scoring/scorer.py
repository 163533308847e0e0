"""The exact score of one document. Every score that the service shows comes from `score_document`."""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.postings.reader import CURSOR_COLUMNS, open_cursor, term_frequency
from bm25_service.index.segment_reader import SegmentReader
from bm25_service.index.term_lists import TermLists, ids_of
from bm25_service.jit import Array, inline_step, kernel, step
from bm25_service.search.scoring.formulas import Saturation, length_norm, tf_weight

WEIGHT, B, AVERAGE_LENGTH = range(3)


class Scorer(NamedTuple):
    """All that scores depend on, for one query or for several that differ in their terms alone."""

    saturation: Saturation
    query_starts: Array  # where each query starts in the next two arrays, and where the last one ends
    lists: TermLists
    coefficients: Array  # weight x idf, for each term
    fields: Array  # the numbers of the searched fields
    field_settings: Array  # [searched field, WEIGHT or B or AVERAGE_LENGTH]


CURSOR = np.dtype(
    [
        *CURSOR_COLUMNS,
        ("searched_field", np.int64),  # the field's place among the searched ones
        ("field_weight", np.float64),
        ("b", np.float64),
        ("average_length", np.float64),
        ("coefficient_bound", np.float64),  # the term's coefficient, or 0 if that is negative
        # What pruning assumed in the current window, of a document with no, a plain or a strong posting.
        ("absent_units", np.int64),
        ("plain_units", np.int64),
        ("strong_units", np.int64),
    ]
)


class ScorerState(NamedTuple):
    """What changes while one query is scored in one segment."""

    cursors: Array  # one for each term, searched field and list of the term, in that order
    tfs: Array  # [term, searched field], in the document that was scored last
    tf_weights: Array  # for each term, in the document that was scored last


@step
def score_document(
    segment: SegmentReader, scorer: Scorer, state: ScorerState, doc: int
) -> tuple[float, bool]:
    """The score, and whether any term matched. It leaves each term's tf and tf_weight in `state`."""
    score = 0.0
    matched = False
    index = 0
    for term in range(len(scorer.coefficients)):
        normalized_tf = 0.0
        for searched_field in range(len(scorer.fields)):
            cursor = state.cursors[np.uint64(index)]
            tf = 0
            for _ in range(_list_count(scorer, term)):
                tf += term_frequency(segment.postings, state.cursors[np.uint64(index)], doc)
                index += 1
            state.tfs[term, searched_field] = tf
            if tf:
                norm = length_norm(cursor.b, segment.lengths[cursor.field, doc] / cursor.average_length)
                normalized_tf += cursor.field_weight * tf / norm
        state.tf_weights[term] = 0.0
        if normalized_tf:
            state.tf_weights[term] = tf_weight(scorer.saturation, normalized_tf, 1.0)
            score += scorer.coefficients[term] * state.tf_weights[term]
            matched = True
    return score, matched


@kernel
def new_state(scorer: Scorer) -> ScorerState:
    """Large enough for any one of the scorer's queries."""
    terms = lists = 0
    for query in range(len(scorer.query_starts) - 1):
        first, end = scorer.query_starts[query], scorer.query_starts[query + 1]
        terms = max(terms, end - first)
        lists = max(lists, scorer.lists.starts[end] - scorer.lists.starts[first])
    fields = len(scorer.fields)
    return ScorerState(np.empty(lists * fields, CURSOR), np.empty((terms, fields), np.int64), np.empty(terms))


@inline_step
def one_query(scorer: Scorer, state: ScorerState, query: int) -> tuple[Scorer, ScorerState]:
    """The scorer of just one of the queries, and as much of the state as it needs."""
    saturation, query_starts, lists, coefficients, fields, field_settings = scorer
    first, end = query_starts[query], query_starts[query + 1]
    cursors = (lists.starts[end] - lists.starts[first]) * len(fields)
    return (
        Scorer(
            saturation,
            query_starts[query : query + 2],
            TermLists(lists.ids, lists.starts[first : end + 1]),
            coefficients[first:end],
            fields,
            field_settings,
        ),
        ScorerState(state.cursors[:cursors], state.tfs, state.tf_weights),
    )


@step
def open_cursors(segment: SegmentReader, segment_number: int, scorer: Scorer, state: ScorerState) -> None:
    """Point the cursors at the query's lists in this segment."""
    index = 0
    for term in range(len(scorer.coefficients)):
        for searched_field, settings in enumerate(scorer.field_settings):
            for id in ids_of(scorer.lists, term, segment_number):
                cursor = state.cursors[index]
                cursor.searched_field = searched_field
                cursor.field_weight = settings[WEIGHT]
                cursor.b = settings[B]
                cursor.average_length = settings[AVERAGE_LENGTH]
                cursor.coefficient_bound = max(scorer.coefficients[term], 0.0)
                # An average of 0 means that no document which the query can see has this field.
                seen_id = id if cursor.average_length else ABSENT
                open_cursor(segment.postings, cursor, seen_id, scorer.fields[searched_field])
                index += 1


@kernel
def heaviest_cursors_first(scorer: Scorer) -> Array:
    """For each query in turn, the indexes of its cursors by falling coefficient."""
    starts = scorer.lists.starts * len(scorer.fields)  # of each term's cursors
    order = np.empty(starts[-1], np.int64)
    size = 0
    for query in range(len(scorer.query_starts) - 1):
        first, end = scorer.query_starts[query], scorer.query_starts[query + 1]
        for term in np.argsort(-scorer.coefficients[first:end]):
            for cursor in range(starts[first + term], starts[first + term + 1]):
                order[size] = cursor - starts[first]
                size += 1
    return order


@step
def _list_count(scorer: Scorer, term: int) -> int:
    return int(scorer.lists.starts[np.uint64(term + 1)] - scorer.lists.starts[np.uint64(term)])
