"""Find a phrase among the tokens of one field.

With compounds, both sides are graphs: a whole is an edge that spans its parts. The phrase stands in the
field if some path through it equals some path through the field. `JavaScript guide` is thus found in both
"javascript guide" and "java script guide". Most phrases and fields are plain chains of words, for which there
is a quicker way.
"""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays import varints
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.term_lists import TermLists
from bm25_service.index.tokens import Tokens
from bm25_service.index.vocabulary import end_of_forms
from bm25_service.jit import Array, signed, step
from bm25_service.jit.deadline import Deadline, has_passed

# A field's whole with more parts than this is passed over, since a state has one bit for each position that
# it can wait for. Its parts are still read, so the text as it was typed is found.
MAX_SPAN = 62

_EDGES_PER_CLOCK = 1 << 16

# A phrase is a table with a row for each edge, sorted by START. TERM is its place in the phrase's TermLists.
# BORDER is for a chain, and is defined in `arrays.kmp`.
START, END, TERM, BORDER = range(4)


class PositionsReader(NamedTuple):
    tokens: Tokens
    is_term: Bitmap
    spans: Array
    fields: int
    segment_number: int  # its column in a TermLists


@step
def count_chain(
    reader: PositionsReader, doc: int, field: int, edges: Array, lists: TermLists, enough: int
) -> int:
    """How often a chain of two or more words stands in a field, up to `enough`. The time is linear.

    The field must have no wholes, each word one list, and no token may be of two different words.
    """
    codes = reader.tokens.codes
    at, end = _bytes_of(reader, doc, field)
    if end - at < len(edges) or not _may_hold_opening(reader, codes[at:end], edges, lists):
        return 0
    count = matched = 0
    while at < end and count < enough:
        form_id, at = varints.read(codes, at)
        while True:
            first, after = _forms_of(reader, lists, lists.starts[edges[matched, TERM]])
            if first <= form_id < after:
                matched += 1
                break
            if not matched:
                break
            matched = edges[matched - 1, BORDER]
        if matched == len(edges):
            count += 1
            matched = edges[matched - 1, BORDER]
    return count


@step
def count_paths(
    reader: PositionsReader,
    doc: int,
    field: int,
    edges: Array,
    lists: TermLists,
    enough: int,
    states: Array,
    deadline: Deadline,
) -> int:
    """At how many positions of a field any phrase ends, up to `enough`.

    `states` is all zeros, before and after, and has one for each position of the phrase and its end. Bit k of
    a state says that the phrase matches up to there, k positions ahead of the field's current one.
    """
    at, end = _bytes_of(reader, doc, field)
    last = len(states) - 1
    count = furthest = work = 0
    while at < end and count < enough:
        form_id, at = varints.read(reader.tokens.codes, at)
        span = reader.spans[form_id] if len(reader.spans) else 0
        if span > MAX_SPAN:
            continue
        states[0] = 1
        for edge in edges:
            if edge[START] > furthest:
                break
            if states[edge[START]] & 1 and _is_of_term(reader, lists, edge[TERM], form_id):
                states[edge[END]] |= 1 << max(span, 1)
                furthest = max(furthest, edge[END])
        if not span:  # a part moves the position on
            for position in range(furthest + 1):
                states[position] >>= 1
            count += states[last] & 1
            while furthest and not states[furthest]:
                furthest -= 1
        work += furthest
        if work >= _EDGES_PER_CLOCK:
            work = 0
            if has_passed(deadline):
                break
    states[: furthest + 1] = 0
    return count


@step
def _bytes_of(reader: PositionsReader, doc: int, field: int) -> tuple[int, int]:
    row = doc * reader.fields + field
    return signed(reader.tokens.starts[row]), signed(reader.tokens.starts[row + 1])


@step
def _forms_of(reader: PositionsReader, lists: TermLists, row: int) -> tuple[int, int]:
    """The first form id that a list stands for, and the one after its last."""
    id = lists.ids[row, reader.segment_number]
    return (0, 0) if id == ABSENT else (id, end_of_forms(reader.is_term, id))


@step
def _is_of_term(reader: PositionsReader, lists: TermLists, term: int, form_id: int) -> bool:
    for row in range(lists.starts[term], lists.starts[term + 1]):
        if lists.ids[row, reader.segment_number] <= form_id:
            first, after = _forms_of(reader, lists, row)
            if first <= form_id < after:
                return True
    return False


@step
def _may_hold_opening(reader: PositionsReader, codes: Array, edges: Array, lists: TermLists) -> bool:
    """False only if the chain's first two words are nowhere side by side, which is so for most fields.

    It looks at the first byte of each word's varint, without decoding any, and so compiles to vector code.
    """
    first, after = _forms_of(reader, lists, lists.starts[edges[0, TERM]])
    second, after_second = _forms_of(reader, lists, lists.starts[edges[1, TERM]])
    width = varints.width_of(first)
    if width != varints.width_of(after - 1) or varints.width_of(second) != varints.width_of(after_second - 1):
        return True
    lowest, reach, width_mask = _first_bytes(first, after)
    second_lowest, second_reach, second_width_mask = _first_bytes(second, after_second)
    following = codes[width:]
    may_hold = False
    for at in range(len(following)):
        offset = np.uint8(codes[at] - lowest)
        second_offset = np.uint8(following[at] - second_lowest)
        has_widths = np.uint8(offset & width_mask | second_offset & second_width_mask) == 0
        may_hold |= has_widths & (offset <= reach) & (second_offset <= second_reach)
    return may_hold


@step
def _first_bytes(first: int, after: int) -> tuple[np.uint8, np.uint8, np.uint8]:
    """For varints of one width: the first byte of the lowest, how far above it the others' lie, and a mask of
    the bits in which they cannot differ from it."""
    width = varints.width_of(first)
    return (
        np.uint8(varints.code_of(first)),
        np.uint8(min((after - 1 - first) << width, 255)),
        np.uint8((1 << width) - 1),
    )
