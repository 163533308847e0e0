"""Which documents pass a filter, as a bitmap of slots."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from bm25_service.arrays.lines import NEWLINE
from bm25_service.arrays.string_table import StringTable
from bm25_service.budget import Budget
from bm25_service.documents import Json
from bm25_service.index.index_reader import IndexReader
from bm25_service.index.metadata.keys import END, VALUE_OFFSET
from bm25_service.index.metadata.lists import MetadataIndex, mark_keys
from bm25_service.jit import Array, byte_array, kernel, step
from bm25_service.search.query.conditions import (
    All,
    AnyOf,
    Condition,
    Contains,
    InRanges,
    Not,
    compile_filter,
)


def passing(index: IndexReader, filter: Json | None, budget: Budget) -> Array:
    """The live documents that pass."""
    if not filter:
        return index.live
    result: Array = _evaluate(compile_filter(filter), index, budget) & index.live
    return result


def _evaluate(condition: Condition, index: IndexReader, budget: Budget) -> Array:
    budget.check_time()
    match condition:
        case InRanges(ranges):
            return _mark(index, ranges, b"")
        case Contains(prefix, needle):
            return _mark(index, [(prefix, prefix + END)], needle)
        case Not(inner):
            return ~_evaluate(inner, index, budget)
        case All([]):
            return index.live
        case All(conditions):
            return reduce(np.bitwise_and, (_evaluate(each, index, budget) for each in conditions))
        case AnyOf(conditions):
            return reduce(np.bitwise_or, (_evaluate(each, index, budget) for each in conditions))


def _mark(index: IndexReader, ranges: Sequence[tuple[bytes, bytes]], needle: bytes) -> Array:
    bounds = b"".join([b"%b\n%b\n" % each for each in ranges])
    return _mark_ranges(index.metadata, index.first_blocks, byte_array(bounds), byte_array(needle))


@kernel
def _mark_ranges(
    indexes: Sequence[MetadataIndex], first_blocks: Array, bounds: Array, needle: Array
) -> Array:
    """The documents with a key that lies in one of the ranges and whose value holds the needle."""
    bitmap, borders = np.zeros(first_blocks[-1], np.int64), np.zeros(len(needle), np.int64)
    for at in range(1, len(needle)):
        borders[at] = _extend_match(needle, borders, borders[at - 1], needle[at])
    for segment, index in enumerate(indexes):
        own, keys, at = bitmap[first_blocks[segment] : first_blocks[segment + 1]], index.keys.table, 0
        while at < len(bounds) and len(own):
            first, at = _first_key_from(keys, bounds, at)
            end, at = _first_key_from(keys, bounds, at)
            if not len(needle):
                mark_keys(index, first, end, own)
                continue
            for key in range(first, end):
                if _holds(
                    keys.lines[keys.starts[key] + VALUE_OFFSET : keys.starts[key + 1]], needle, borders
                ):
                    mark_keys(index, key, key + 1, own)
    return bitmap


@step
def _first_key_from(keys: StringTable, bounds: Array, start: int) -> tuple[int, int]:
    """The first key that is not less than the line at `start`, and where the next line starts."""
    end = start
    while bounds[end] != NEWLINE:
        end += 1
    low, high = 0, len(keys.starts) - 1
    while low < high:
        middle = (low + high) >> 1
        if _is_less(keys.lines[keys.starts[middle] : keys.starts[middle + 1] - 1], bounds[start:end]):
            low = middle + 1
        else:
            high = middle
    return low, end + 1


@step
def _is_less(left: Array, right: Array) -> bool:
    for at in range(min(len(left), len(right))):
        if left[at] != right[at]:
            return bool(left[at] < right[at])
    return len(left) < len(right)


@step
def _holds(value: Array, needle: Array, borders: Array) -> bool:
    """Knuth, Morris and Pratt's search, which is linear whatever the needle."""
    matched = 0
    for byte in value:
        matched = _extend_match(needle, borders, matched, byte)
        if matched == len(needle):
            return True
    return False


@step
def _extend_match(needle: Array, borders: Array, matched: int, byte: int) -> int:
    while matched and needle[matched] != byte:
        matched = borders[matched - 1]
    return matched + int(needle[matched] == byte)
