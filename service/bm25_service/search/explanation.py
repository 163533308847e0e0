"""Why each hit scores what it does. The numbers come from the function that ranked it."""

from collections.abc import Sequence

import numpy as np

from bm25_service.jit import Array, kernel
from bm25_service.search.collection import Part
from bm25_service.search.lists import LIST, Scorer, open_lists, score_document


@kernel
def identify(parts: Sequence[Part], hits: Array) -> Array:
    """[hit, seq or length of `text`]"""
    table = np.empty((len(hits), 2), np.int64)
    for index, hit in enumerate(hits):
        part = parts[_part_of(parts, hit.slot)]
        doc = hit.slot - 64 * part.first_word
        table[index, 0], table[index, 1] = part.seqs[doc], part.lengths[0, doc]
    return table


@kernel
def explain(parts: Sequence[Part], scorer: Scorer, hits: Array) -> tuple[Array, Array]:
    """A row for each term that each hit holds: [hit, term, tf, then tf by field], and its tf_weight."""
    terms, fields = len(scorer.coefficients), len(scorer.fields)
    lists, tfs, tf_weights = (
        np.empty(terms * fields, LIST),
        np.empty(terms * fields, np.int64),
        np.empty(terms),
    )
    most = 0
    for hit in hits:
        part = parts[_part_of(parts, hit.slot)]
        row = (hit.slot - 64 * part.first_word) * len(part.lengths)
        most += min(terms, np.int64(part.token_starts[row + len(part.lengths)]) - part.token_starts[row])
    counts, weights, size, opened = np.zeros((most, 3 + fields), np.int64), np.empty(most), 0, -1
    for index, hit in enumerate(hits):
        part_index = _part_of(parts, hit.slot)
        part = parts[part_index]
        if part_index != opened:
            open_lists(part, part_index, scorer, lists)
            opened = part_index
        score_document(part, scorer, lists, hit.slot - 64 * part.first_word, tfs, tf_weights)
        for term in range(terms):
            if tf_weights[term]:
                counts[size, 0], counts[size, 1], weights[size] = index, term, tf_weights[term]
                for field in range(fields):
                    counts[size, 2] += tfs[term * fields + field]
                    counts[size, 3 + field] = tfs[term * fields + field]
                size += 1
    return counts[:size], weights[:size]


@kernel
def _part_of(parts: Sequence[Part], slot: int) -> int:
    index = len(parts) - 1
    while 64 * parts[index].first_word > slot:
        index -= 1
    return index
