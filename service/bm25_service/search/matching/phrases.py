"""`phrases` and `exclude`, in two phases.

The posting lists quickly give the *suspects*: the documents that hold all of a phrase's terms in one field.
Whether the terms stand side by side is slow to check, so that is done only for a suspect that could enter
the top.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.budget import Budget
from bm25_service.index.postings.reader import holds_phrase
from bm25_service.index.segment_reader import SegmentReader, TermIds, look_up, within
from bm25_service.jit import Array, step
from bm25_service.search.matching.operators import ClauseTable, satisfying_all_in_one_field
from bm25_service.search.query.options import Query


class Phrases(NamedTuple):
    """The phrases that need the second phase, which are those of two words or more."""

    term_ids: TermIds  # phrase after phrase
    starts: Array  # where each phrase starts in `term_ids`
    suspects: Array  # a bitmap of doc ids for each phrase
    is_required: Array  # whether a hit must hold the phrase, or must not


NO_PHRASES = Phrases(
    np.empty((0, 0), np.int64), np.zeros(1, np.int64), np.empty((0, 0), np.int64), np.empty(0, bool)
)


def apply_phrases(
    allowed: Bitmap,
    query: Query,
    analyzer: Analyzer,
    segments: Sequence[SegmentReader],
    fields: Array,
    budget: Budget,
) -> tuple[Bitmap, Phrases]:
    """The first phase: narrow `allowed` as far as the posting lists can tell, and return the rest."""
    undecided = []
    for texts, is_required in ((query.phrases, True), (query.exclude, False)):
        for text in texts:
            budget.check_time()
            phrase = analyzer.phrase(text, query.case_sensitive)
            if not phrase.words:
                continue
            term_ids = look_up(segments, phrase.words + phrase.suffixed)
            suspects = satisfying_all_in_one_field(
                segments, ClauseTable.of_terms(term_ids), fields, len(allowed)
            )
            if is_required:
                allowed = allowed & suspects
            elif len(phrase.words) == 1:
                allowed = allowed & ~suspects
            if len(phrase.words) > 1:
                undecided.append((term_ids[: len(phrase.words)], suspects, is_required))
    if not undecided:
        return allowed, NO_PHRASES
    all_term_ids, all_suspects, all_required = zip(*undecided, strict=True)
    starts = np.array([0, *map(len, all_term_ids)]).cumsum()
    return allowed, Phrases(
        np.concatenate(all_term_ids), starts, np.array(all_suspects), np.array(all_required)
    )


@step
def satisfies_phrases(
    phrases: Phrases, segment: SegmentReader, segment_number: int, fields: Array, doc: int
) -> bool:
    """The second phase, for one document."""
    for phrase in range(len(phrases.is_required)):
        is_held = False
        if bitmaps.has(within(segment, phrases.suspects[phrase]), doc):
            term_ids = phrases.term_ids[phrases.starts[phrase] : phrases.starts[phrase + 1], segment_number]
            for field in fields:
                is_held = is_held or holds_phrase(segment.postings, doc, field, term_ids)
        if is_held != phrases.is_required[phrase]:
            return False
    return True
