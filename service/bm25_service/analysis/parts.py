"""Cut compounds into their parts, and say how each part is joined to the one before.

`os.getPid2` has the *pieces* `os` and `getPid2`, which joiners separate, and the *parts* `os`, `get`, `Pid`
and `2`. The scanner hands over each word with all the punctuation that might be a joiner, as in `end.` or
`a--b`. Only here, once for each distinct word, is it decided what really joins.
"""

from functools import cache

import numpy as np

from bm25_service.analysis.characters import CJK_SET, UNSPACED_SET, WORD_SET, amended, classify, table_of
from bm25_service.arrays.lines import NEWLINE
from bm25_service.jit import Array, frozen, kernel, signed, step

# A piece with more parts than this is data, such as base64, and stays uncut. Nor does any whole span more.
# A SHA-256 in hexadecimal has about 30. The sizes of a part's wholes must fit the bits of one integer.
MAX_PARTS = 60

HALF_SPACE = "\u200c"
APOSTROPHES = "'\u2018\u2019\u02bc\uff07"
_UNDERSCORES = "_\uff3f"
_DOTS = ".\u066b\uff0e"
_COMMAS = ",\u066c"
_OTHER_JOINERS = APOSTROPHES + "@\uff20" + "-\u058a\u05be\u2010\u2011\u2012\u2212\ufe63\uff0d"
JOINERS = _UNDERSCORES + _DOTS + _COMMAS + _OTHER_JOINERS
SUFFIX_SIGNS = "+#\uff0b\uff03"

# The role of a character. Those from _CASELESS to _DIGIT make up pieces.
_OTHER, _MARK, _CASELESS, _PERSIAN, _LOWER, _UPPER, _DIGIT = range(7)
_UNDERSCORE, _DOT, _COMMA, _JOINER, _SPACE = range(7, 12)

# The joint before a part, from the closest to none at all.
CASE = 0  # getPid
DIGITS = 1  # Pid2
SNAKE = 2  # get_pid
POINT = 3  # 2.5 or 2,5
GROUPING = 4  # 10,000
JOINED = 5  # any other joiner
SPACED = 6  # a space between Persian words
APART = 7

_PART = np.dtype(
    [
        ("word", np.int32),
        ("start", np.int32),  # in bytes of all the words
        ("end", np.int32),
        ("start_offset", np.int32),  # in characters of its word
        ("end_offset", np.int32),
        ("joint", np.int16),
        ("suffix", np.int16),  # the length of a `++` or `#` that follows it
    ]
)
_PLUS, _HASH, _PLURAL_S = b"+#s"


@cache
def roles_for(identifiers: bool, persian: bool) -> Array:
    """The role of every code point. Without `identifiers`, only Persian's spaces cut and join."""
    roles = _letter_roles().copy()
    if not persian:
        roles[roles == _PERSIAN] = _CASELESS
    if identifiers:
        joiners = (_UNDERSCORE, _UNDERSCORES), (_DOT, _DOTS), (_COMMA, _COMMAS), (_JOINER, _OTHER_JOINERS)
        roles = amended(roles, *joiners)
    else:
        roles[roles >= _LOWER] = _CASELESS
    return amended(roles, (_UNDERSCORE, HALF_SPACE), (_SPACE, " ")) if persian else frozen(roles)


@cache
def _letter_roles() -> Array:
    return table_of(
        (_MARK, r"\p{M}"),
        (_CASELESS, WORD_SET),
        (_PERSIAN, r"[\p{L}&&\p{Arabic}]"),
        (_LOWER, r"\p{Ll}"),
        (_UPPER, r"[\p{Lu}\p{Lt}]"),
        (_DIGIT, rf"[\p{{N}}--{CJK_SET}--{UNSPACED_SET}]"),
    )


@kernel
def find_parts(words: Array, count: int, roles: Array) -> Array:
    """Return the parts of normalised words, which are given as lines."""
    parts = np.empty(len(words), _PART)
    at = size = 0
    for word in range(count):
        offset = 0
        joint = APART
        while words[at] != NEWLINE:
            role, width = classify(words, at, roles)
            if not _is_in_piece(role):
                at += width
                offset += 1
                continue
            _begin(parts, size, word, at, offset, joint)
            last, last_role = _read_piece(words, roles, parts, size)
            at = parts[last].end
            offset = parts[last].end_offset
            if last_role != _DIGIT:
                parts[last].suffix = _suffix_at(words, at, roles)
            joint = _joint_at(words, at, last_role, roles)
            size = last + 1
        at += 1
    return parts[:size]


