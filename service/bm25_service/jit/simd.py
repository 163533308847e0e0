"""Two operations on 64 byte-sized counters at once, which the compiler does not find in a plain loop.

They are portable vector code: LLVM picks the instructions that the CPU has, a single one with AVX-512.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bm25_service.jit import Array
from bm25_service.jit.intrinsics import element_address

SATURATED = 255
_BYTES, _BITS = ir.VectorType(ir.IntType(8), 64), ir.VectorType(ir.IntType(1), 64)


def _add_where(
    _typing: Any, counters: Any, _block: Any, _mask: Any, _amount: Any, _but: Any, _other: Any
) -> Any:
    """Add `amount` to the counters with a bit in `mask`, but `other` to those in `but`. Stop at FULL."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        array, block, mask, amount, but, other = arguments
        address = _address(context, builder, counters, array, block)
        addends = builder.select(builder.bitcast(mask, _BITS), _repeat(builder, amount), _BYTES(None))
        addends = builder.select(builder.bitcast(but, _BITS), _repeat(builder, other), addends)
        add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_BYTES, [_BYTES] * 2), "llvm.uadd.sat.v64i8"
        )
        builder.store(builder.call(add, [builder.load(address, align=1), addends]), address, align=1)

    return types.void(counters, types.int64, *[types.int64, types.uint8] * 2), emit


def _at_least(_typing: Any, counters: Any, _block: Any, _level: Any) -> Any:
    """A bit for each counter of the block that has reached `level`."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array, block, level = arguments
        values = builder.load(_address(context, builder, counters, array, block), align=1)
        return builder.bitcast(builder.icmp_unsigned(">=", values, _repeat(builder, level)), ir.IntType(64))

    return types.int64(counters, types.int64, types.uint8), emit


def _address(context: Any, builder: Any, kind: Any, array: Any, block: Any) -> Any:
    first = element_address(context, builder, kind, array, builder.mul(block, block.type(64)))
    return builder.bitcast(first, _BYTES.as_pointer())


def _repeat(builder: Any, byte: Any) -> Any:
    first = builder.insert_element(_BYTES(None), byte, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))


add_where: Callable[[Array, int, int, int, int, int], None] = intrinsic(_add_where)
at_least: Callable[[Array, int, int], int] = intrinsic(_at_least)
