"""The words of a segment that are a few edits away from a given word, or that begin with it.

An *edit* inserts, deletes or replaces a character, or swaps two neighbours. No character is edited twice.

A sorted dictionary is a trie without pointers: the words with one beginning are a range of entries, and that
range falls into a *branch* for each character that follows. The search goes down the branches that spell the
given word, and spends an edit to enter any other. Once no edit is left, the rest of the word must follow as
it is, and one look-up settles that. So one edit visits a few hundred branches, however
large the dictionary is.
"""

from collections.abc import Sequence

import numpy as np

from bm25_service.arrays.hashing import same_line
from bm25_service.arrays.lines import NEWLINE, copy_bytes
from bm25_service.arrays.string_lookup import StringLookup, find_line
from bm25_service.arrays.string_table import ABSENT, StringTable
from bm25_service.index.vocabulary import Vocabulary
from bm25_service.jit import Array, kernel, signed, step
from bm25_service.jit.deadline import Deadline, has_passed

COMPLETIONS = 0  # in place of a number of edits: find the words that begin with the given one

# The first bytes of the branches that are not entered: the end of a word, and those that in UTF-8 start only
# Han and Hangul. Those scripts have thousands of branches, and no token that is near a word of four letters.
_LEADS_NOWHERE = np.isin(np.arange(256), [NEWLINE, *range(0xE4, 0xEA), *range(0xEB, 0xEE)])

_WIDEST_CHARACTER = 4  # bytes
_STATES_PER_CLOCK = 4096
_FEW_ENTRIES = 16  # are searched directly, since they are in the cache and a bucket of the hash table is not

Entries = tuple[int, int, int]  # a segment's number, and a range of the entries of its `words`

# The search keeps a stack of states, each a row of five numbers. The entries from `low` to `high` share their
# first `depth` bytes, which stand for the first `at` bytes of the given word, and `left` edits remain.
_State = tuple[int, int, int, int, int]
_MOST_SUCCESSORS = 8  # of one state. Each character of the word or edit leaves at most so many on the stack.


@kernel
def near_words(
    vocabularies: Sequence[Vocabulary], line: Array, edits: int, deadline: Deadline
) -> list[Entries]:
    """Find the words that are so many edits from the one in `line`. Nearer ones and repeats may come too."""
    found = [(0, 0, 0) for _ in range(0)]
    scratch = np.empty(len(line) + _WIDEST_CHARACTER * edits, np.uint8)
    stack = np.empty((_MOST_SUCCESSORS * (len(line) + edits + 1), 5), np.int64)
    for number, vocabulary in enumerate(vocabularies):
        words = vocabulary.words.strings
        entries = len(words.table.starts) - 1
        if edits == COMPLETIONS:
            low, high = _narrowed(words.table, 0, entries, 0, line[:-1])
            found.append((number, low, high))
            continue
        size = _enter(line, stack, 0, (0, entries, 0, 0, edits))
        while size and not has_passed(deadline):
            size, low, high = _search(words, line, stack, size, scratch)
            if low < high:
                found.append((number, low, high))
    return found


@step
def _search(
    words: StringLookup, line: Array, stack: Array, size: int, scratch: Array
) -> tuple[int, int, int]:
    """Go on until a word is found, or for a while. Return the stack's size, and the word's entries if any."""
    for _ in range(_STATES_PER_CLOCK):
        if not size:
            break
        size -= 1
        low, high, depth, at, left = stack[size]
        if left:
            size = _enter_first_branch(words.table, line, (low, high, depth, at, left), stack, size)
        else:
            if high - low <= _FEW_ENTRIES:
                first, end = _narrowed(words.table, low, high, depth, line[at:])
            else:
                first, end = _ending_with(words, low, depth, line[at:], scratch)
            if first < end:
                return size, first, end
    return size, 0, 0


