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

_I8, _I32, _I64 = (ir.IntType(bits) for bits in (8, 32, 64))

MIX = 0x2545F4914F6CDD1D  # A product with it has even top bits, for a hash.

# Each ends in a byte from 1 to 11, so no word of UTF-8 cancels one and wipes out a product.
_SALTS = [0x9E377901, 0x85EBCA03, 0xC2B2AE05, 0x27D4EB07]
_SALTS += [0x56566709, 0x7FEB350B, 0xB46CA605, 0x6C1B3C03]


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


def _load(builder: Any, data: Any, at: Any, width: int) -> Any:
    """A vector of `width` bytes. Those past the end read as zero, so no buffer needs padding."""
    _check_bounds(builder, data, at, _I64(0))
    vector, left = ir.VectorType(_I8, width), builder.sub(data.nitems, at)
    source = builder.bitcast(builder.gep(data.data, [at]), vector.as_pointer())
    # Most processors have no masked load of bytes, so it is kept off the usual path.
    with builder.if_else(builder.icmp_signed(">=", left, _I64(width)), likely=True) as (usual, end):
        with usual:
            whole = builder.load(source, align=1), builder.block
        with end:
            operands = source, _I32(1), _first_lanes(builder, left, vector), vector(None)
            part = _call(builder, f"masked.load.v{width}i8.p0", vector, *operands), builder.block
    loaded = builder.phi(vector)
    loaded.add_incoming(*whole)
    loaded.add_incoming(*part)
    return loaded


def _call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, operands)


def _repeated(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), builder.trunc(value, vector.element), _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, vector.count)(None))


def _first_lanes(builder: Any, count: Any, vector: Any) -> Any:
    lanes = vector(list(range(vector.count)))
    return builder.icmp_signed("<", lanes, _repeated(builder, count, vector))


def _pointer(builder: Any, array: Any, at: Any, kind: Any, items: int) -> Any:
    _check_bounds(builder, array, at, _I64(items))
    return builder.bitcast(builder.gep(array.data, [at]), kind.as_pointer())


@_instruction
def load8(builder: Any, data: Any, at: Any) -> Any:
    """The eight bytes from `at`."""
    return builder.bitcast(_load(builder, data, at, 8), _I64)


@_instruction
def match64(builder: Any, data: Any, at: Any, wanted: Any) -> Any:
    """A bit for each of the 64 bytes from `at`, set if it is one of the eight in `wanted`."""
    window = _load(builder, data, at, 64)
    choices = builder.bitcast(wanted, ir.VectorType(_I8, 8))
    found = _I64(0)
    for lane in range(8):
        choice = builder.shuffle_vector(choices, choices, ir.VectorType(_I32, 64)([lane] * 64))
        equal = builder.icmp_unsigned("==", window, choice)
        found = builder.or_(found, builder.bitcast(equal, _I64))
    return found


@_instruction
def between64(builder: Any, data: Any, at: Any, low: Any, high: Any) -> Any:
    """A bit for each of the 64 bytes from `at`, set if it is from byte `low` to `high`."""
    window = _load(builder, data, at, 64)
    above = builder.sub(window, _repeated(builder, low, window.type))
    most = _repeated(builder, builder.sub(high, low), window.type)
    return builder.bitcast(builder.icmp_unsigned("<=", above, most), _I64)


@_instruction
def common32(builder: Any, left: Any, left_at: Any, right: Any, right_at: Any) -> Any:
    """How many of the next 32 bytes are the same, up to the first that is not."""
    pair = _load(builder, left, left_at, 32), _load(builder, right, right_at, 32)
    different = builder.bitcast(builder.icmp_unsigned("!=", *pair), _I32)
    return builder.zext(builder.cttz(different, cgutils.false_bit), _I64)


@_instruction
def digest32(builder: Any, data: Any, at: Any, count: Any) -> Any:
    """Hashes up to 32 bytes, as UMAC's NH does: a sum of products of salted 32-bit words."""
    vector, words, pairs = ir.VectorType(_I8, 32), ir.VectorType(_I32, 8), ir.VectorType(_I64, 4)
    count = builder.select(builder.icmp_signed("<", count, _I64(32)), count, _I64(32))
    wanted = _first_lanes(builder, count, vector)
    window = builder.select(wanted, _load(builder, data, at, 32), vector(None))
    salted = builder.bitcast(builder.add(builder.bitcast(window, words), words(_SALTS)), pairs)
    low, high = builder.and_(salted, pairs([2**32 - 1] * 4)), builder.lshr(salted, pairs([32] * 4))
    return _call(builder, "vector.reduce.add.v4i64", _I64, builder.mul(low, high))


