"""Machine operations that numba does not offer. Only compiled code can call them.

Each private function gives numba a signature, and a function that emits LLVM instructions. The public names
at the end show how they are called.
"""

import time
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from bm25_service.jit import Array

_EIGHT_BYTES = ir.IntType(64)


def _popcount(_typing: Any, block: Any) -> Any:
    """Count the bits that are set."""
    return block(block), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


def _trailing_zeros(_typing: Any, block: Any) -> Any:
    """Return the index of the lowest bit that is set, or 64 if none is."""
    return block(block), lambda _context, builder, _signature, arguments: builder.cttz(
        arguments[0], cgutils.false_bit
    )


def _leading_zeros(_typing: Any, block: Any) -> Any:
    """Count the clear bits above the highest one that is set."""
    return block(block), lambda _context, builder, _signature, arguments: builder.ctlz(
        arguments[0], cgutils.false_bit
    )


def _choose(_typing: Any, _condition: Any, _yes: Any, _no: Any) -> Any:
    """Return `yes if condition else no` without a branch, for conditions that the CPU cannot predict."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return numba.int64(numba.boolean, numba.int64, numba.int64), emit


def _likely(_typing: Any, _condition: Any) -> Any:
    """Return a condition that nearly always holds. The compiler then keeps its registers for that case."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        signature = ir.FunctionType(cgutils.bool_t, [cgutils.bool_t] * 2)
        expect = cgutils.get_or_insert_function(builder.module, signature, "llvm.expect.i1")
        return builder.call(expect, [*arguments, cgutils.true_bit])

    return numba.boolean(numba.boolean), emit


def _eight_bytes(_typing: Any, array: Any, _at: Any) -> Any:
    """Read eight bytes, which must all lie within the array, as one little-endian number."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data, at = arguments
        return builder.load(checked_address(context, builder, array, data, at, _EIGHT_BYTES), align=1)

    return numba.int64(array, numba.int64), emit


def _set_eight_bytes(_typing: Any, array: Any, _at: Any, _number: Any) -> Any:
    """Write a number as eight little-endian bytes, which must all lie within the array."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data, at, number = arguments
        builder.store(number, checked_address(context, builder, array, data, at, _EIGHT_BYTES), align=1)

    return numba.void(array, numba.int64, numba.int64), emit


def checked_address(context: Any, builder: Any, kind: Any, array: Any, index: Any, value_type: Any) -> Any:
    """Emit the address of a value within an array of bytes. Under bounds checks, all of it must lie there."""
    if context.enable_boundscheck:
        size = context.make_array(kind)(context, builder, array).nitems
        for checked in (index, builder.add(index, index.type(context.get_abi_sizeof(value_type) - 1))):
            cgutils.do_boundscheck(context, builder, checked, size, 0)
    return builder.bitcast(_element_address(context, builder, kind, array, index), value_type.as_pointer())


def _prefetch(_typing: Any, array: Any, _at: Any) -> Any:
    """Start to load an element into the CPU's cache. Any index is safe."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        start = builder.bitcast(_element_address(context, builder, array, *arguments), cgutils.voidptr_t)
        signature = ir.FunctionType(ir.VoidType(), [start.type, *[cgutils.int32_t] * 3])
        reading, second_level, data = map(cgutils.int32_t, (0, 2, 1))  # as llvm.prefetch numbers them
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(function, [start, reading, second_level, data])

    return numba.void(array, numba.int64), emit


def _element_address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """Emit the address of an element of a contiguous array, whose numba type is `kind`."""
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


def _monotonic(_typing: Any) -> Any:
    """Return the time in seconds, by the same clock as `time.monotonic`."""

    def emit(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        moment = cgutils.alloca_once(builder, cgutils.intp_t, size=2)
        signature = ir.FunctionType(cgutils.int32_t, [cgutils.int32_t, moment.type])
        function = cgutils.get_or_insert_function(builder.module, signature, "clock_gettime")
        builder.call(function, [cgutils.int32_t(time.CLOCK_MONOTONIC), moment])
        seconds, nanoseconds = (
            builder.sitofp(builder.load(builder.gep(moment, [cgutils.int32_t(at)])), ir.DoubleType())
            for at in (0, 1)
        )
        return builder.fadd(seconds, builder.fdiv(nanoseconds, ir.DoubleType()(1e9)))

    return numba.float64(), emit


choose: Callable[[bool, int, int], int] = intrinsic(_choose)
eight_bytes: Callable[[Array, int], int] = intrinsic(_eight_bytes)
leading_zeros: Callable[[int], int] = intrinsic(_leading_zeros)
likely: Callable[[bool], bool] = intrinsic(_likely)
monotonic: Callable[[], float] = intrinsic(_monotonic)
popcount: Callable[[int], int] = intrinsic(_popcount)
prefetch: Callable[[Array, int], None] = intrinsic(_prefetch)
set_eight_bytes: Callable[[Array, int, int], None] = intrinsic(_set_eight_bytes)
trailing_zeros: Callable[[int], int] = intrinsic(_trailing_zeros)
