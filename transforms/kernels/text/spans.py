"""Strings as stretches of one buffer: the form in which kernels see text."""

from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..compiler.jit import Bytes, Ints, OutBytes, OutInts, as_helper, helper, kernel
from ..compiler.machine import (
    append_bytes,
    byte_set,
    common32,
    count_ones,
    load8,
    match64,
    prefetch,
    seldom,
    shift_right,
    write_sums,
)

Strings: TypeAlias = pa.LargeStringArray

LF, CR = 10, 13
LINE_FEED, RETURN = byte_set(b"\n"), byte_set(b"\r")

_SPARES = 8  # `_split` writes a few spans past the last.

# Eight items for each byte: the places of the bits that it has set, then spares.
_PLACES = np.array(
    [sorted(range(8), key=lambda bit: not byte >> bit & 1) for byte in range(256)], np.uint8
).ravel()

# How many items ahead a loop asks for memory that it will need.
LOOK_AHEAD = 32


def view(data: Any) -> Bytes:
    return np.frombuffer(data, np.uint8)


def as_bytes(data: Bytes) -> bytes:
    """Unlike `tobytes`, this copies without the GIL."""
    return pa.BufferReader(data.data).read()


def buffers(strings: Strings) -> tuple[Bytes, Ints]:
    """The bytes and offsets of an Arrow array, not copied."""
    _, offsets, data = strings.buffers()
    return view(data or b""), np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset)


def strings_from(data: Bytes, offsets: Ints) -> Strings:
    """An Arrow array on these bytes and offsets, not copied."""
    return Strings.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))


def one_string(text: bytes) -> Strings:
    return strings_from(view(text), np.array([0, len(text)]))


def offsets_from(lengths: NDArray[np.integer]) -> OutInts:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


class GrowingArray:
    """The first `size` of `items` are in use."""

    def __init__(self, kind: type) -> None:
        self.items: NDArray[Any] = np.empty(0, kind)
        self.size = 0

    def extend(self, more: NDArray[Any]) -> int:
        """Gives the place of the first new item."""
        at, self.size = self.size, self.size + len(more)
        if self.size > len(self.items):
            old, self.items = self.items, np.empty(4 * self.size, self.items.dtype)
            self.items[:at] = old[:at]
        self.items[at : self.size] = more
        return at


class Spans(NamedTuple):
    """The strings `data[starts[i]:ends[i]]`."""

    data: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, strings: Strings) -> Self:
        data, offsets = buffers(strings)
        return cls(data, offsets[:-1], offsets[1:])

    @property
    def size(self) -> int:
        return len(self.starts)

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    def select(self, which: slice | NDArray[Any]) -> "Spans":
        return Spans(self.data, self.starts[which], self.ends[which])

    def last(self, count: int) -> "Spans":
        """Up to `count` spans from the end, with only the data from the first of them on."""
        _, starts, ends = self.select(slice(max(self.size - count, 0), None))
        start = starts[0] if len(starts) else len(self.data)
        return Spans(self.data[start:], starts - start, ends - start)

    def followed_by(self, more: "Spans") -> "Spans":
        if not self.size:
            return more
        starts, ends = more.starts + len(self.data), more.ends + len(self.data)
        data = np.append(self.data, more.data)
        return Spans(data, np.append(self.starts, starts), np.append(self.ends, ends))

    def strings(self, ending: bytes = b"") -> Strings:
        """Copies the spans, each followed by the byte `ending`."""
        offsets = offsets_from(self.lengths + len(ending))
        data = np.empty(offsets[-1], np.uint8)
        _gather(self.data, self.starts, offsets, ord(ending) if ending else -1, data)
        return strings_from(data, offsets)

    def joined(self, ending: bytes = b"") -> bytes:
        return as_bytes(buffers(self.strings(ending))[0])


class Uncut(NamedTuple):
    """The arguments of `split`, for a step that can cut as it goes."""

    block: bytes
    separators: bytes


