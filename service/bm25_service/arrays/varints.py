"""Numbers under 2^28 in one to four bytes, small ones first.

The first byte's lowest bits give the width: `0` for one byte, `01` for two, `011` for three and `0111` for
four. The number follows, little-endian. So one load reads it, with no loop over its bytes.
"""

from bm25_service.jit import Array, step
from bm25_service.jit.intrinsics import eight_bytes, set_eight_bytes, trailing_zeros

MAX_WIDTH = 4
PADDING = 8  # bytes are read and written eight at a time, so an array needs this many more at its end


@step
def width_of(number: int) -> int:
    return 1 + (number >= 1 << 7) + (number >= 1 << 14) + (number >= 1 << 21)


@step
def code_of(number: int) -> int:
    """The number's bytes, as a little-endian integer."""
    width = width_of(number)
    return number << width | ((1 << (width - 1)) - 1)


@step
def write(codes: Array, at: int, number: int) -> int:
    """Return where the next number starts. The bytes from there on are overwritten."""
    set_eight_bytes(codes, at, code_of(number))
    return at + width_of(number)


@step
def read(codes: Array, at: int) -> tuple[int, int]:
    """Return the number at `at`, and where the next one starts."""
    packed = eight_bytes(codes, at)
    width = trailing_zeros(~packed) + 1
    return (packed & ((1 << 8 * width) - 1)) >> width, at + width
