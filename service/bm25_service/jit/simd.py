"""Operations on 64 bytes at once, which the compiler does not find in a plain loop.

They are portable vector code: LLVM picks the instructions that the CPU has, a single one with AVX-512.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bm25_service.jit import Array
from bm25_service.jit.intrinsics import checked_address

SATURATED = 255
_BYTES = ir.VectorType(ir.IntType(8), 64)
_BITS = ir.VectorType(ir.IntType(1), 64)


def _add_where(
    _typing: Any, counters: Any, _block: Any, _mask: Any, _amount: Any, _other_mask: Any, _other_amount: Any
) -> Any:
    """Add to the 64 counters of a block. A counter stops at SATURATED.

    Those with a bit in `other_mask` gain `other_amount`. The rest gain `amount` if they have a bit in `mask`.
    """

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        array, block, mask, amount, other_mask, other_amount = arguments
        address = _address(context, builder, counters, array, block)
        addends = builder.select(builder.bitcast(mask, _BITS), _repeat(builder, amount), _BYTES(None))
        addends = builder.select(builder.bitcast(other_mask, _BITS), _repeat(builder, other_amount), addends)
        add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_BYTES, [_BYTES] * 2), "llvm.uadd.sat.v64i8"
        )
        builder.store(builder.call(add, [builder.load(address, align=1), addends]), address, align=1)

    return types.void(counters, types.int64, *[types.int64, types.uint8] * 2), emit


def _at_least(_typing: Any, counters: Any, _block: Any, _level: Any) -> Any:
    """Return a bit for each of the 64 counters of a block, which is set if it has reached `level`."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array, block, level = arguments
        values = builder.load(_address(context, builder, counters, array, block), align=1)
        return builder.bitcast(builder.icmp_unsigned(">=", values, _repeat(builder, level)), ir.IntType(64))

    return types.int64(counters, types.int64, types.uint8), emit


def _in_range(_typing: Any, data: Any, _at: Any, _lowest: Any, _reach: Any, _fixed_bits: Any) -> Any:
    """Return a bit for each of the 64 bytes from `at` on, which is set if the byte lies in a range.

    It must be at most `reach` above `lowest`, counting on from 255 to 0, and have the same `fixed_bits`.
    """

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array, at, *limits = arguments
        lowest, reach, fixed_bits = (_repeat(builder, limit) for limit in limits)
        values = builder.load(checked_address(context, builder, data, array, at, _BYTES), align=1)
        offsets = builder.sub(values, lowest)
        are_near = builder.icmp_unsigned("<=", offsets, reach)
        are_alike = builder.icmp_unsigned("==", builder.and_(offsets, fixed_bits), _BYTES(None))
        return builder.bitcast(builder.and_(are_near, are_alike), ir.IntType(64))

    return types.int64(data, types.int64, *[types.uint8] * 3), emit


def _address(context: Any, builder: Any, kind: Any, array: Any, block: Any) -> Any:
    return checked_address(context, builder, kind, array, builder.mul(block, block.type(64)), _BYTES)


def _repeat(builder: Any, byte: Any) -> Any:
    """Emit a vector that holds the byte 64 times."""
    first = builder.insert_element(_BYTES(None), byte, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))


add_where: Callable[[Array, int, int, int, int, int], None] = intrinsic(_add_where)
at_least: Callable[[Array, int, int], int] = intrinsic(_at_least)
in_range: Callable[[Array, int, int, int, int], int] = intrinsic(_in_range)
