"""Machine instructions that Numba has no name for, in portable LLVM. Only kernels call these.

All integers are signed 64-bit, and bytes are read little-endian.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_I8, _I32, _I64, _I128 = (ir.IntType(bits) for bits in (8, 32, 64, 128))


def _instruction(emit: Callable[..., Any]) -> Callable[..., int]:
    """Makes `emit(builder, *operands)` callable from kernels, with arrays and integers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else context.cast(builder, value, kind, types.int64)
            for kind, value in zip(
                signature.args[0], cgutils.unpack_tuple(builder, arguments[0]), strict=True
            )
        ]
        builder.numba_context = context
        return emit(builder, *operands) or _I64(0)

    def signature_of(_: Any, *operands: Any) -> Any:
        return types.int64(types.StarArgTuple.from_types(operands)), generate

    signature_of.__name__ = emit.__name__
    return intrinsic(signature_of)


def _check_bounds(builder: Any, array: Any, start: Any, count: Any) -> None:
    if numba.config.BOUNDSCHECK:
        for edge in (start, builder.add(start, count)):
            size = builder.add(array.nitems, _I64(1))
            cgutils.do_boundscheck(builder.numba_context, builder, edge, size)


def _load(builder: Any, data: Any, at: Any, kind: Any, width: int) -> Any:
    """Loads `width` bytes. Those past the end read as zero, so no buffer needs padding."""
    _check_bounds(builder, data, at, _I64(0))
    source = builder.gep(data.data, [at])
    left = builder.sub(data.nitems, at)
    value, tail = cgutils.alloca_once(builder, kind), cgutils.alloca_once(builder, kind)
    with builder.if_else(builder.icmp_signed(">=", left, _I64(width)), likely=True) as (
        whole,
        part,
    ):
        with whole:
            builder.store(builder.load(builder.bitcast(source, kind.as_pointer()), align=1), value)
        with part:
            builder.store(kind(None), tail)
            cgutils.raw_memcpy(builder, tail, source, left, 1)
            builder.store(builder.load(tail), value)
    return builder.load(value)


@_instruction
def load8(builder: Any, data: Any, at: Any) -> Any:
    """The eight bytes from `at`."""
    return _load(builder, data, at, _I64, 8)


@_instruction
def match64(builder: Any, data: Any, at: Any, wanted: Any) -> Any:
    """A bit for each of the 64 bytes from `at`, set if it is one of the eight in `wanted`."""
    vector = ir.VectorType(_I8, 64)
    window = _load(builder, data, at, vector, 64)
    choices = builder.bitcast(wanted, ir.VectorType(_I8, 8))
    found = _I64(0)
    for lane in range(8):
        choice = builder.shuffle_vector(choices, choices, ir.VectorType(_I32, 64)([lane] * 64))
        equal = builder.icmp_unsigned("==", window, choice)
        found = builder.or_(found, builder.bitcast(equal, _I64))
    return found


@_instruction
def leads64(builder: Any, data: Any, at: Any, with_ascii: Any) -> Any:
    """A bit for each of the 64 bytes from `at` that starts a character, ASCII only if asked."""
    vector = ir.VectorType(_I8, 64)
    window = _load(builder, data, at, vector, 64)
    starts = builder.bitcast(builder.icmp_signed(">=", window, vector([-64] * 64)), _I64)
    wide = builder.bitcast(builder.icmp_signed("<", window, vector(None)), _I64)
    return builder.and_(starts, builder.or_(wide, builder.neg(with_ascii)))


@_instruction
def common32(builder: Any, left: Any, left_at: Any, right: Any, right_at: Any) -> Any:
    """How many of the next 32 bytes are the same, up to the first that is not."""
    vector = ir.VectorType(_I8, 32)
    pair = _load(builder, left, left_at, vector, 32), _load(builder, right, right_at, vector, 32)
    different = builder.bitcast(builder.icmp_unsigned("!=", *pair), _I32)
    return builder.zext(builder.cttz(different, cgutils.false_bit), _I64)


