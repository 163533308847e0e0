"""Why each hit scores what it does. The numbers come from the function that ranked it."""

from collections.abc import Sequence

import numpy as np

from bm25_service.jit import Array, kernel, step
from bm25_service.search.collection import Part
from bm25_service.search.lists import Lists, Scorer, new_lists, open_lists, score_document


@kernel
def identify(parts: Sequence[Part], hits: Array) -> Array:
    """[seq or length of `text` or length of all fields, hit]"""
    table = np.empty((3, len(hits)), np.int64)
    for part in parts:
        _identify_within(part, hits, table)
    return table


@kernel
def explain(parts: Sequence[Part], scorer: Scorer, hits: Array, lengths: Array) -> tuple[Array, Array]:
    """A column for each term that each hit holds: its hit, term, tf and tf by field. And its tf_weight."""
    most = 0
    for length in lengths:
        most += min(length, len(scorer.coefficients))
    counts, tf_weights = np.zeros((3 + len(scorer.fields), most), np.int64), np.empty(most)
    lists, size = new_lists(scorer), 0
    for index, part in enumerate(parts):
        open_lists(part, index, scorer, lists)
        size = _explain_within(part, scorer, lists, hits, counts, tf_weights, size)
    return counts[:, :size], tf_weights[:size]


@step
def _identify_within(part: Part, hits: Array, table: Array) -> None:
    fields = len(part.lengths)
    for hit in range(len(hits)):
        doc = hits[hit].slot - 64 * part.first_word
        if 0 <= doc < len(part.seqs):
            table[0, hit], table[1, hit], table[2, hit] = part.seqs[doc], part.lengths[0, doc], 0
            for field in range(fields):
                table[2, hit] += part.lengths[field, doc]


@step
def _explain_within(
    part: Part, scorer: Scorer, lists: Lists, hits: Array, counts: Array, tf_weights: Array, size: int
) -> int:
    fields = len(scorer.fields)
    for hit in range(len(hits)):
        doc = hits[hit].slot - 64 * part.first_word
        if 0 <= doc < len(part.seqs):
            score_document(part, scorer, lists, doc)
            for term in range(len(scorer.coefficients)):
                if lists.tf_weights[term]:
                    counts[0, size], counts[1, size], tf_weights[size] = hit, term, lists.tf_weights[term]
                    for field in range(fields):
                        counts[3 + field, size] = lists.cursors[term * fields + field].tf
                        counts[2, size] += counts[3 + field, size]
                    size += 1
    return size
