"""A query's posting lists within one segment, and the exact score of one document from them."""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.postings.dense import SPARSE, dense_tf
from bm25_service.index.postings.lists import MAX_STORED_TF, Postings
from bm25_service.index.segment_reader import SegmentReader
from bm25_service.jit import Array, Record, inline_step, kernel, step
from bm25_service.jit.intrinsics import choose
from bm25_service.search.scoring.formulas import Saturation, length_norm, tf_weight

WEIGHT, B, AVERAGE = range(3)


class Scorer(NamedTuple):
    """All that scores depend on, for one query or for several that differ in their terms alone."""

    saturation: Saturation
    starts: Array  # where each query starts in the next two arrays, and where the last one ends
    words: Array  # [term, part]: the term's number in each segment
    coefficients: Array  # weight x idf, for each term
    fields: Array  # the numbers of the searched fields
    field_settings: Array  # [searched field, WEIGHT or B or AVERAGE]


CURSOR = np.dtype(
    [
        ("start", np.int64),  # a sparse list's postings in the current window
        ("end", np.int64),
        ("last", np.int64),  # the end of the whole list
        ("dense_row", np.int64),
        ("word", np.int64),
        ("field", np.int64),
        ("searched", np.int64),  # the field's place among the searched ones
        ("weight", np.float64),
        ("b", np.float64),
        ("average", np.float64),
        ("gain", np.float64),  # the term's coefficient, or 0 if that is negative
        ("peak_tf", np.int64),  # 0 if the list is empty
        ("peak_length", np.int64),
        ("plain_units", np.int64),  # what the current window's bounds assume of a dense list's postings
        ("peak_units", np.int64),
        ("tf", np.int64),  # in the document that was scored last
    ]
)


class ScorerState(NamedTuple):
    cursors: Array  # one for each term and searched field, in that order
    tf_weights: Array  # for each term, in the document that was scored last


@kernel
def new_state(scorer: Scorer) -> ScorerState:
    """Room for the lists of any one of the queries."""
    terms = 0
    for query in range(len(scorer.starts) - 1):
        terms = max(terms, scorer.starts[query + 1] - scorer.starts[query])
    return ScorerState(np.empty(terms * len(scorer.fields), CURSOR), np.empty(terms))


@inline_step
def one_query(scorer: Scorer, room: ScorerState, query: int) -> tuple[Scorer, ScorerState]:
    saturation, starts, words, coefficients, fields, field_settings = scorer
    first, end = starts[query], starts[query + 1]
    return (
        Scorer(
            saturation,
            starts[query : query + 2],
            words[first:end],
            coefficients[first:end],
            fields,
            field_settings,
        ),
        ScorerState(room.cursors[: (end - first) * len(fields)], room.tf_weights[: end - first]),
    )


@step
def open_cursors(segment: SegmentReader, segment_number: int, scorer: Scorer, lists: ScorerState) -> None:
    """Point each list at all its postings in this segment."""
    postings = segment.postings
    for index in range(len(lists.cursors)):
        term, searched = divmod(index, len(scorer.fields))
        own, settings = lists.cursors[index], scorer.field_settings[searched]
        own.word, own.field = scorer.words[term, segment_number], scorer.fields[searched]
        own.searched = searched
        own.weight, own.b, own.average = settings[WEIGHT], settings[B], settings[AVERAGE]
        own.gain = max(scorer.coefficients[term], 0.0)
        own.start, own.end, own.last, own.dense_row, own.max_impact_tf = 0, 0, 0, SPARSE, 0
        # An average of 0 means that no document in sight has this field.
        if own.word != ABSENT and own.average:
            entry = own.word * len(segment.lengths) + own.field
            own.start, own.last = postings.starts[entry], postings.starts[entry + 1]
            own.end, own.dense_row = own.last, postings.dense.rows[entry]
            own.max_impact_tf, own.max_impact_length = (
                postings.max_impacts[entry, 0],
                postings.max_impacts[entry, 1],
            )


@step
def first_at_or_after(docs: Array, start: int, end: int, doc: int) -> int:
    count = end - start
    while count > 1:
        half = count >> 1
        start = choose(docs[np.uint64(start + half - 1)] < doc, start + half, start)
        count -= half
    return choose(docs[np.uint64(start)] < doc, start + 1, start) if count else start


@step
def score_document(
    segment: SegmentReader, scorer: Scorer, lists: ScorerState, doc: int
) -> tuple[float, bool]:
    """The one exact score, and whether any term matched."""
    score, matched = 0.0, False
    fields = len(scorer.fields)
    for term in range(len(scorer.coefficients)):
        normalized_tf = 0.0
        for index in range(term * fields, (term + 1) * fields):
            own = lists.cursors[index]
            own.tf = tf = _exact_tf(segment, own, doc)
            if tf:
                normalized_tf += (
                    own.weight * tf / length_norm(own.b, segment.lengths[own.field, doc] / own.average)
                )
        lists.tf_weights[term] = 0.0
        if normalized_tf:
            lists.tf_weights[term] = tf_weight(scorer.saturation, normalized_tf, 1.0)
            score += scorer.coefficients[term] * lists.tf_weights[term]
            matched = True
    return score, matched


@inline_step
def field_tokens(segment: SegmentReader, doc: int, field: int) -> Array:
    row = doc * len(segment.lengths) + field
    return segment.tokens[segment.token_starts[row] : segment.token_starts[row + 1]]


@step
def is_word(postings: Postings, word: int, token: int) -> bool:
    first = postings.first_forms[word]
    return bool(np.uint32(token - first) < np.uint32(postings.first_forms[word + 1] - first))


@step
def _exact_tf(segment: SegmentReader, own: Record, doc: int) -> int:
    postings = segment.postings
    if own.dense_row != SPARSE:
        tf = dense_tf(postings.dense, own.dense_row, doc)[0]
    else:
        posting = first_at_or_after(postings.docs, own.start, own.end, doc)
        last = np.uint64(min(posting, own.end - 1))
        tf = postings.tfs[last] if own.start < own.end and postings.docs[last] == doc else 0
    if tf == MAX_STORED_TF:
        tokens, tf = field_tokens(segment, doc, own.field), 0
        for at in range(len(tokens)):
            tf += is_word(postings, own.word, tokens[at])
    return tf