@_instruction
def match_pairs(builder: Any, words: Any, at: Any, *masks_and_values: Any) -> Any:
    """Tests the four pairs of words from `at`, given (mask, value) for a first and a second word.

    Sets bit 0, 2, 4 or 6 for each pair in which both words, once masked, have their values.
    """
    _check_bounds(builder, words, at, _I64(8))
    line, pair = ir.VectorType(_I64, 8), ir.VectorType(_I64, 2)
    loaded = builder.load(
        builder.bitcast(builder.gep(words.data, [at]), line.as_pointer()), align=8
    )

    def repeated(first: Any, second: Any) -> Any:
        two = builder.insert_element(
            builder.insert_element(pair(None), first, _I32(0)), second, _I32(1)
        )
        return builder.shuffle_vector(two, two, ir.VectorType(_I32, 8)([0, 1] * 4))

    masked = builder.and_(loaded, repeated(*masks_and_values[0::2]))
    equal = builder.icmp_unsigned("==", masked, repeated(*masks_and_values[1::2]))
    bits = builder.zext(builder.bitcast(equal, _I8), _I64)
    return builder.and_(builder.and_(bits, builder.lshr(bits, _I64(1))), _I64(0x55))


def byte_set(members: bytes) -> int:
    """Packs up to eight bytes for `match64`."""
    return int.from_bytes(members.ljust(8, members[:1]), "little", signed=True)


@_instruction
def copy_bytes(builder: Any, target: Any, at: Any, source: Any, start: Any, count: Any) -> None:
    _copy(builder, target, at, source, start, count)


@_instruction
def append_bytes(builder: Any, target: Any, at: Any, source: Any, start: Any, count: Any) -> None:
    """A faster `copy_bytes` that may spoil the target's bytes after those that it copies."""
    short = builder.icmp_signed("<=", count, _I64(32))
    for array, place in ((target, at), (source, start)):
        room = builder.icmp_signed(">=", builder.sub(array.nitems, place), _I64(32))
        short = builder.and_(short, room)
    with builder.if_else(short, likely=True) as (fixed, exact):
        with fixed:
            _copy(builder, target, at, source, start, _I64(32))
        with exact:
            _copy(builder, target, at, source, start, count)


def _copy(builder: Any, target: Any, at: Any, source: Any, start: Any, count: Any) -> None:
    _check_bounds(builder, target, at, count)
    _check_bounds(builder, source, start, count)
    pointers = builder.gep(target.data, [at]), builder.gep(source.data, [start])
    cgutils.raw_memcpy(builder, *pointers, count, 1)


@_instruction
def prefetch(builder: Any, array: Any, index: Any) -> None:
    """Starts to bring an item into the cache. Harmless at any index."""
    pointer = builder.bitcast(builder.gep(array.data, [index]), _I8.as_pointer())
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, _I32, _I32, _I32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [pointer, _I32(0), _I32(3), _I32(1)])


@_instruction
def folded_product(builder: Any, left: Any, right: Any) -> Any:
    """The two halves of the 128-bit product, XORed: a hash's mixing step."""
    product = builder.mul(builder.zext(left, _I128), builder.zext(right, _I128))
    return builder.trunc(builder.xor(product, builder.lshr(product, _I128(64))), _I64)


@_instruction
def shift_right(builder: Any, value: Any, bits: Any) -> Any:
    """Shifts zeros in, where `>>` would copy the sign."""
    return builder.lshr(value, bits)


@_instruction
def first_bytes(builder: Any, value: Any, count: Any) -> Any:
    """Keeps `count` bytes of a `load8`: none if it is negative, all if it is eight or more."""
    count = builder.select(builder.icmp_signed("<", count, _I64(0)), _I64(0), count)
    mask = builder.not_(builder.shl(_I64(-1), builder.shl(count, _I64(3))))
    return builder.select(
        builder.icmp_signed("<", count, _I64(8)), builder.and_(value, mask), value
    )


@_instruction
def swap_bytes(builder: Any, value: Any) -> Any:
    return builder.bswap(value)


@_instruction
def count_ones(builder: Any, value: Any) -> Any:
    return builder.ctpop(value)


@_instruction
def trailing_zeros(builder: Any, value: Any) -> Any:
    return builder.cttz(value, cgutils.false_bit)


@_instruction
def bit_length(builder: Any, value: Any) -> Any:
    return builder.sub(_I64(64), builder.ctlz(value, cgutils.false_bit))
