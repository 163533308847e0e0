"""`phrases` and `exclude`, in two phases.

The posting lists quickly give the *suspects*: the documents that hold all of a phrase's terms in one field.
Whether the terms stand side by side is slow to check, so that is done only for a suspect that could enter
the top. However many phrases there are, they take two bitmaps.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.analysis.analyzer import Edge
from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.kmp import borders_of
from bm25_service.budget import Budget, keep_long_texts_off_event_loop
from bm25_service.index.positions import (
    OPENING_SHAPE,
    count_chain,
    count_paths,
    write_opening,
)
from bm25_service.index.segment_reader import SegmentReader, within
from bm25_service.index.term_lists import TermFinder, TermLists
from bm25_service.jit import Array, Record, step
from bm25_service.jit.deadline import Deadline, has_passed
from bm25_service.search.matching.operators import ClauseTable, satisfying_all_in_one_field
from bm25_service.search.query.options import Query

# Reading the clock costs about as much as checking a short passage. So it is read after this many tokens.
TOKENS_PER_CLOCK = 4096

_PHRASE = np.dtype(
    [
        ("start", np.int64),  # in `edges`
        ("end", np.int64),
        ("positions", np.int64),
        ("is_required", np.int64),  # whether a hit must hold the phrase, or must not
        ("opening", np.uint8, OPENING_SHAPE),  # in the segment that `open_phrases` was last given
    ]
)


class Phrases(NamedTuple):
    """The phrases that need the second phase, which are those of two words or more."""

    entries: Array  # of _PHRASE, the required ones first
    edges: Array  # as `index.positions` defines them
    lists: TermLists
    are_chains: bool  # whether `count_chain` may be used
    states: Array  # for `count_paths`
    exclusion_suspects: Bitmap  # those of all the excluded phrases together


_NONE = np.empty(0, np.int64)
_NO_ROWS = np.empty((0, 0), np.int64)
NO_PHRASES = Phrases(np.empty(0, _PHRASE), _NO_ROWS, TermLists(_NO_ROWS, _NONE), True, _NONE, _NONE)


def apply_phrases(
    allowed: Bitmap,
    query: Query,
    finder: TermFinder,
    segments: Sequence[SegmentReader],
    fields: Array,
    budget: Budget,
) -> tuple[Bitmap, Phrases]:
    """The first phase: narrow `allowed` as far as the posting lists can tell, and return the rest."""
    if not (query.phrases or query.exclude):
        return allowed, NO_PHRASES
    keep_long_texts_off_event_loop([*query.phrases, *query.exclude])
    exclusion_suspects = np.zeros(len(allowed), np.int64)
    unsettled = []
    for texts, is_required in ((query.phrases, True), (query.exclude, False)):
        for text in texts:
            edges = finder.analyzer.phrase(text, query.case_sensitive)
            if not edges:
                continue
            suspects = suspects_of(edges, finder, segments, fields, len(allowed), budget)
            if is_required:
                allowed = allowed & suspects
            elif len(edges) == 1:
                allowed = allowed & ~suspects
            else:
                exclusion_suspects |= suspects
            if len(edges) > 1:
                unsettled.append((edges, is_required))
    if not (unsettled and np.count_nonzero(allowed)):
        return allowed, NO_PHRASES
    return allowed, phrases_of(unsettled, finder, exclusion_suspects)


def suspects_of(
    edges: Sequence[Edge],
    finder: TermFinder,
    segments: Sequence[SegmentReader],
    fields: Array,
    blocks: int,
    budget: Budget,
) -> Bitmap:
    """The documents with a field that holds, for each position of a phrase, a term that covers it."""
    covering: dict[int, str] = {}
    for start, end, term in edges:
        for position in range(start, end):
            covering[position] = f"{covering[position]}\t{term}" if position in covering else term
    table = ClauseTable.of_terms(finder.find(list(dict.fromkeys(covering.values()))))
    return satisfying_all_in_one_field(segments, table, fields, blocks, budget)


def phrases_of(
    phrases: Sequence[tuple[Sequence[Edge], bool]], finder: TermFinder, exclusion_suspects: Bitmap
) -> Phrases:
    """Each phrase comes with whether it is required."""
    term_numbers: dict[str, int] = {}
    entries = []
    rows: list[tuple[int, int, int, int]] = []
    longest = 0
    for edges, is_required in phrases:
        starts, ends, terms = zip(*edges, strict=True)
        numbers = [term_numbers.setdefault(term, len(term_numbers)) for term in terms]
        positions = max(ends)
        entries.append((len(rows), len(rows) + len(edges), positions, is_required, 0))
        rows += zip(starts, ends, numbers, borders_of(np.array(numbers)).tolist(), strict=True)
        longest = max(longest, positions)
    analyzer = finder.analyzer
    has_two_stems = analyzer.has_two_stems and not finder.case_sensitive
    return Phrases(
        np.array(entries, _PHRASE),
        np.array(rows),
        finder.find(list(term_numbers)),
        not (analyzer.has_wholes or has_two_stems),
        np.zeros(longest + 1, np.int64),
        exclusion_suspects,
    )


@step
def open_phrases(phrases: Phrases, segment: SegmentReader) -> None:
    """Call this before any document of a segment is checked."""
    for phrase in phrases.entries:
        edges = phrases.edges[phrase.start : phrase.end]
        write_opening(segment.positions, edges, phrases.lists, phrase.opening)


@step
def satisfies_phrases(
    phrases: Phrases, segment: SegmentReader, fields: Array, doc: int, deadline: Deadline
) -> bool:
    """The second phase, for one document that the first has allowed."""
    tokens_read = 0
    for phrase in phrases.entries:
        if not phrase.is_required and not bitmaps.has(within(segment, phrases.exclusion_suspects), doc):
            break
        is_held = False
        for field in fields:
            is_held = count_phrase(phrases, phrase, segment, doc, field, 1, deadline) > 0
            tokens_read += segment.lengths[field, doc]
            if is_held:
                break
        if is_held != bool(phrase.is_required):
            return False
        if tokens_read >= TOKENS_PER_CLOCK:
            tokens_read = 0
            if has_passed(deadline):
                return False
    return True


@step
def count_phrase(
    phrases: Phrases,
    phrase: Record,
    segment: SegmentReader,
    doc: int,
    field: int,
    enough: int,
    deadline: Deadline,
) -> int:
    """How often one of the phrases stands in a field, up to `enough`."""
    edges = phrases.edges[phrase.start : phrase.end]
    if phrases.are_chains:
        return count_chain(segment.positions, doc, field, edges, phrases.lists, phrase.opening, enough)
    states = phrases.states[: phrase.positions + 1]
    return count_paths(segment.positions, doc, field, edges, phrases.lists, enough, states, deadline)