@_instruction
def match_eight(builder: Any, words: Any, at: Any, wanted: Any) -> Any:
    """A bit for each of the eight 32-bit words from `at`, set if it is `wanted`."""
    vector = ir.VectorType(_I32, 8)
    loaded = builder.load(_pointer(builder, words, at, vector, 8), align=4)
    equal = builder.icmp_unsigned("==", loaded, _repeated(builder, wanted, vector))
    return builder.zext(builder.bitcast(equal, _I8), _I64)


@_instruction
def read4(builder: Any, data: Any, at: Any) -> Any:
    return builder.zext(builder.load(_pointer(builder, data, at, _I32, 4), align=1), _I64)


@_instruction
def read8(builder: Any, data: Any, at: Any) -> Any:
    """Unlike `load8`, this needs all eight bytes to be there."""
    return builder.load(_pointer(builder, data, at, _I64, 8), align=1)


@_instruction
def write4(builder: Any, data: Any, at: Any, value: Any) -> None:
    builder.store(builder.trunc(value, _I32), _pointer(builder, data, at, _I32, 4), align=1)


@_instruction
def write8(builder: Any, data: Any, at: Any, value: Any) -> None:
    builder.store(value, _pointer(builder, data, at, _I64, 8), align=1)


@_instruction
def write_sums(builder: Any, target: Any, at: Any, base: Any, steps: Any, first: Any) -> None:
    """Writes four integers: `base` plus each of the four bytes from `steps[first]`."""
    narrow, wide = ir.VectorType(_I8, 4), ir.VectorType(_I64, 4)
    loaded = builder.load(_pointer(builder, steps, first, narrow, 4), align=1)
    sums = builder.add(builder.zext(loaded, wide), _repeated(builder, base, wide))
    builder.store(sums, _pointer(builder, target, at, wide, 4), align=8)


def byte_set(members: bytes) -> int:
    """Packs up to eight bytes for `match64`."""
    return int.from_bytes(members.ljust(8, members[:1]), "little", signed=True)


@_instruction
def append_bytes(builder: Any, *operands: Any) -> None:
    """Takes `target, at, source, start, count`. It may spoil the target's bytes after those."""
    _append(builder, 32, *operands)


@_instruction
def append_line(builder: Any, *operands: Any) -> None:
    """As `append_bytes`, for longer stretches of a source that is in the cache."""
    _append(builder, 128, *operands)


def _append(
    builder: Any, width: int, target: Any, at: Any, source: Any, start: Any, count: Any
) -> None:
    short = builder.icmp_signed("<=", count, _I64(width))
    for array, place in ((target, at), (source, start)):
        room = builder.icmp_signed(">=", builder.sub(array.nitems, place), _I64(width))
        short = builder.and_(short, room)
    with builder.if_else(short, likely=True) as (fixed, exact):
        with fixed:  # Not as a memcpy, which LLVM would fold into the call below.
            vector = ir.VectorType(_I8, width)
            window = builder.load(_pointer(builder, source, start, vector, width), align=1)
            builder.store(window, _pointer(builder, target, at, vector, width), align=1)
        with exact:
            _check_bounds(builder, target, at, count)
            _check_bounds(builder, source, start, count)
            pointers = builder.gep(target.data, [at]), builder.gep(source.data, [start])
            cgutils.raw_memcpy(builder, *pointers, count, 1)


@_instruction
def prefetch(builder: Any, array: Any, index: Any) -> None:
    """Starts to bring an item into the cache. Harmless at any index."""
    pointer = builder.bitcast(builder.gep(array.data, [index]), _I8.as_pointer())
    _call(builder, "prefetch.p0", ir.VoidType(), pointer, _I32(0), _I32(3), _I32(1))


@_instruction
def call_c(builder: Any, address: Any, *arguments: Any) -> Any:
    """Calls a C function that takes integers or pointers, and gives 32 bits."""
    kind = ir.FunctionType(_I32, [_I64] * len(arguments))
    return builder.sext(builder.call(builder.inttoptr(address, kind.as_pointer()), arguments), _I64)


@_instruction
def seldom(builder: Any, condition: Any) -> Any:
    """Tells the compiler to put what depends on this out of the way."""
    return _call(builder, "expect.i64", _I64, condition, _I64(0))


@_instruction
def signed(builder: Any, value: Any) -> Any:
    """Numba would mix an unsigned and a signed integer into a float."""
    return value


@_instruction
def wrapping_sum(builder: Any, left: Any, right: Any) -> Any:
    """With `+`, the compiler may assume that a sum never overflows."""
    return builder.add(left, right)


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
