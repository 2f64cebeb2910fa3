"""Sets of characters, and where their members are in UTF-8 text."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..compiler.jit import Bytes, Ints, OutIds, OutInts, helper, kernel
from ..compiler.machine import between64, byte_set, count_ones, load8, trailing_zeros
from . import icu
from .spans import Spans

ASTRAL = 0x10000

# The lowest code point that starts with each byte, from the first that is not ASCII.
_FIRST_LEAD = 0xC2
_LOWEST = np.r_[0x80:0x801:0x40, 0x1000:ASTRAL:0x1000, [ASTRAL] * 5]

_GROUP = 16  # Spans that one test can pass over.


@dataclass(frozen=True, eq=False)
class CharacterSet:
    flags: Bytes  # One for each code point below `ASTRAL`, and one for all the others.

    @classmethod
    def of(cls, members: Iterable[str] = "", *, astral: bool = False) -> Self:
        flags = np.zeros(ASTRAL + 1, np.uint8)
        flags[[ord(member) for member in members]] = 1
        flags[ASTRAL] = astral
        return cls(flags)

    @staticmethod
    @functools.cache
    def matching(pattern: str) -> "CharacterSet":
        """One of ICU's sets, such as `[:L:]`. One astral member stands for all that are astral."""
        flags = np.zeros(ASTRAL + 1, np.uint8)
        for run in icu.ranges(pattern):
            flags[min(run.start, ASTRAL) : run.stop] = 1
        return CharacterSet(flags)

    def __or__(self, other: "CharacterSet") -> "CharacterSet":
        return CharacterSet(self.flags | other.flags)

    def __invert__(self) -> "CharacterSet":
        return CharacterSet(self.flags ^ np.uint8(1))

    def __contains__(self, character: str) -> bool:
        return bool(self.flags[min(ord(character), ASTRAL)])

    def places(self, data: Bytes) -> OutIds:
        """Where each member starts."""
        marks, totals = self.marks(data)
        places = np.empty(totals[-1], np.uint32)
        if len(places):
            _places(marks, places)
        return places

    def holding(self, spans: Spans) -> OutIds:
        """Which spans hold a member. They must be in the order of their data."""
        data, starts, ends = spans
        marks, totals = self.marks(data[starts[0] : ends[-1]] if spans.size else data[:0])
        rows = np.empty(spans.size if totals[-1] else 0, np.uint32)
        return rows[: _holding(starts, ends, marks, totals, rows)] if len(rows) else rows

    def marks(self, data: Bytes) -> tuple[OutInts, Ints]:
        """A bit for each byte that starts a member, and the bits before each word and in all."""
        marks, totals = np.empty((2, len(data) // 64 + 2), np.int64)
        _mark(data, self.flags, self._ascii_ranges, self._unused_leads, marks[:-1], totals)
        return marks[:-1], totals

    @functools.cached_property
    def _ascii_ranges(self) -> Bytes:
        return np.array(_runs(self.flags[:0x80]), np.uint8).ravel()

    @functools.cached_property
    def _unused_leads(self) -> int:
        """The four widest ranges of bytes that start no member. They rule out whole scripts."""
        unused = _runs(np.maximum.reduceat(self.flags, _LOWEST) == 0)
        widest = sorted(unused, key=lambda run: run[0] - run[1])[:4]
        leads = bytes(_FIRST_LEAD + edge for run in widest for edge in run)
        return byte_set(leads.ljust(8, b"\xff"))


def _runs(flags: NDArray[Any]) -> list[list[int]]:
    """The first and last place of each run of flags that are set."""
    edges = np.flatnonzero(np.diff(flags, prepend=0, append=0))
    return (edges.reshape(-1, 2) - [0, 1]).tolist()


NOTHING, ASTRAL_PLANES = CharacterSet.of(), CharacterSet.of(astral=True)


@helper
def width(lead: int) -> int:
    """The length of the character that starts with this byte."""
    return 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)


@helper
def point_at(data: Bytes, at: int) -> int:
    """The code point that starts at `at`, or `ASTRAL` for all from there on. It has no branch."""
    word = load8(data, at)
    size = width(word & 0xFF)
    bits = (word & 0xFF >> size) << 18 | (word & 0x3F00) << 4 | (word & 0x3F0000) >> 10
    return min(bits >> 6 * (4 - size), ASTRAL)


@helper
def in_set(data: Bytes, at: int, flags: Bytes) -> bool:
    """Whether the character that starts at `at` is in the set."""
    return flags[np.uint64(point_at(data, at))] != 0


@kernel
def _mark(
    data: Bytes, flags: Bytes, ascii_ranges: Bytes, unused: int, marks: OutInts, totals: OutInts
) -> None:
    total = totals[0] = 0
    for window in range(len(marks)):
        at, found = 64 * window, 0
        wide = between64(data, at, _FIRST_LEAD, 0xFF)
        for shift in range(0, 64, 16):
            wide &= ~between64(data, at, unused >> shift, unused >> shift + 8)
        for edge in range(0, len(ascii_ranges), 2):
            found |= between64(data, at, ascii_ranges[edge], ascii_ranges[edge + 1])
        while wide:
            place = trailing_zeros(wide)
            found |= in_set(data, at + place, flags) << place
            wide &= wide - 1
        if len(data) - at < 64:
            found &= (1 << len(data) - at) - 1
        marks[window] = found
        total = totals[window + 1] = total + count_ones(found)


@kernel
def _places(marks: Ints, places: OutIds) -> None:
    found = 0
    for window in range(len(marks)):
        left = marks[window]
        while left:
            places[found] = 64 * window + trailing_zeros(left)
            found, left = found + 1, left & left - 1


@helper
def _marks_before(marks: Ints, totals: Ints, at: int) -> int:
    window = np.uint64(at >> 6)
    return totals[window] + count_ones(marks[window] & (1 << (at & 63)) - 1)


@helper
def _any_between(marks: Ints, totals: Ints, start: int, end: int) -> bool:
    return _marks_before(marks, totals, start) != _marks_before(marks, totals, end)


@kernel
def _holding(starts: Ints, ends: Ints, marks: Ints, totals: Ints, rows: OutIds) -> int:
    base, found = starts[0], 0
    for first in range(0, len(starts), _GROUP):
        stop = min(first + _GROUP, len(starts))
        if _any_between(marks, totals, starts[first] - base, ends[stop - 1] - base):
            for row in range(np.uint64(first), np.uint64(stop)):
                rows[np.uint64(found)] = row
                found += _any_between(marks, totals, starts[row] - base, ends[row] - base)
    return found
