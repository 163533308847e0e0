"""`phrases` and `exclude`, in two phases.

The posting lists quickly give the *suspects*: the documents that hold all of a phrase's terms in one field.
Whether the terms stand side by side is slow to check, so that is done only for a suspect that could enter
the top. However many phrases there are, they take two bitmaps.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.kmp import borders_of
from bm25_service.budget import Budget
from bm25_service.index.postings.reader import holds_phrase, holds_term
from bm25_service.index.segment_reader import SegmentReader, TermIds, look_up, within
from bm25_service.jit import Array, step
from bm25_service.jit.deadline import Deadline, has_passed
from bm25_service.search.matching.operators import ClauseTable, satisfying_all_in_one_field
from bm25_service.search.query.options import Query

# Reading the clock costs about as much as checking a short passage. So it is read after this many tokens.
_TOKENS_PER_CLOCK = 4096

_PHRASE = np.dtype(
    [
        ("start", np.int64),  # in `term_ids` and `borders`
        ("words_end", np.int64),  # its suffixed terms follow its words
        ("end", np.int64),
        ("is_required", np.int64),  # whether a hit must hold the phrase, or must not
    ]
)


class Phrases(NamedTuple):
    """The phrases that need the second phase, which are those of two words or more."""

    entries: Array  # of _PHRASE, the required ones first
    term_ids: TermIds
    borders: Array
    exclusion_suspects: Bitmap  # those of all the excluded phrases together


NO_PHRASES = Phrases(
    np.empty(0, _PHRASE), np.empty((0, 0), np.int64), np.empty(0, np.int64), np.empty(0, np.int64)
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
    if not (query.phrases or query.exclude):
        return allowed, NO_PHRASES
    exclusion_suspects = np.zeros_like(allowed)
    entries, all_term_ids, all_borders = [], [], []
    start = 0
    for texts, is_required in ((query.phrases, True), (query.exclude, False)):
        for text in texts:
            phrase = analyzer.phrase(text, query.case_sensitive)
            if not phrase.words:
                continue
            terms = phrase.words + phrase.suffixed
            distinct_terms = ClauseTable.of_terms(look_up(segments, list(dict.fromkeys(terms))))
            suspects = satisfying_all_in_one_field(segments, distinct_terms, fields, len(allowed), budget)
            if is_required:
                allowed = allowed & suspects
            elif len(phrase.words) == 1:
                allowed = allowed & ~suspects
            else:
                exclusion_suspects |= suspects
            if len(phrase.words) > 1:
                entries.append((start, start + len(phrase.words), start + len(terms), is_required))
                numbers = _numbered(terms)
                all_term_ids.append(distinct_terms.term_ids[numbers])
                all_borders.append(borders_of(numbers))
                start += len(terms)
    if not entries:
        return allowed, NO_PHRASES
    arrays = np.array(entries, _PHRASE), np.concatenate(all_term_ids), np.concatenate(all_borders)
    return allowed, Phrases(*arrays, exclusion_suspects)


def _numbered(terms: list[str]) -> Array:
    """For each term, its number among the distinct ones."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(term, len(numbers)) for term in terms])


@step
def satisfies_phrases(
    phrases: Phrases, segment: SegmentReader, segment_number: int, fields: Array, doc: int, deadline: Deadline
) -> bool:
    """The second phase, for one document that the first has allowed."""
    tokens_read = 0
    for phrase in phrases.entries:
        if not phrase.is_required and not bitmaps.has(within(segment, phrases.exclusion_suspects), doc):
            break
        words = phrases.term_ids[phrase.start : phrase.words_end, segment_number]
        borders = phrases.borders[phrase.start : phrase.words_end]
        is_held = False
        for field in fields:
            is_held = holds_phrase(segment.postings, doc, field, words, borders)
            for term in range(phrase.words_end, phrase.end):
                is_held = is_held and holds_term(
                    segment.postings, doc, field, phrases.term_ids[term, segment_number]
                )
            tokens_read += segment.lengths[field, doc]
            if is_held:
                break
        if is_held != bool(phrase.is_required):
            return False
        if tokens_read >= _TOKENS_PER_CLOCK:
            tokens_read = 0
            if has_passed(deadline):
                return False
    return True
