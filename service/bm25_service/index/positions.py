"""Find a phrase among the tokens of one field.

With compounds, both sides are graphs: a whole is an edge that spans its parts. The phrase stands in the
field if some path through it equals some path through the field. `JavaScript guide` is thus found in both
"javascript guide" and "java script guide". Most phrases and fields are plain chains of words, for which there
is a quicker way.
"""

from typing import NamedTuple

from bm25_service.arrays import varints
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.term_lists import TermLists
from bm25_service.index.tokens import Tokens
from bm25_service.index.vocabulary import end_of_forms
from bm25_service.jit import Array, signed, step
from bm25_service.jit.deadline import Deadline, has_passed
from bm25_service.jit.intrinsics import leading_zeros, prefetch
from bm25_service.jit.simd import in_range

_EDGES_PER_CLOCK = 1 << 16

# A chain's *opening* says what the bytes of its first words look like in one segment, so that most fields can
# be ruled out without decoding a token. It has a row for each word: the word's distance in bytes from the
# chain's start, and the limits that `in_range` takes. More words would rule out few further fields.
OPENING_SHAPE = (4, 4)
_DISTANCE, _LOWEST, _REACH, _FIXED_BITS = range(4)
_ANY_BYTE = 255  # as a reach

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
def write_opening(reader: PositionsReader, edges: Array, lists: TermLists, opening: Array) -> None:
    """The forms of a word have neighbouring ids, so the first bytes of their varints lie in a narrow range.

    That holds only if they have one width. From a word on whose forms do not, any byte will do.
    """
    opening[:] = 0
    opening[:, _REACH] = _ANY_BYTE
    distance = 0
    for word in range(min(len(edges), len(opening))):
        first, after = _forms_of(reader, lists, lists.starts[edges[word, TERM]])
        width = varints.width_of(first)
        if width != varints.width_of(after - 1):
            break
        opening[word, _DISTANCE] = distance
        opening[word, _LOWEST] = varints.code_of(first) & 255
        opening[word, _REACH] = min(max(after - 1 - first, 0) << width, _ANY_BYTE)
        opening[word, _FIXED_BITS] = (1 << width) - 1
        distance += width


@step
def count_chain(
    reader: PositionsReader, doc: int, field: int, edges: Array, lists: TermLists, opening: Array, enough: int
) -> int:
    """How often a chain of two or more words stands in a field, up to `enough`. The time is linear.

    The field must have no wholes, each word one list, and no token may be of two different words.
    """
    codes = reader.tokens.codes
    at, end = _bytes_of(reader, doc, field)
    if end - at < len(edges):
        return 0
    openings_end = _end_of_openings(reader.tokens.codes, at, end, opening)
    count = matched = 0
    while at < (end if matched else openings_end) and count < enough:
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
    a state says that the phrase matches up to there, k positions ahead of the field's current one. No whole
    spans more positions than a state has bits (see `parts.MAX_PARTS`).
    """
    at, end = _bytes_of(reader, doc, field)
    last = len(states) - 1
    count = furthest = work = 0
    while at < end and count < enough:
        form_id, at = varints.read(reader.tokens.codes, at)
        span = reader.spans[form_id] if len(reader.spans) else 0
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
def prefetch_tokens(reader: PositionsReader, doc: int, field: int) -> None:
    """Start to load a field, as far as a passage is long."""
    at = _bytes_of(reader, doc, field)[0]
    for line in range(3):
        prefetch(reader.tokens.codes, at + 64 * line)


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
def _end_of_openings(codes: Array, start: int, end: int, opening: Array) -> int:
    """The place from which on a chain cannot begin in a field. For most fields, that is their start.

    It tests 64 places at a time, from the last to the first.
    """
    at = start + ((end - start - 1) & -64)
    places = -1 if end - at == 64 else (1 << (end - at)) - 1
    while at >= start:
        for word in range(OPENING_SHAPE[0]):
            row = opening[word]
            places &= in_range(codes, at + row[_DISTANCE], row[_LOWEST], row[_REACH], row[_FIXED_BITS])
        if places:
            return at + 64 - leading_zeros(places)
        at -= 64
        places = -1
    return start
