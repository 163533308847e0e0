"""What kernels need of the machine and numba does not offer."""

import time
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from bm25_service.jit import Array


def _popcount(_typing: Any, block: Any) -> Any:
    return block(block), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


def _trailing_zeros(_typing: Any, block: Any) -> Any:
    return block(block), lambda _context, builder, _signature, arguments: builder.cttz(
        arguments[0], cgutils.false_bit
    )


def _choose(_typing: Any, _condition: Any, _yes: Any, _no: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return numba.int64(numba.boolean, numba.int64, numba.int64), emit


def _eight_bytes(_typing: Any, array: Any, _at: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start = element_address(context, builder, array, *arguments)
        return builder.load(builder.bitcast(start, ir.IntType(64).as_pointer()), align=1)

    return numba.int64(array, numba.int64), emit


def _prefetch(_typing: Any, array: Any, _at: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        start = builder.bitcast(element_address(context, builder, array, *arguments), cgutils.voidptr_t)
        signature = ir.FunctionType(ir.VoidType(), [start.type, *[cgutils.int32_t] * 3])
        reading, second_level, data = map(cgutils.int32_t, (0, 2, 1))
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(function, [start, reading, second_level, data])

    return numba.void(array, numba.int64), emit


def element_address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


def _monotonic(_typing: Any) -> Any:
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


choose: Callable[[bool, int, int], int] = intrinsic(_choose)  # `if`, which must not become a branch
eight_bytes: Callable[[Array, int], int] = intrinsic(_eight_bytes)  # as one little-endian number
monotonic: Callable[[], float] = intrinsic(_monotonic)  # the same clock as budget.now
popcount: Callable[[int], int] = intrinsic(_popcount)
prefetch: Callable[[Array, int], None] = intrinsic(_prefetch)  # starts to load an element; any index is safe
trailing_zeros: Callable[[int], int] = intrinsic(_trailing_zeros)
