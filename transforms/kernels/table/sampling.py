"""A sample of fixed size from any amount of sorted tables, and the ranges of keys that it suggests.

It is a priority sample (Duffield, Lund and Thorup, 2007): a key's priority is its weight over a
random fraction, and the highest stay. So samples can be joined in any order.
"""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base.limits import MIB
from ..text.spans import Spans, Strings
from .tables import Table

# Enough ranges to keep a large machine busy. Smaller ones would leave workers waiting for the GIL.
RANGES = 256
MIN_RANGE_BYTES, MAX_RANGE_BYTES = 4 * MIB, 32 * MIB
SAMPLE_EVERY_BYTES = MIB // 8
SAMPLE_BYTES = 64 * MIB  # It may grow to twice this before it is thinned.

_KEY_BYTES = 1024
_SAMPLES_IN_A_RANGE = 4  # With fewer, some ranges would be many times as large as the rest.


@dataclass(frozen=True)
class Sample:
    tables: tuple[Table, ...] = ()  # Of keys, each with the bytes it stands for and its priority.
    nbytes: int = 0
    threshold: float = 0  # The highest priority that was dropped.

    @classmethod
    def of(cls, table: Table) -> Self:
        step = max(1, SAMPLE_EVERY_BYTES * len(table) // table.nbytes)
        data, starts, ends = Spans.of(table["key"]).select(np.arange(0, len(table), step))
        keys = Spans(data, starts, np.minimum(ends, starts + _KEY_BYTES)).strings()
        return cls.of_keys(keys, table.nbytes)

    @classmethod
    def of_keys(cls, keys: Strings, nbytes: int) -> Self:
        """Keys at even steps through so many bytes."""
        weights = np.full(len(keys), nbytes / len(keys))
        chance = np.random.default_rng([nbytes, zlib.crc32(Spans.of(keys).data.data)])
        priorities = weights / (1 - chance.random(len(keys)))
        table = pa.record_batch({"key": keys, "weight": weights, "priority": priorities})
        return cls((table,), table.nbytes)

    def __add__(self, other: "Sample") -> "Sample":
        threshold = max(self.threshold, other.threshold)
        both = Sample(self.tables + other.tables, self.nbytes + other.nbytes, threshold)
        return both._thinned() if both.nbytes > 2 * SAMPLE_BYTES else both._gathered()

    def boundaries(self) -> Strings:
        """The first key of each range but the first."""
        if not self.tables:
            return pa.array([], pa.large_string())
        table = self._above(pa.concat_batches(self.tables), self.threshold)
        table = table.take(pc.sort_indices(table["key"]))
        weights = np.maximum(table["weight"].to_numpy(), self.threshold)
        size = min(max(weights.sum() / RANGES, MIN_RANGE_BYTES), MAX_RANGE_BYTES)
        numbers = (weights.cumsum() - weights) // max(size, _SAMPLES_IN_A_RANGE * self.threshold)
        return table["key"][1:].filter(np.diff(numbers) > 0).unique()

    def _gathered(self) -> "Sample":
        """Joins the last tables while they are alike in size, so that there are never many."""
        tables = list(self.tables)
        while len(tables) > 1 and len(tables[-2]) < 2 * len(tables[-1]):
            tables[-2:] = [pa.concat_batches(tables[-2:])]
        return Sample(tuple(tables), self.nbytes, self.threshold)

    def _thinned(self) -> "Sample":
        table = pa.concat_batches(self.tables)
        dropped = np.quantile(table["priority"].to_numpy(), 1 - SAMPLE_BYTES / self.nbytes)
        table = self._above(table, threshold := max(self.threshold, float(dropped)))
        return Sample((table,), table.nbytes, threshold)

    @staticmethod
    def _above(table: Table, threshold: float) -> Table:
        return table.filter(table["priority"].to_numpy() > threshold)