def split(block: bytes | Bytes, separators: bytes, *, line_feeds: bool = False) -> Spans:
    """The stretches between separators. With `line_feeds`, each LF is a span of its own too."""
    data, gaps = view(block), np.empty(len(block) // 64 + 1, np.int64)
    count = _mark_bytes(data, byte_set(separators + b"\n"), gaps)
    return split_at(data, gaps, count, line_feeds=line_feeds)


def split_at(data: Bytes, gaps: Ints, count: int, *, line_feeds: bool) -> Spans:
    """`gaps` has a bit for each byte, set at separators and each LF: `count` at the most."""
    starts, ends = np.empty((2, (1 + line_feeds) * count + _SPARES), np.int64)
    found = _split(data, gaps, line_feeds, starts, ends)
    return Spans(data, starts[:found], ends[:found])


def spliced(old: Spans, new: Spans) -> Spans:
    """All the data of `old`, with `new` in their place: what lies between, and each new one."""
    size, edges = len(old.data), np.empty((2, 2 * old.size + 1), np.int64)
    edges[:, 0::2] = np.append(0, old.ends), np.append(old.starts, size)
    edges[:, 1::2] = new.starts + size, new.ends + size
    return Spans(np.append(old.data, new.data), *edges)


def count_bytes(block: bytes | Bytes, members: bytes) -> int:
    return _count_bytes(view(block), byte_set(members))


@kernel
def _count_bytes(data: Bytes, wanted: int) -> int:
    count = 0
    for at in range(0, len(data), 64):
        count += count_ones(match64(data, at, wanted))
    return count


@kernel
def _mark_bytes(data: Bytes, wanted: int, marks: OutInts) -> int:
    count = 0
    for window in range(len(marks)):
        marks[window] = found = match64(data, 64 * window, wanted)
        count += count_ones(found)
    return count


@helper
def compare(left: Bytes, start: int, end: int, right: Bytes, other: int, other_end: int) -> int:
    """Negative, zero or positive, as `left[start:end]` is below, at or above the right string."""
    shorter, same = min(end - start, other_end - other), 0
    while True:
        step = common32(left, start + same, right, other + same)
        same = min(same + step, shorter)
        if (step < 32) | (same == shorter):
            break
    by_byte = (load8(left, start + same) & 0xFF) - (load8(right, other + same) & 0xFF)
    return by_byte if same < shorter else (end - start) - (other_end - other)


@helper
def _append_places(places: OutInts, size: int, bits: int, at: int) -> int:
    """Adds `at` plus the place of each set bit. Writing spares costs less than a wrong guess."""
    for shift in range(0, 64, 8):
        byte = bits >> shift & 0xFF
        write_sums(places, size, at + shift, _PLACES, 8 * byte)
        if seldom(count_ones(byte) > 4):  # Only where lines are very short.
            write_sums(places, size + 4, at + shift, _PLACES, 8 * byte + 4)
        size += count_ones(byte)
    return size


@kernel
def _split(data: Bytes, gaps: Ints, line_feeds: bool, starts: OutInts, ends: OutInts) -> int:
    started = ended = inside_before = feeds_before = 0
    for at in range(0, len(data) + 1, 64):
        inside = ~gaps[np.uint64(at >> 6)]
        if len(data) - at < 64:
            inside &= (1 << (len(data) - at)) - 1
        feeds = match64(data, at, LINE_FEED) if line_feeds else 0
        follows = inside << 1 | shift_right(inside_before, 63)
        first = inside & ~follows | feeds
        past = follows & ~inside | feeds << 1 | shift_right(feeds_before, 63)
        inside_before, feeds_before = inside, feeds

        if first | past:
            started = _append_places(starts, started, first, at)
            ended = _append_places(ends, ended, past, at)
    return started


_mark_here, _split_here = as_helper(_mark_bytes), as_helper(_split)


@helper
def split_into(data: Bytes, separators: int, gaps: OutInts, starts: OutInts, ends: OutInts) -> int:
    """As `split`, for a kernel. Gives the number of spans."""
    _mark_here(data, separators, gaps[: len(data) // 64 + 1])
    return _split_here(data, gaps, False, starts, ends)


@kernel
def _gather(data: Bytes, starts: Ints, offsets: Ints, ending: int, target: OutBytes) -> None:
    for row in range(len(starts)):
        prefetch(data, starts[min(row + LOOK_AHEAD, len(starts) - 1)])
        length = offsets[row + 1] - offsets[row] - (ending >= 0)
        append_bytes(target, offsets[row], data, starts[row], length)
        if ending >= 0:
            target[offsets[row] + length] = ending
