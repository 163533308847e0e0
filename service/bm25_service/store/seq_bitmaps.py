"""Sets of neighbouring seqs as the store keeps them: a first seq, and a compressed bitmap from there on."""

import base64
import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

# A bitmap of 2 KiB covers 2 MiB of text. That is cheap to rewrite for one row, and a corpus of seven million
# passages has under 2,000 of them.
SPAN = 1 << 14


def encode(flags: NDArray[np.uint8]) -> str:
    compressed = zlib.compress(np.packbits(flags).tobytes(), level=1)
    return base64.b64encode(compressed).decode()


def decode(bitmap: str) -> NDArray[np.uint8]:
    """One flag for each seq of the span."""
    packed = zlib.decompress(base64.b64decode(bitmap))
    return np.unpackbits(np.frombuffer(packed, np.uint8))


def covering(seqs: Sequence[int]) -> Iterator[tuple[int, str]]:
    """The start and bitmap of sets that together hold the seqs. Each starts at its first member."""
    remaining = np.sort(np.array(seqs, np.int64))
    while len(remaining):
        start = int(remaining[0])
        count = remaining.searchsorted(start + SPAN)
        flags = np.zeros(SPAN, np.uint8)
        flags[remaining[:count] - start] = 1
        yield start, encode(flags)
        remaining = remaining[count:]


def members(start: int, bitmap: str) -> list[int]:
    return list((start + np.flatnonzero(decode(bitmap))).tolist())
