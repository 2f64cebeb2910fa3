"""Batches of rows: a key and its numbers."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import apache_beam as beam
import numpy as np

from ..base.errors import BeamcountError
from ..io.results.summary import Summary
from ..kernels.keys.wordlist import WordList
from ..kernels.table.groups import split_keys
from ..kernels.table.summing import add_tables
from ..kernels.table.tables import Table, table_of
from ..kernels.table.totals import Totals
from .batches import batches_of, leave_unmeasured
from .groups import KEY_TYPE, Key, as_elements, as_keys
from .stored import StoredTable

_OPEN_AT_ONCE = 24  # Each table that is open may hold a file descriptor.
_CHEAP_BYTES, _PILE = 2**14, 4


class Contingency(NamedTuple):
    """A key's cell in a table of two rows and two columns, from which `Score` works."""

    key: Key
    count: int  # type: ignore[assignment]
    row_total: int
    column_total: int
    total: int


class Dispersion(NamedTuple):
    """How a key is spread. It is dense in a group that has more than its share of it."""

    key: Key
    count: int  # type: ignore[assignment]
    range: int  # The groups that hold it.
    dense_count: int  # Its count in the groups where it is dense,
    dense_total: int  # and their size.
    total: int
    docs: int | None = None


ROW_TYPE = beam.typehints.Union[
    tuple[KEY_TYPE, int], tuple[KEY_TYPE, int, int], Contingency, Dispersion
]


@dataclass(frozen=True, kw_only=True)
class Counts:
    """Rows in any order, in which a key may come more than once."""

    only: tuple[WordList, ...] = ()

    def tables(self) -> Iterator[Table]:
        return map(self.filtered, self.unfiltered())

    def unfiltered(self) -> Iterator[Table]:
        raise NotImplementedError

    def filtered(self, table: Table) -> Table:
        for words in self.only:
            table = table.filter(words.index().find(split_keys(table["key"])[1]) != 0)
        return table

    def restricted(self, words: WordList) -> Self:
        return replace(self, only=(*self.only, words))

    def summarized(self) -> Iterator[Table | Summary]:
        """The tables, and summaries that add up to theirs."""
        for table in self.unfiltered():
            yield self.filtered(table)
            yield Summary(Totals.of_rows(table, [1]))

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        for table in self.tables():
            names = set(table.schema.names)
            kind = Dispersion if "range" in names else Contingency if "row_total" in names else None
            wanted = (
                [name for name in kind._fields if name in names] if kind else table.schema.names
            )
            columns = (table[name].to_pylist() for name in wanted[1:])
            rows = zip(as_elements(table["key"]), *columns, strict=True)
            yield from itertools.starmap(kind, rows) if kind else rows


@dataclass(frozen=True)
class ListedCounts(Counts):
    """Rows that came as Beam elements."""

    rows: list[tuple[Any, ...]]
    holds_data = True

    def unfiltered(self) -> Iterator[Table]:
        keys, *columns = zip(*self.rows, strict=True)
        first = self.rows[0]
        names = (
            first._fields[1:] if isinstance(first, Contingency | Dispersion) else ("count", "docs")
        )
        named = {
            name: np.array(column)
            for name, column in zip(names[: len(columns)], columns, strict=True)
            if name != "docs" or column[0] is not None
        }
        if any(column.dtype != np.int64 for column in named.values()):
            raise BeamcountError("counts must be whole numbers that fit in 64 bits")
        yield table_of(as_keys(keys), **named)


@dataclass(frozen=True)
class SummedCounts(Counts):
    """No key is in two rows, here or in any other batch. Batches and rows are in order of group."""

    stored: tuple[StoredTable, ...]  # Sorted tables, which are added up when they are read.
    finish: Callable[[Table], Table] | None = field(default=None, kw_only=True)  # For the sum.

    def table(self) -> Table:
        return next(self.tables())

    def restricted(self, words: WordList) -> Self:
        """Filters now, or the whole list would travel on with each batch."""
        table = replace(self, only=(words,)).filtered(self._sum())
        return replace(self, stored=(StoredTable.of(table),), finish=None)

    def unfiltered(self) -> Iterator[Table]:
        yield self._sum()

    def _sum(self) -> Table:
        loaded = (stored.load() for stored in self.stored)
        merged: list[Table] = []
        while some := list(itertools.islice(loaded, _OPEN_AT_ONCE)):
            merged = [add_tables(merged + some)]
        return self.finish(merged[0]) if self.finish else merged[0]


@dataclass(frozen=True)
class RangeCounts(SummedCounts):
    """The counts for one range of keys, in order: the value that `CombinePerKey(sum)` adds.

    Beam adds a few values at a time. So `+` merges tables only when that is cheap or some of like
    size have piled up, and no row is copied more than a few times.
    """

    number: int  # Ranges are numbered in key order.

    def __add__(self, other: "RangeCounts | int") -> "RangeCounts":
        if isinstance(other, int):  # The 0 that `sum` starts with.
            return self
        both = self.stored + other.stored
        held = sorted(
            (stored for stored in both if stored.nbytes), key=lambda stored: stored.nbytes
        )
        alike = size = 0
        while alike < len(held) and (
            not alike or held[alike].nbytes <= max(2 * size, _CHEAP_BYTES)
        ):
            alike, size = alike + 1, size + held[alike].nbytes
        if alike >= _PILE or (alike > 1 and size <= _CHEAP_BYTES):
            merged = StoredTable.of(SummedCounts(tuple(held[:alike])).table())
            both = (*(stored for stored in both if not stored.nbytes), *held[alike:], merged)
        return replace(self, stored=both)

    __radd__ = __add__


leave_unmeasured(Counts)


def count_batches(rows: beam.PCollection) -> beam.PCollection:
    return batches_of(rows, Counts, ListedCounts)


def row_type(key: Any, *, docs: bool) -> Any:
    return beam.typehints.Tuple[(key, int, int) if docs else (key, int)]
