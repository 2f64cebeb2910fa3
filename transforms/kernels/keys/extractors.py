"""Extractors give the keys of a text in order: its tokens or its n-grams."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..compiler.jit import Bytes, Ints, OutInts, kernel
from ..text.spans import LF, Spans
from ..text.units import Text
from .tokens import TokenReader, Tokens

TOKENS = range(1, 2)
NO_UNITS = np.zeros(0, np.int64)


class Found(NamedTuple):
    keys: Spans
    units: Ints  # The number of each key's unit, if the extractor was asked for them.
    # The tokens, stop words too, of each unit that was read for these keys. The first may have
    # begun earlier, and the last is still open. With no `units`, single words may be one number.
    words: Ints


class Extractor:
    """Takes each string for a key, and for a unit."""

    def __init__(self) -> None:
        self.unit = 1  # The number of the unit that the next key would be in.
        self.lengths = TOKENS  # In tokens, of the keys that it may give.

    @property
    def nbytes(self) -> int:
        return 0

    def find(self, source: Any) -> Iterator[Found]:
        units = np.arange(self.unit, self.unit + len(source))
        self.unit += len(source)
        words = np.append(np.ones(len(source), np.int64), 0)
        yield Found(Spans.of(pa.array(source, pa.large_string())), units, words)


class TextExtractor(Extractor):
    """With `units`, it says which unit each key is in."""

    def __init__(self, reader: TokenReader, units: bool) -> None:
        super().__init__()
        self._reader, self._units = reader, units

    @property
    def nbytes(self) -> int:
        return self._reader.nbytes


class GramExtractor(TextExtractor):
    """Lays tokens out with a space between them, so that an n-gram is one stretch of bytes."""

    def __init__(self, reader: TokenReader, units: bool, sizes: range) -> None:
        super().__init__(reader, units)
        self.lengths = sizes

    def find(self, source: Text) -> Iterator[Found]:
        sizes, steps = self.lengths, self._reader.steps
        gap = b"" if sizes == TOKENS else b" "
        unit_ends = self._units or sizes[-1] + steps.reach > 1
        for tokens in self._reader.read(
            source, gap=gap, unit_ends=unit_ends, ahead=sizes[-1] - 1, share=len(sizes)
        ):
            if unit_ends:
                yield self._ngrams(tokens)
            else:
                keys = (
                    tokens.keys if tokens.stopped is None else tokens.keys.select(~tokens.stopped)
                )
                yield Found(keys, NO_UNITS, np.array([tokens.size]))

    def _ngrams(self, tokens: Tokens) -> Found:
        sizes, (words, stopped, _, size) = self.lengths, tokens
        stopped = np.zeros(0, bool) if stopped is None else stopped
        stops = stopped.view(np.uint8), self._reader.steps.stop_edges
        starts, ends = np.empty((2, words.size * len(sizes) + 1), np.int64)
        units = np.empty(len(starts) if self._units else 0, np.int64)
        shape = size, sizes[0], sizes[-1], self.unit
        count, self.unit = _ngrams(*words, *stops, *shape, starts, ends, units)
        keys = Spans(words.data, starts[:count], ends[:count])
        return Found(keys, units[:count], unit_lengths(words.select(slice(size))))


def unit_lengths(tokens: Spans) -> Ints:
    lengths = np.empty(tokens.size + 1, np.int64)
    return lengths[: _unit_lengths(*tokens, lengths)]


@kernel
def _unit_lengths(data: Bytes, starts: Ints, ends: Ints, lengths: OutInts) -> int:
    unit = length = 0
    for at in range(len(starts)):
        ends_unit = starts[at] < ends[at] and data[np.uint64(starts[at])] == LF
        lengths[np.uint64(unit)] = length
        unit, length = unit + ends_unit, 0 if ends_unit else length + 1
    lengths[unit] = length
    return unit + 1


@kernel
def _ngrams(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    stopped: Bytes,
    stop_edges: bool,
    settled: int,
    shortest: int,
    longest: int,
    unit: int,
    gram_starts: OutInts,
    gram_ends: OutInts,
    units: OutInts,
) -> tuple[int, int]:
    """Those that start before `settled`. Gives their number, and the unit that is open."""
    found = run = 0
    for at in range(len(starts)):
        ends_unit = starts[at] < ends[at] and data[np.uint64(starts[at])] == LF
        is_stopped = len(stopped) > 0 and stopped[at] != 0
        run = 0 if ends_unit | (is_stopped & ~stop_edges) else run + 1
        for size in range(shortest, longest + 1):
            first = max(at - size + 1, 0)
            gram_starts[np.uint64(found)] = starts[np.uint64(first)]
            gram_ends[np.uint64(found)] = ends[at]
            if len(units):
                units[np.uint64(found)] = unit
            wanted = (run >= size) & (first < settled)
            if stop_edges:
                wanted &= ~is_stopped & (stopped[np.uint64(first)] == 0)
            found += wanted
        unit += ends_unit
    return found, unit
