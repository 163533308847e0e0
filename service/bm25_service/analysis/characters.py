"""The class of every code point, as one table that the scanner reads."""

import sys

import numpy as np
import regex

from bm25_service.jit import Array, frozen, step

# A SEPARATOR ends a word, an IGNORED character is dropped from it, and a MARK continues it. The classes from
# LETTER up can start one. CJK text is indexed by characters and by pairs of them, UNSPACED text by pairs.
SEPARATOR, IGNORED, MARK, LETTER, CJK, UNSPACED = range(6)

WORD_SET = r"[\p{L}\p{N}]"
CJK_SET = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ーｰﾞﾟ]"
UNSPACED_SET = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"

# Every process builds the table as it starts. Unicode's other twelve planes are empty or for private use, so
# they hold only separators and need not be searched.
_USED_PLANES = (0, 1, 2, 3, 14)


def table_of(*sets: tuple[int, str]) -> Array:
    """Give each code point the value of the last set that holds it, or 0. A set is a regular expression."""
    codes = np.concatenate([np.arange(plane << 16, plane + 1 << 16, dtype="<u4") for plane in _USED_PLANES])
    everything = codes.tobytes().decode("utf-32-le", "surrogatepass")
    table = np.zeros(sys.maxunicode + 1, np.uint8)
    for value, members in sets:
        for run in regex.finditer(f"(?V1){members}+", everything):
            table[codes[run.start() : run.end()]] = value
    return frozen(table)


def amended(table: Array, *changes: tuple[int, str]) -> Array:
    """Copy a table, and give the listed characters other values."""
    copy = table.copy()
    for value, characters in changes:
        copy[list(map(ord, characters))] = value
    return frozen(copy)


CLASSES = table_of(
    (IGNORED, r"[\u00ad\u200c\u200d\u2060\ufeff]"),
    (MARK, r"\p{M}"),
    (LETTER, WORD_SET),
    (CJK, f"[{WORD_SET}&&{CJK_SET}]"),
    (UNSPACED, f"[{WORD_SET}&&{UNSPACED_SET}]"),
)


@step
def classify(text: Array, at: int, classes: Array) -> tuple[int, int]:
    """Return the class and byte width of the character at `at`, in valid UTF-8."""
    lead = text[at]
    if lead < 0x80:
        return classes[lead], 1
    # The first byte gives the width and the highest bits of the code point. Each further byte gives six bits.
    width = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    code = lead & (0x7F >> width)
    for follower in range(at + 1, at + width):
        code = code << 6 | text[follower] & 0x3F
    return classes[code], width
