"""Characters: code points of the normal form, or graphemes."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...base.errors import require_choice
from ...base.limits import MAX_TOKEN_BYTES
from ..compiler.jit import Bytes, Ints, OutInts, kernel
from ..compiler.machine import between64, trailing_zeros
from ..text import icu
from ..text.blocks import recut
from ..text.charsets import (
    ASTRAL,
    ASTRAL_PLANES,
    NOTHING,
    CharacterSet,
    in_set,
    point_at,
    width,
)
from ..text.spans import CR, LF, Spans, split, view
from ..text.substitution import TATWEEL
from ..text.unicode import unstable
from ..text.units import Text
from .splitter import Refiner, Splitter


@dataclass(frozen=True, kw_only=True)
class Characters(Splitter):
    kind = "chars"

    unit: str = "chars"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("unit", self.unit, ("chars", "graphemes"))

    @property
    def has_spaces(self) -> bool:
        return True

    def blocks(self, text: Text) -> Iterator[bytes]:
        """In the normal form."""
        return map(self.normalized, cut_between_characters(text, self.normalize))

    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        return (self._pieces(block, unit_ends) for block in self.blocks(text))

    def gather(self, text: Text) -> Iterator[tuple[Spans, Ints | None]]:
        """Most lines need no pieces: their characters are counted by code point."""
        awkward = self._joiners() | ASTRAL_PLANES
        by_byte, by_point = np.zeros(256, np.int64), np.zeros(ASTRAL + 1, np.int64)
        for block in self.blocks(text):
            lines = split(block, b"\r")
            to_cut = lines.select(awkward.holding(lines)).joined(b"\n")
            _count_points(view(block), 1, by_byte, by_point)
            _count_points(view(to_cut), -1, by_byte, by_point)
            yield self._pieces(to_cut, unit_ends=False), None
        by_point[:0x80] = by_byte[:0x80]
        by_point[[LF, CR]] = 0
        points = np.flatnonzero(by_point)
        yield split("\n".join(map(chr, points.tolist())).encode(), b""), by_point[points]

    def rough_characters(self) -> CharacterSet:
        return super().rough_characters() | self._joiners()

    def refiner(self) -> Refiner:
        change_case = super().refiner()
        return lambda pieces: change_case(_graphemes(pieces) if self.unit != "chars" else pieces)

    def _pieces(self, block: bytes, unit_ends: bool) -> Spans:
        starts, ends = np.empty((2, len(block)), np.int64)
        found = _cut(view(block), self._joiners().flags, unit_ends, starts, ends)
        return Spans(view(block), starts[:found], ends[:found])

    def _joiners(self) -> CharacterSet:
        return NOTHING if self.unit == "chars" else _grapheme_parts()


def cut_between_characters(text: Text, form: str = "nfc") -> Iterator[bytes]:
    last_cut = functools.partial(_last_safe_cut, form)
    return recut(text.blocks(), last_cut, text.limit("a character", MAX_TOKEN_BYTES))


def _graphemes(pieces: bytes) -> bytes:
    return icu.segments(pieces, icu.GRAPHEMES).joined(b"\r")


def _grapheme_parts() -> CharacterSet:
    """Characters that may share a grapheme with a neighbour, whatever that is."""
    kinds = ("Extend", "SpacingMark", "ZWJ", "Prepend", "L", "V", "T", "Regional_Indicator")
    return CharacterSet.matching(f"[{''.join(f'[:GCB={kind}:]' for kind in kinds)}]")


def _last_safe_cut(form: str, block: bytes) -> int:
    """The last place that neither the normal form nor a grapheme reaches across."""
    joins = unstable(form) | _grapheme_parts() | CharacterSet.of(TATWEEL)
    return _last_between_others(view(block), joins.flags)


@kernel
def _last_between_others(data: Bytes, members: Bytes) -> int:
    """The last place between two characters that are not members, or 0."""
    later = 0
    for at in range(len(data) - 1, -1, -1):
        if data[at] & 0xC0 != 0x80:
            if in_set(data, at, members):
                later = 0
            elif later:
                return later
            else:
                later = at
    return 0


@kernel
def _cut(data: Bytes, joiners: Bytes, unit_ends: bool, starts: OutInts, ends: OutInts) -> int:
    """A piece for each character, except that a joiner holds on to both of its neighbours."""
    found = at = 0
    joined = inside = False
    while at < len(data):
        end = at + width(data[at])
        if data[at] == LF or data[at] == CR:
            starts[found], ends[found] = at, end
            found += unit_ends and data[at] == LF
            inside = False
        else:
            joins = in_set(data, at, joiners)
            if not (inside and (joins or joined)):
                starts[found] = at
                found += 1
            ends[found - 1] = end
            inside, joined = True, joins
        at = end
    return found


@kernel
def _count_points(data: Bytes, step: int, by_byte: OutInts, by_point: OutInts) -> None:
    """Adds `step` for each byte, and for each code point that is not ASCII."""
    for byte in data:
        by_byte[byte] += step
    for window in range(0, len(data), 64):
        leads = between64(data, window, 0xC0, 0xFF)
        while leads:
            by_point[np.uint64(point_at(data, window + trailing_zeros(leads)))] += step
            leads &= leads - 1
