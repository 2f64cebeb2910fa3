"""Batches of (key, count) pairs."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import apache_beam as beam
import numpy as np
import pyarrow as pa

from ..base.errors import BeamcountError
from ..kernels.keys.wordlist import WordList
from ..kernels.table.summing import add_tables
from ..kernels.table.tables import Table, table_of
from .batches import batches_of, leave_unmeasured
from .stored import StoredTable

# Each parcel that is open may hold a file descriptor.
_PARCELS_AT_ONCE = 24


@dataclass(frozen=True, kw_only=True)
class Counts:
    """Rows in any order, in which a key may come more than once."""

    only: tuple[WordList, ...] = ()

    def tables(self) -> Iterator[Table]:
        for table in self._unfiltered():
            for words in self.only:
                table = table.filter(words.holds(table["key"]))
            yield table

    def restricted(self, words: WordList) -> Self:
        return replace(self, only=(*self.only, words))

    def _unfiltered(self) -> Iterator[Table]:
        raise NotImplementedError

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        for table in self.tables():
            yield from zip(*(column.to_pylist() for column in table.columns), strict=True)


@dataclass(frozen=True)
class ListedCounts(Counts):
    """Rows that came as Beam elements."""

    rows: list[tuple[Any, ...]]
    holds_data = True

    def _unfiltered(self) -> Iterator[Table]:
        keys, *columns = zip(*self.rows, strict=True)
        numbers = [np.array(column) for column in columns]
        if any(column.dtype != np.int64 for column in numbers):
            raise BeamcountError("counts must be whole numbers that fit in 64 bits")
        named = dict(zip(("count", "docs")[: len(numbers)], numbers, strict=True))
        yield table_of(pa.array(keys, pa.large_string()), **named)


@dataclass(frozen=True)
class RangeCounts(Counts):
    """The counts for one range of keys: the value that `CombinePerKey(sum)` adds.

    Beam adds a few values at a time, so `+` only joins the parcels. They are merged when read.
    """

    number: int  # Ranges are numbered in key order.
    parcels: tuple[StoredTable, ...]
    total: int  # Of all that was counted in all ranges, before any filter.

    def __add__(self, other: "RangeCounts") -> "RangeCounts":
        return replace(self, parcels=self.parcels + other.parcels)

    def __radd__(self, zero: int) -> "RangeCounts":
        return self

    def restricted(self, words: WordList) -> Self:
        """Filters now, or the whole list would travel on with each range."""
        return replace(self, parcels=(StoredTable.of(super().restricted(words).table()),))

    def table(self) -> Table:
        """One row for each key, in order."""
        return next(self.tables())

    def _unfiltered(self) -> Iterator[Table]:
        loaded = (parcel.load() for parcel in self.parcels)
        merged: list[Table] = []
        while some := list(itertools.islice(loaded, _PARCELS_AT_ONCE)):
            merged = [add_tables(merged + some)]
        yield from merged


leave_unmeasured(Counts)


def count_batches(pairs: beam.PCollection) -> beam.PCollection:
    return batches_of(pairs, Counts, ListedCounts)


def row_type(*, docs: bool) -> Any:
    return beam.typehints.Tuple[(str, int, int) if docs else (str, int)]
