"""Knuth, Morris and Pratt's search for a run of items, which takes linear time whatever the run.

A *border* of a run is a shorter run that it both starts and ends with. After a mismatch, the search goes on
from the longest border of what had matched, and so never reads an item twice.
"""

import numpy as np

from bm25_service.jit import Array, kernel, step


@kernel
def borders_of(needle: Array) -> Array:
    """For each prefix of the needle, the length of its longest border."""
    borders = np.zeros(len(needle), np.int64)
    for end in range(1, len(needle)):
        borders[end] = _extend_match(needle, borders, borders[end - 1], needle[end])
    return borders


@step
def contains(items: Array, needle: Array, borders: Array) -> bool:
    matched = 0
    for item in items:
        matched = _extend_match(needle, borders, matched, item)
        if matched == len(needle):
            return True
    return False


@step
def _extend_match(needle: Array, borders: Array, matched: int, item: int) -> int:
    while matched and needle[matched] != item:
        matched = borders[matched - 1]
    return matched + int(needle[matched] == item)