@step
def _enter_first_branch(table: StringTable, line: Array, state: _State, stack: Array, size: int) -> int:
    """Push each way into a state's first branch, and a state for the branches after it."""
    low, high, depth, at, left = state
    after = at + _width(line[at])
    character = line[at:after]
    following = line[after : after + _width(line[after])]
    start = signed(table.starts[low]) + depth
    lead = table.lines[start]
    leads_nowhere = _LEADS_NOWHERE[lead]
    branch = table.lines[start : start + (1 if leads_nowhere else _width(lead))]
    end = _first_beyond(table, low + 1, high, depth, branch, 0)
    size = _push(stack, size, (end, high, depth, at, left))
    if leads_nowhere:
        return size
    deeper = depth + len(branch)
    size = _enter(line, stack, size, (low, end, deeper, at, left - 1))  # the word lacks this character
    if len(following) and _compare(table, low, depth, following) == 0:  # two characters were swapped
        first, last = _narrowed(table, low, end, deeper, character)
        swapped = (first, last, deeper + len(character), after + len(following), left - 1)
        size = _enter(line, stack, size, swapped)
    if len(character):  # it is the branch's, or was typed in its place
        is_replaced = _compare(table, low, depth, character) != 0
        size = _enter(line, stack, size, (low, end, deeper, after, left - is_replaced))
    return size


@step
def _enter(line: Array, stack: Array, size: int, state: _State) -> int:
    """Push a state, and those in which the word's next characters are too many."""
    low, high, depth, at, left = state
    size = _push(stack, size, state)
    while left and line[at] != NEWLINE:
        at += _width(line[at])
        left -= 1
        size = _push(stack, size, (low, high, depth, at, left))
    return size


@step
def _push(stack: Array, size: int, state: _State) -> int:
    """A state without entries is left out. Return the new size."""
    for column in range(len(state)):
        stack[size, column] = state[column]
    return size + (state[0] < state[1])


@step
def _ending_with(words: StringLookup, entry: int, depth: int, rest: Array, scratch: Array) -> tuple[int, int]:
    """The entries of the word that is an entry's first `depth` bytes, followed by `rest`."""
    lines, starts = words.table
    if depth:
        copy_bytes(lines, signed(starts[entry]), signed(starts[entry]) + depth, scratch, 0)
    copy_bytes(rest, 0, len(rest), scratch, depth)
    first = last = find_line(words, scratch, 0)[0]
    while first != ABSENT and same_line(lines, signed(starts[first]), scratch, 0):
        first -= 1  # the look-up gave the last entry with this word
    return first + 1, last + 1


@step
def _narrowed(table: StringTable, low: int, high: int, depth: int, piece: Array) -> tuple[int, int]:
    """Those of some entries that go on with `piece` after the `depth` bytes that they share."""
    first = _first_beyond(table, low, high, depth, piece, -1)
    return first, _first_beyond(table, first, high, depth, piece, 0)


@step
def _first_beyond(table: StringTable, low: int, high: int, depth: int, piece: Array, order: int) -> int:
    """The first entry for which `_compare` exceeds `order`. Most branches are short, so it starts near."""
    stride = 1
    while low < high:
        probe = min(low + stride - 1, (low + high) >> 1)
        if _compare(table, probe, depth, piece) > order:
            high = probe
        else:
            low = probe + 1
            stride = min(4 * stride, high)
    return low


@step
def _compare(table: StringTable, entry: int, depth: int, piece: Array) -> int:
    """-1, 0 or 1, as an entry's bytes from `depth` on sort before `piece`, begin with it, or sort after it.

    The newline at the entry's end sorts before every letter, so nothing beyond it is read.
    """
    start = signed(table.starts[np.uint64(entry)]) + depth
    for offset in range(len(piece)):
        byte = table.lines[np.uint64(start + offset)]
        if byte != piece[offset]:
            return 1 if byte > piece[offset] else -1
    return 0


@step
def _width(lead: int) -> int:
    """The bytes of the character that starts with this one. The end of a line has none."""
    return int(lead != NEWLINE) + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)
