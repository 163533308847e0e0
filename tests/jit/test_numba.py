"""What jit/ assumes of numba's private parts. If these fail after an upgrade, mend jit/ first."""

import os
import subprocess
import sys
import time

import numba
import numpy as np
import pytest
from numba.core import event

from bm25_service.jit import inline_step, step
from bm25_service.jit.intrinsics import (
    choose,
    eight_bytes,
    leading_zeros,
    monotonic,
    popcount,
    prefetch,
    trailing_zeros,
)
from bm25_service.jit.simd import SATURATED, add_where, at_least, in_range
from bm25_service.sources import source_digest

BLOCKS = [0, 1, -1, 1 << 40, -(1 << 63), 0x0123456789ABCDEF]


def bits(block):
    return [block >> bit & 1 for bit in range(64)]


def llvm_of(function):
    function.compile((numba.int64[::1],))
    return function.inspect_llvm(function.signatures[0])


def compiled_step(function):
    """What numba compiles for a step when a kernel calls it."""
    stepped = step(function)
    with event.install_recorder("numba:compile") as recorder:
        numba.njit(lambda array: stepped(array)).compile((numba.int64[::1],))
    compiled = (each.data["dispatcher"] for _, each in recorder.buffer)
    return next(each for each in compiled if each.py_func is function)


def pass_on(array):
    return array


def test_a_step_counts_no_references():
    assert "call void @NRT_incref" in llvm_of(numba.njit(pass_on)), "numba counts references in a new way"
    assert "NRT_incref" not in llvm_of(compiled_step(lambda array: array)), "numba ignores _nrt"


@pytest.mark.parametrize(
    ("marker", "in_step"), [("alwaysinline", True), ("cpython", False), ("cfunc", False)]
)
def test_the_options_of_a_step_take_effect(marker, in_step):
    def first(array):
        return array[0]

    assert (marker in llvm_of(compiled_step(first))) == in_step
    assert (marker in llvm_of(numba.njit(first))) != in_step


def test_a_step_is_compiled_once_for_all_constants():
    double = step(lambda number: 2 * number)
    with event.install_recorder("numba:compile") as recorder:
        assert numba.njit(lambda number: double(0) + double(1) + double(number))(5) == 12
    assert sum(each.is_start for _, each in recorder.buffer) == 2


def test_a_step_can_use_the_slice_that_an_inline_step_returns():
    rest = inline_step(lambda array: array[1:])
    second = step(lambda array: rest(array)[0])
    assert numba.njit(lambda array: second(array) + 1)(np.array([3, 5])) == 6


def test_bits_are_counted():
    count = numba.njit(lambda block: (popcount(block), trailing_zeros(block), leading_zeros(block)))
    for block in BLOCKS:
        ones = bits(block)
        assert count(block) == (sum(ones), [*ones, 1].index(1), [*reversed(ones), 1].index(1))


def test_choose_is_a_conditional_expression():
    both = numba.njit(lambda condition: (choose(condition, 3, -4), choose(not condition, 3, -4)))
    assert both(True) == (3, -4)


def test_eight_bytes_are_read_at_any_offset_whatever_is_prefetched():
    @numba.njit
    def read(data, at):
        prefetch(data, at << 40)
        return eight_bytes(data, at)

    data = np.arange(120, 136, dtype=np.uint8)
    for at in range(9):
        assert read(data, at) == int.from_bytes(data[at : at + 8].tobytes(), "little", signed=True)


def test_monotonic_is_the_clock_of_python():
    @numba.njit
    def now():
        return monotonic()

    now()
    rounding = 1e-6
    assert time.monotonic() - rounding <= now() <= time.monotonic() + rounding


def test_vector_operations_equal_a_loop_over_one_block():
    @numba.njit
    def add_and_compare(counters, mask, other_mask):
        add_where(counters, 1, mask, 7, other_mask, 100)
        return at_least(counters, 1, 160)

    for mask in BLOCKS:
        for other_mask in BLOCKS:
            counters = np.arange(64, 256, dtype=np.uint8)
            expected = counters.tolist()
            for bit in range(64):
                amount = 100 if other_mask >> bit & 1 else 7 * (mask >> bit & 1)
                expected[64 + bit] = min(expected[64 + bit] + amount, SATURATED)
            reached = add_and_compare(counters, mask, other_mask)
            assert counters.tolist() == expected
            assert bits(reached) == [counter >= 160 for counter in expected[64:128]]


def test_a_range_of_bytes_is_found_at_any_offset_and_may_wrap_around():
    find = numba.njit(lambda data, at, lowest, reach, fixed: in_range(data, at, lowest, reach, fixed))
    data = np.random.default_rng(1).integers(0, 256, 100, np.uint8)
    for at, lowest, reach, fixed in [(0, 10, 90, 0), (7, 201, 120, 3), (36, 0, 255, 1)]:
        offsets = [(byte - lowest) % 256 for byte in data[at : at + 64].tolist()]
        expected = [offset <= reach and not offset & fixed for offset in offsets]
        assert bits(find(data, at, lowest, reach, fixed)) == expected


def test_kernels_are_cached_in_the_folder_for_this_source(tmp_path):
    program = "from bm25_service.arrays.lines import count_lines; count_lines(b'')"
    subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True
    )
    digest = source_digest("jit", "arrays", "analysis", "index", "search")
    assert list((tmp_path / digest).rglob("*_count_lines*.nbc")), "numba ignores config.CACHE_DIR"
