"""Strings travel as *lines*: one buffer in which a newline ends each string.

Python can normalise and fold a million of them in one call, and kernels read them without an index.
"""

from collections.abc import Iterable

import numpy as np

from bm25_service.jit import Array, byte_array, kernel, step
from bm25_service.jit.intrinsics import eight_bytes, set_eight_bytes

TAB, NEWLINE = 9, 10
# UTF-8 never uses these two bytes, so they cannot be mistaken for text.
_ESCAPED = b"\xfe"  # stands for a newline within a string
SEPARATOR = b"\xff"  # ends a text that may hold newlines


def joined(texts: Iterable[str]) -> bytes:
    """Encode the texts into one buffer, with SEPARATOR after each."""
    return SEPARATOR.join([*map(str.encode, texts), b""])


def escaped(data: bytes) -> bytes:
    return data.replace(b"\n", _ESCAPED)


def escaped_lines(texts: Iterable[str]) -> bytes:
    """Make one line of each text, even if it holds newlines."""
    return escaped(joined(texts)).replace(SEPARATOR, b"\n")


def texts_of_lines(lines: bytes) -> list[str]:
    """Undo `escaped_lines`."""
    return list(
        map(bytes.decode, lines.replace(b"\n", SEPARATOR).replace(_ESCAPED, b"\n").split(SEPARATOR)[:-1])
    )


def count_lines(lines: bytes | memoryview) -> int:
    return _count_lines(byte_array(lines))  # ten times as fast as bytes.count


@kernel
def _count_lines(lines: Array) -> int:
    count = 0
    for at in range(len(lines)):
        count += lines[at] == NEWLINE
    return count


@step
def copy_bytes(data: Array, start: int, end: int, lines: Array, size: int) -> int:
    """Append `data[start:end]` to `lines[:size]`, and return the new size. Later bytes may be overwritten.

    The CPU would guess the end of a short loop wrong, so a word is copied as 16 bytes whatever its size.
    """
    if end - start <= 16 and start + 16 <= len(data) and size + 16 <= len(lines):
        set_eight_bytes(lines, size, eight_bytes(data, start))
        set_eight_bytes(lines, size + 8, eight_bytes(data, start + 8))
    else:
        for at in range(start, end):
            lines[np.uint64(size + at - start)] = data[np.uint64(at)]
    return size + end - start
