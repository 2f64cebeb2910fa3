"""Finders give the keys of a text in order: its tokens or its n-grams."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from beamcount.transforms.kernels.interner import Interner
from beamcount.transforms.kernels.jit import Bytes, Ids, Ints, OutInts, kernel
from beamcount.transforms.kernels.records import MISSING
from beamcount.transforms.kernels.rewriting import Rewriter
from beamcount.transforms.kernels.spans import LF, Spans, split
from beamcount.transforms.kernels.splitter import Splitter
from beamcount.transforms.kernels.text import Text

TOKENS = range(1, 2)
NO_UNITS = np.zeros(0, np.int64)

# The most keys that are made at once, which bounds the memory that a wide range of n takes.
_KEYS_AT_ONCE = 2**18


class Found(NamedTuple):
    keys: Spans
    units: Ints  # The number of each key's unit, if the finder was asked for them.


class Finder:
    """Takes each string for a key, and for a unit."""

    def __init__(self) -> None:
        self.unit = 1  # The number of the unit that the next key would be in.
        self.seen = 0  # What `per-million` divides by.

    @property
    def nbytes(self) -> int:
        return 0

    def find(self, source: Any) -> Iterator[Found]:
        units = np.arange(self.unit, self.unit + len(source))
        self.unit += len(source)
        self.seen += len(source)
        yield Found(Spans.of(pa.array(source, pa.large_string())), units)


class GramFinder(Finder):
    """Lays tokens out with a space between them, so that an n-gram is one stretch of bytes."""

    def __init__(
        self, splitter: Splitter, sizes: range, stops: Interner | None, units: bool, memory: int
    ) -> None:
        super().__init__()
        self._splitter, self._rewriter, self._memory = splitter, Rewriter(splitter), memory
        self._sizes, self._stops, self._units = sizes, stops, units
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
            found = self._ngrams(tokens, skip)
        else:
            found = Found(tokens, NO_UNITS)
        self.seen += found.keys.size
        return found

    def _ngrams(self, tokens: Spans, skip: int) -> Found:
        sizes = self._sizes
        stopped = self._stops.find(tokens) if self._stops else np.zeros(0, np.uint32)
        starts, ends = np.empty((2, tokens.size * len(sizes) + 1), np.int64)
        units = np.empty(len(starts) if self._units else 0, np.int64)
        shape = skip, sizes[0], sizes[-1], self.unit
        count, self.unit = _ngrams(*tokens, stopped, *shape, starts, ends, units)
        return Found(Spans(tokens.data, starts[:count], ends[:count]), units[:count])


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
