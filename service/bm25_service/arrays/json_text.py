"""Reads the structure of JSON text without parsing it into Python objects."""

import numpy as np

from bm25_service.arrays.lines import NEWLINE
from bm25_service.jit import Array, kernel, step

_QUOTE, _BACKSLASH, _COMMA, _OPEN_OBJECT, _CLOSE_OBJECT, _OPEN_LIST, _CLOSE_LIST = b'"\\,{}[]'


@kernel
def count_values(data: Array) -> int:
    """Estimate how many values there are, by counting the commas and opening brackets outside strings.

    This lets a caller refuse a text before parsing it: 64 MiB of `{},` would take gigabytes as objects.
    """
    count = 0
    in_string = escaped = False
    for byte in data:
        if not in_string:
            count += byte in (_COMMA, _OPEN_OBJECT, _OPEN_LIST)
        in_string, escaped = _string_state_after(byte, in_string, escaped)
    return count


@kernel
def split_members(objects: Array, count: int) -> tuple[Array, Array]:
    """Return a line for each member of `count` JSON objects, and how many lines each object has.

    The objects must be valid, end to end, and without a raw newline. `{}` gives one empty line.
    """
    lines = np.empty(len(objects), np.uint8)
    counts = np.zeros(count, np.uint32)
    size = row = depth = 0
    in_string = escaped = False
    for byte in objects:
        if depth == 0:  # the brace that opens an object is left out
            depth = 1
            continue
        lines[size] = byte
        if not in_string:
            if depth == 1 and byte in (_COMMA, _CLOSE_OBJECT):
                lines[size] = NEWLINE
                counts[row] += 1
                row += byte == _CLOSE_OBJECT
            depth += int(byte in (_OPEN_OBJECT, _OPEN_LIST))
            depth -= int(byte in (_CLOSE_OBJECT, _CLOSE_LIST))
        size += 1
        in_string, escaped = _string_state_after(byte, in_string, escaped)
    return lines[:size], counts


@step
def _string_state_after(byte: int, in_string: bool, escaped: bool) -> tuple[bool, bool]:
    """Say whether the byte after this one is inside a string, and whether a backslash escapes it."""
    if not in_string:
        return byte == _QUOTE, False
    return escaped or byte != _QUOTE, not escaped and byte == _BACKSLASH
