"""Why each hit scores what it does. The numbers come from the function that ranked it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.segment_reader import SegmentReader, doc_of
from bm25_service.jit import Array, kernel, step
from bm25_service.search.scoring.hits import Hits
from bm25_service.search.scoring.scorer import (
    Scorer,
    ScorerState,
    new_state,
    one_query,
    open_cursors,
    score_document,
)

# The rows of an explanation's counts. A row for the tf in each searched field follows them.
HIT_ROW, TERM_ROW, TF_ROW, FIRST_FIELD_ROW = range(4)

# Hits of a long query hold few of its terms, so a column for every hit and term could waste gigabytes. If
# this many are too few, the hits are explained again, with their count known.
_FIRST_CAPACITY = 1 << 18


class _Columns(NamedTuple):
    counts: Array
    tf_weights: Array


@kernel
def stored_values(segments: Sequence[SegmentReader], hits: Hits) -> Array:
    """Three rows: each hit's seq (its key in the store), the length of its `text`, and its row's size."""
    table = np.empty((3, len(hits)), np.int64)
    for segment in segments:
        _fill_stored_values(segment, hits, table)
    return table


@kernel
def field_lengths(segments: Sequence[SegmentReader], hits: Hits, fields: Array) -> Array:
    """A row for each hit, with its length in each of the fields."""
    lengths = np.empty((len(hits), len(fields)), np.int64)
    for segment in segments:
        for hit in range(len(hits)):
            doc = doc_of(segment, hits[hit].doc_id)
            if doc != ABSENT:
                for column, field in enumerate(fields):
                    lengths[hit, column] = segment.lengths[field, doc]
    return lengths


@kernel
def explain(segments: Sequence[SegmentReader], scorer: Scorer, hits: Hits) -> tuple[Array, Array]:
    """A column of counts, and a tf_weight, for each term that each hit holds, segment by segment."""
    state = new_state(scorer)
    capacity = min(len(hits) * len(state.tf_weights), _FIRST_CAPACITY)
    while True:
        counts = np.empty((FIRST_FIELD_ROW + len(scorer.fields), capacity), np.int64)
        columns = _Columns(counts, np.empty(capacity))
        size = 0
        for number, segment in enumerate(segments):
            size = _explain_segment(segment, number, scorer, state, hits, columns, size)
        if size <= capacity:
            return counts[:, :size], columns.tf_weights[:size]
        capacity = size


@step
def _fill_stored_values(segment: SegmentReader, hits: Hits, table: Array) -> None:
    for hit in range(len(hits)):
        doc = doc_of(segment, hits[hit].doc_id)
        if doc != ABSENT:
            table[0, hit] = segment.seqs[doc]
            table[1, hit] = segment.lengths[0, doc]
            table[2, hit] = segment.row_sizes[doc]


@step
def _explain_segment(
    segment: SegmentReader,
    segment_number: int,
    all_queries: Scorer,
    shared_state: ScorerState,
    hits: Hits,
    columns: _Columns,
    size: int,
) -> int:
    """Add this segment's columns after the first `size`, as far as they fit. Return the new size."""
    counts = columns.counts
    fields = len(all_queries.fields)
    open_query = ABSENT
    for hit in range(len(hits)):
        doc = doc_of(segment, hits[hit].doc_id)
        if doc == ABSENT:
            continue
        scorer, state = one_query(all_queries, shared_state, hits[hit].query)
        if open_query != hits[hit].query:
            open_cursors(segment, segment_number, scorer, state)
            open_query = hits[hit].query
        score_document(segment, scorer, state, doc)
        for term in range(len(scorer.coefficients)):
            if state.tf_weights[term] and size < len(columns.tf_weights):
                counts[HIT_ROW, size] = hit
                counts[TERM_ROW, size] = scorer.query_starts[0] + term
                counts[TF_ROW, size] = 0
                for field in range(fields):
                    tf = state.tfs[term, field]
                    counts[FIRST_FIELD_ROW + field, size] = tf
                    counts[TF_ROW, size] += tf
                columns.tf_weights[size] = state.tf_weights[term]
            size += state.tf_weights[term] != 0
    return size
