"""Why each hit scores what it does. The numbers come from the function that ranked it."""

from collections.abc import Sequence

import numpy as np

from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.segment_reader import SegmentReader
from bm25_service.jit import Array, kernel, step
from bm25_service.search.scoring.scorer import (
    Scorer,
    ScorerState,
    new_state,
    one_query,
    open_cursors,
    score_document,
)


@kernel
def seqs_and_lengths(segments: Sequence[SegmentReader], hits: Array) -> Array:
    """Two rows: the seq of each hit, and the length of its `text`."""
    table = np.empty((2, len(hits)), np.int64)
    for segment in segments:
        _identify_within(segment, hits, table)
    return table


@kernel
def explain(segments: Sequence[SegmentReader], scorer: Scorer, hits: Array) -> tuple[Array, Array]:
    """A column for each term that each hit holds: its hit, term, tf and tf by field. And its tf_weight."""
    most, room = 0, new_state(scorer)
    for segment in segments:
        most += _most_terms_within(segment, hits, len(room.tf_weights))
    counts, tf_weights = np.zeros((3 + len(scorer.fields), most), np.int64), np.empty(most)
    size = 0
    for index, segment in enumerate(segments):
        size = _explain_within(segment, index, scorer, room, hits, counts, tf_weights, size)
    return counts[:, :size], tf_weights[:size]


@step
def _identify_within(segment: SegmentReader, hits: Array, table: Array) -> None:
    for hit in range(len(hits)):
        doc = _doc_within(segment, hits[hit].slot)
        if doc != ABSENT:
            table[0, hit], table[1, hit] = segment.seqs[doc], segment.lengths[0, doc]


@step
def _most_terms_within(segment: SegmentReader, hits: Array, terms: int) -> int:
    most = 0
    for hit in hits:
        doc = _doc_within(segment, hit.slot)
        for field in range(len(segment.lengths) if doc != ABSENT else 0):
            most += min(terms, segment.lengths[field, doc])
    return most


@step
def _doc_within(segment: SegmentReader, slot: int) -> int:
    doc = slot - 64 * segment.first_block
    return doc if 0 <= doc < len(segment.seqs) else ABSENT


@step
def _explain_within(
    segment: SegmentReader,
    index: int,
    scorer: Scorer,
    room: ScorerState,
    hits: Array,
    counts: Array,
    tf_weights: Array,
    size: int,
) -> int:
    fields, opened = len(scorer.fields), ABSENT
    for hit in range(len(hits)):
        doc = _doc_within(segment, hits[hit].slot)
        if doc != ABSENT:
            own, lists = one_query(scorer, room, hits[hit].query)
            if opened != hits[hit].query:
                open_cursors(segment, index, own, lists)
                opened = hits[hit].query
            score_document(segment, own, lists, doc)
            for term in range(len(own.coefficients)):
                if lists.tf_weights[term]:
                    counts[0, size], counts[1, size] = hit, own.starts[0] + term
                    tf_weights[size] = lists.tf_weights[term]
                    for field in range(fields):
                        counts[3 + field, size] = lists.cursors[term * fields + field].tf
                        counts[2, size] += counts[3 + field, size]
                    size += 1
    return size
