"""Gives the tokens that are near a phrase, or all the others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...base.limits import MIB
from ..compiler.jit import Bytes, Ints, OutBytes, kernel
from ..text.units import Text
from .entries import ends_unit
from .extractors import NO_UNITS, Extractor, Found, TextExtractor
from .recipe import Recipe
from .tokens import TokenReader

_FAR, _NEAR, _NEITHER = 0, 1, 2  # The last is for the phrase's own tokens, and for a unit's end.


@dataclass(frozen=True)
class NeighbourRecipe(Recipe):
    """The windows are around its `phrases`."""

    window: int = 1
    outside: bool = False

    def extractor(self, *, units: bool = False, memory: int = 256 * MIB) -> Extractor:
        side = _FAR if self.outside else _NEAR
        return _NeighbourExtractor(self.reader(memory), units, self.window, side)

    @property
    def counts_pieces(self) -> bool:
        return False

    def settings(self) -> dict[str, object]:
        side = {"outside": True} if self.outside else {}
        return super().settings() | {"window": self.window} | side


class _NeighbourExtractor(TextExtractor):
    def __init__(self, reader: TokenReader, units: bool, window: int, side: int) -> None:
        super().__init__(reader, units)
        self._window, self._side = window, side

    def find(self, source: Text) -> Iterator[Found]:
        reach = 0, 0
        for tokens in self._reader.read(source, ahead=self._window):
            keys, stopped, _, size = tokens
            # A stop word can be the phrase, and one that starts past `size` still looks back.
            firsts, ends, _ = self._reader.matches(tokens._replace(stopped=None, size=keys.size))
            is_end, sides = ends_unit(keys), np.empty(keys.size, np.uint8)
            reach = _sides(is_end.view(np.uint8), firsts, ends, self._window, size, *reach, sides)

            places, unit_ends = map(np.flatnonzero, (sides[:size] == self._side, is_end))
            words = np.diff(places.searchsorted(unit_ends), prepend=0, append=len(places))
            given = slice(None) if stopped is None else ~stopped[places]
            units = NO_UNITS
            if self._units:
                units = self.unit + np.repeat(np.arange(len(words)), words)[given]
            self.unit += len(unit_ends)
            yield Found(keys.select(places[given]), units, words)


@kernel
def _sides(
    is_end: Bytes,
    firsts: Ints,
    ends: Ints,
    window: int,
    size: int,
    own_to: int,
    near_to: int,
    sides: OutBytes,
) -> tuple[int, int]:
    """Earlier matches reach to `own_to`, and their windows to `near_to`. Gives the next two."""
    match = looked_back_to = 0
    for at in range(size):
        while match < len(firsts) and firsts[match] == at:
            own_to = max(own_to, ends[match])
            near_to, match = own_to + window, match + 1
        near_to *= not is_end[at]
        sides[at] = _NEITHER if is_end[at] | (at < own_to) else _NEAR * (at < near_to)
    for first in firsts:
        at = first - 1
        while at >= max(first - window, looked_back_to) and not is_end[at]:
            sides[at] = max(sides[at], _NEAR)
            at -= 1
        looked_back_to = first
    return own_to - size, near_to - size
