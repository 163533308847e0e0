"""Sizes JSON up before it is parsed: 64 MiB of `{},` would take gigabytes as Python objects."""

from bm25_service.jit import Array, kernel

_QUOTE, _BACKSLASH, _COMMA, _BRACE, _BRACKET = b'"\\,{['


@kernel
def count_values(data: Array) -> int:
    """About how many values there are: the commas and opening brackets outside strings."""
    count, in_string, escaped = 0, False, False
    for byte in data:
        if in_string:
            in_string, escaped = escaped or byte != _QUOTE, not escaped and byte == _BACKSLASH
        else:
            in_string = byte == _QUOTE
            count += byte in (_COMMA, _BRACE, _BRACKET)
    return count
