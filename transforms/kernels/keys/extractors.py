"""Extractors give the keys of a text in order: its tokens or its n-grams."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..compiler.jit import Bytes, Ids, Ints, OutInts, kernel
from ..table.arena import MISSING
from ..table.interner import Interner
from ..text.spans import LF, Spans, split
from ..text.units import Text
from ..tokenizers.rewriting import Rewriter
from ..tokenizers.splitter import Splitter

TOKENS = range(1, 2)
NO_UNITS = np.zeros(0, np.int64)

# The most keys that are made at once, which bounds the memory that a wide range of n takes.
_KEYS_AT_ONCE = 2**18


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


class GramExtractor(Extractor):
    """Lays tokens out with a space between them, so that an n-gram is one stretch of bytes."""

    def __init__(
        self, splitter: Splitter, sizes: range, stops: Interner | None, units: bool, memory: int
    ) -> None:
        super().__init__()
        self._splitter, self._rewriter, self._memory = splitter, Rewriter(splitter), memory
        self._sizes, self._stops, self._units = sizes, stops, units
        self.lengths = sizes
        self._gap = b"" if self._sizes == TOKENS else b" "

    @property
    def nbytes(self) -> int:
        return self._rewriter.nbytes

    def find(self, source: Text) -> Iterator[Found]:
        recent = split(b"", b"")  # What the next key may begin with.
        step = _KEYS_AT_ONCE // len(self._sizes)
        for pieces in self._splitter.cut(source, unit_ends=self._units or bool(self._gap)):
            for start in range(0, pieces.size, step):
                if self._rewriter.nbytes > self._memory:
                    self._rewriter = Rewriter(self._splitter)
                tokens = self._rewriter.tokens(pieces.select(slice(start, start + step)), self._gap)
                tokens, skip = recent.followed_by(tokens), recent.size
                if self._gap and tokens.size:
                    ended = tokens.data[tokens.starts[-1]] == LF
                    recent = tokens.last(0 if ended else self._sizes[-1] - 1)
                yield self._keys_among(tokens, skip)

    def _keys_among(self, tokens: Spans, skip: int) -> Found:
        """Those that end after the first `skip` tokens."""
        if self._gap or self._units or self._stops:
            return self._ngrams(tokens, skip)
        return Found(tokens, NO_UNITS, np.array([tokens.size]))

    def _ngrams(self, tokens: Spans, skip: int) -> Found:
        sizes = self._sizes
        stopped = self._stops.find(tokens) if self._stops else np.zeros(0, np.uint32)
        starts, ends = np.empty((2, tokens.size * len(sizes) + 1), np.int64)
        units = np.empty(len(starts) if self._units else 0, np.int64)
        shape = skip, sizes[0], sizes[-1], self.unit
        count, self.unit = _ngrams(*tokens, stopped, *shape, starts, ends, units)
        keys = Spans(tokens.data, starts[:count], ends[:count])
        return Found(keys, units[:count], unit_lengths(tokens.select(slice(skip, None))))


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
    stopped: Ids,
    skip: int,
    shortest: int,
    longest: int,
    unit: int,
    gram_starts: OutInts,
    gram_ends: OutInts,
    units: OutInts,
) -> tuple[int, int]:
    found = run = 0
    for at in range(len(starts)):
        ends_unit = starts[at] < ends[at] and data[np.uint64(starts[at])] == LF
        run = 0 if ends_unit | (len(stopped) > 0 and stopped[at] != MISSING) else run + 1
        if at < skip:
            continue
        for size in range(shortest, longest + 1):
            gram_starts[np.uint64(found)] = starts[np.uint64(max(at - size + 1, 0))]
            gram_ends[np.uint64(found)] = ends[at]
            if len(units):
                units[np.uint64(found)] = unit
            found += run >= size
        unit += ends_unit
    return found, unit
