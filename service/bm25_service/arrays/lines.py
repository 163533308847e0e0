"""Strings travel as *lines*: one buffer in which a newline ends each string.

Python can normalise and fold a million of them in one call, and kernels read them without an index.
"""

from collections.abc import Iterable

from bm25_service.jit import Array, byte_array, kernel, step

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
    """Append `data[start:end]`, which must not be empty, to `lines[:size]`, and return the new size."""
    lines[size] = data[start]
    for at in range(start + 1, end):
        lines[size + at - start] = data[at]
    return size + end - start