@step
def _is_in_piece(role: int) -> bool:
    return _CASELESS <= role <= _DIGIT


@step
def _begin(parts: Array, number: int, word: int, at: int, offset: int, joint: int) -> None:
    part = parts[number]
    part.word = word
    part.start = at
    part.start_offset = offset
    part.joint = joint
    part.suffix = 0


@step
def _read_piece(words: Array, roles: Array, parts: Array, first: int) -> tuple[int, int]:
    """Read the piece whose first part has been begun. Return its last part, and its last letter's role."""
    last = first
    at = signed(parts[first].start)
    offset = signed(parts[first].start_offset)
    previous, width = classify(words, at, roles)
    while True:
        at += width
        offset += 1
        role, width = classify(words, at, roles)
        if role == _MARK or (role == previous and role != _UPPER):
            continue
        if not _is_in_piece(role):
            break
        is_digit_edge = role == _DIGIT or previous == _DIGIT
        is_case_edge = role == _UPPER and (
            previous == _LOWER or (previous == _UPPER and _ends_acronym(words, at + width, roles))
        )
        if is_digit_edge or is_case_edge:
            parts[last].end = at
            parts[last].end_offset = offset
            last += 1
            _begin(parts, last, parts[first].word, at, offset, DIGITS if is_digit_edge else CASE)
        previous = role
    if last - first >= MAX_PARTS:
        last = first
    parts[last].end = at
    parts[last].end_offset = offset
    return last, previous


@step
def _ends_acronym(words: Array, after: int, roles: Array) -> bool:
    """Say whether the capital before `after` starts a word, as in `HTTPServer` but not in `URLs`."""
    if words[after] == _PLURAL_S:
        after += 1
    return classify(words, after, roles)[0] == _LOWER


@step
def _suffix_at(words: Array, at: int, roles: Array) -> int:
    """Return the length of a `++` or `#`. `C++17` has one, but with three letters `page#top` is no name."""
    size = 1 if words[at] == _HASH else 2 if words[at] == _PLUS and words[at + 1] == _PLUS else 0
    if size and _run_at(words, at + size, _CASELESS, 3, roles)[0] < 3:
        return size
    return 0


@step
def _joint_at(words: Array, at: int, previous: int, roles: Array) -> int:
    """Return how the piece that ends at `at` is joined to the next one."""
    role, width = classify(words, at, roles)
    if role < _UNDERSCORE:
        return APART
    following = role
    while following == role:
        at += width
        following, width = classify(words, at, roles)
        if role != _UNDERSCORE and role != _SPACE:  # only these may be repeated
            break
    if not _is_in_piece(following):
        return APART
    if role == _UNDERSCORE:
        return SNAKE
    if role == _SPACE:
        return SPACED if previous == _PERSIAN and following == _PERSIAN else APART
    if role == _JOINER or previous != _DIGIT or following != _DIGIT:
        return APART if role == _COMMA else JOINED
    return GROUPING if role == _COMMA and _is_digit_group(words, at, roles) else POINT


@step
def _is_digit_group(words: Array, at: int, roles: Array) -> bool:
    """Tell the digits after a comma of `10,000` or India's `1,00,000` from the decimals of `2,5`."""
    digits, end = _run_at(words, at, _DIGIT, 4, roles)
    following, width = classify(words, end, roles)
    if digits == 2 and following == _COMMA:
        return classify(words, end + width, roles)[0] == _DIGIT
    return digits == 3


@step
def _run_at(words: Array, at: int, lowest: int, most: int, roles: Array) -> tuple[int, int]:
    """Count up to `most` characters with roles from `lowest` to _DIGIT. Also return where they end."""
    count = 0
    role, width = classify(words, at, roles)
    while count < most and lowest <= role <= _DIGIT:
        count += 1
        at += width
        role, width = classify(words, at, roles)
    return count, at
