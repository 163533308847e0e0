"""Hash and compare lines, eight bytes at a time.

A line's *fingerprint* is 64 bits. A line of up to seven bytes, with its newline, is its own fingerprint, so
most lines are told apart without being read again. A longer line's fingerprint is a hash. That is made
negative, to show that the bytes must be compared too.
"""

import secrets

from bm25_service.arrays.lines import NEWLINE
from bm25_service.jit import Array, step
from bm25_service.jit.intrinsics import eight_bytes, trailing_zeros

# One indexer serves all tenants. If hashes could be predicted, one tenant could send words that all collide,
# and stall it. So each process multiplies by a random odd number. No result depends on it. Kernels must take
# it as an argument, since a global would be compiled in, and cached with them.
SEED = secrets.randbits(63) | 1

_MIXER = 0x2545F4914F6CDD1D  # any large odd number with evenly mixed bits
_SIGN_BIT = -(1 << 63)
_LOW_HALF = (1 << 32) - 1
_EACH_BYTE = 0x0101010101010101  # a byte times this is that byte eight times over


@step
def fingerprint_line(lines: Array, start: int, seed: int) -> tuple[int, int]:
    """Return the fingerprint of the line at `start`, and where the next line starts."""
    fingerprint, tail_size = _next_bytes(lines, start)
    at = start
    while not tail_size:
        at += 8
        more, tail_size = _next_bytes(lines, at)
        fingerprint = mixed(fingerprint, seed) + more | _SIGN_BIT
    return fingerprint, at + tail_size


@step
def mixed(fingerprint: int, seed: int) -> int:
    """A hash. Multiplying carries every bit into the high half, and the shift brings that half down again."""
    product = fingerprint * seed
    return (product ^ (product >> 32 & _LOW_HALF)) * _MIXER


@step
def home_bucket(hash: int, buckets: int) -> int:
    """Scale the high half of a hash to the number of buckets."""
    return (hash >> 32 & _LOW_HALF) * buckets >> 32


@step
def same_line(left: Array, left_at: int, right: Array, right_at: int) -> bool:
    while True:
        packed, tail_size = _next_bytes(left, left_at)
        if packed != _next_bytes(right, right_at)[0]:
            return False
        if tail_size:
            return True
        left_at += 8
        right_at += 8


@step
def _next_bytes(lines: Array, at: int) -> tuple[int, int]:
    """Return the next eight bytes of a line as one number, and 0 if the line goes on after them.

    If the line ends within them, return only the bytes up to and including its newline, and their count.
    """
    packed = 0
    if at + 8 <= len(lines):
        packed = eight_bytes(lines, at)
    else:
        for back in range(len(lines) - 1, at - 1, -1):
            packed = packed << 8 | lines[back]
    # This finds the newline without a loop. The XOR turns newlines into zero bytes. Subtracting 1 from each
    # byte then sets the top bit of the first zero byte, and of no earlier byte where that bit was clear.
    zeroed = packed ^ NEWLINE * _EACH_BYTE
    newlines = (zeroed - _EACH_BYTE) & ~zeroed & _EACH_BYTE << 7
    through_newline = newlines ^ (newlines - 1)
    tail_size = (trailing_zeros(newlines) + 1) >> 3 if newlines else 0
    return packed & through_newline, tail_size
