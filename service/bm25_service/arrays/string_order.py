"""Sort the strings of a table by their bytes. For UTF-8 that is the order of the code points."""

import numpy as np

from bm25_service.arrays.string_table import StringTable
from bm25_service.jit import Array, kernel, signed, step
from bm25_service.jit.intrinsics import eight_bytes


def sorted_ids(table: StringTable) -> Array:
    """The ids in the order of their strings. Equal strings keep their order.

    numpy sorts integers far faster than anything can sort strings. So each string's first bytes and id are
    packed into one integer, and only the strings whose first bytes are the same are then compared.
    """
    id_bits = table.size.bit_length()
    keys = _packed(table, id_bits)
    keys.sort()
    return _break_ties(table, keys, id_bits)


@step
def is_less(left: Array, right: Array) -> bool:
    shared = min(len(left), len(right))
    start = 0
    while start + 8 <= shared and eight_bytes(left, start) == eight_bytes(right, start):
        start += 8
    for offset in range(start, shared):
        if left[offset] != right[offset]:
            return bool(left[offset] < right[offset])
    return len(left) < len(right)


@kernel
def _packed(table: StringTable, id_bits: int) -> Array:
    keys = np.empty(len(table.starts) - 1, np.int64)
    prefix_bytes = (63 - id_bits) >> 3
    for string_id in range(len(keys)):
        start, newline = signed(table.starts[string_id]), table.starts[string_id + 1] - 1
        prefix = 0
        for at in range(start, start + prefix_bytes):
            prefix = prefix << 8 | table.lines[np.uint64(min(at, newline))] * (at < newline)
        keys[string_id] = prefix << id_bits | string_id
    return keys


@kernel
def _break_ties(table: StringTable, keys: Array, id_bits: int) -> Array:
    ids = np.empty(len(keys), np.int64)
    scratch = np.empty(len(keys), np.int64)
    first = 0
    for index in range(len(keys)):
        ids[index] = keys[index] & ((1 << id_bits) - 1)
        if index + 1 == len(keys) or keys[index + 1] >> id_bits != keys[index] >> id_bits:
            _merge_sort(table, ids[first : index + 1], scratch)
            first = index + 1
    return ids


@step
def _merge_sort(table: StringTable, ids: Array, scratch: Array) -> None:
    width = 1
    while width < len(ids):
        for start in range(0, len(ids) - width, 2 * width):
            for index in range(width):
                scratch[index] = ids[start + index]
            left, right, end = 0, start + width, min(len(ids), start + 2 * width)
            while left < width:
                target = right - width + left
                if right < end and _precedes(table, ids[right], scratch[left]):
                    ids[target] = ids[right]
                    right += 1
                else:
                    ids[target] = scratch[left]
                    left += 1
        width *= 2


@step
def _precedes(table: StringTable, left: int, right: int) -> bool:
    lines, starts = table
    return is_less(lines[starts[left] : starts[left + 1] - 1], lines[starts[right] : starts[right + 1] - 1])
