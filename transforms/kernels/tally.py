"""Counts key ids in bounded memory, and gives the counts as sorted tables."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from beamcount.transforms.kernels.encoders import Recipe
from beamcount.transforms.kernels.interner import Interner
from beamcount.transforms.kernels.jit import Ids, OutInts, kernel
from beamcount.transforms.kernels.lexicon import UNIT_END
from beamcount.transforms.kernels.machine import prefetch
from beamcount.transforms.kernels.spans import LOOK_AHEAD, Spans, Strings, enlarged
from beamcount.transforms.kernels.table import Table, sort_table, sorted_slices, table_of
from beamcount.transforms.limits import MIB

# Small enough for any runner to carry as one element.
TABLE_BYTES = 16 * MIB

_SORT_BYTES_PER_KEY = 32


class Tally:
    """Counts the keys that a recipe finds. `add` yields tables only when memory runs short.

    `stow` puts a table out of memory, and gives a function that brings it back.
    """

    def __init__(
        self, recipe: Recipe, docs: bool, memory: int, stow: Callable[[Table], Callable[[], Table]]
    ) -> None:
        self._recipe, self._docs, self._stow = recipe, docs, stow
        self._encoder = recipe.encoder(unit_ends=docs)
        self._memory = min(memory, self._encoder.worthwhile_bytes) + self._encoder.peak_bytes()
        self.total = 0

        # For each key: its count and, with `docs`, its units and the first and last of them.
        self._width = 4 if docs and recipe.splitter else 1
        self._cells = np.zeros(0, np.int64)
        self._unit = 1
        self._inside_unit = False
        self._counted_in_unit: list[Callable[[], Table]] = []

    def add(self, source: Any) -> Iterator[Table]:
        for ids in self._encoder.encode(source):
            self._cells = enlarged(self._cells, self._width * len(self._encoder))
            if self._width == 1:
                _count(ids, self._cells)
            elif len(ids):
                self._unit = _count_with_units(ids, self._unit, self._cells)
                self._inside_unit = ids[-1] != UNIT_END
            keys = len(self._encoder)
            needed = 8 * self._width * keys + self._encoder.peak_bytes(_SORT_BYTES_PER_KEY * keys)
            if needed > self._memory:
                yield from self.flush()

    def flush(self) -> Iterator[Table]:
        self.total += self._encoder.seen
        floor, keys = self._encoder.floor, self._encoder.drain()
        cells = enlarged(self._cells, self._width * len(keys))
        counts, *by_unit = cells[: self._width * len(keys)].reshape(-1, self._width).T
        self._cells = np.zeros(0, np.int64)

        wanted = counts > 0
        wanted[:floor] = False
        for words in self._recipe.only:
            wanted &= words.holds(keys)
        if by_unit:
            self._mend_cut_units(keys, wanted, *by_unit)
        columns = {"count": counts} | ({"docs": (by_unit or [counts])[0]} if self._docs else {})
        rows = np.flatnonzero(wanted).astype(np.int32)
        yield from sorted_slices(keys, columns, rows, TABLE_BYTES)

    def _mend_cut_units(
        self, keys: Strings, wanted: Any, docs: OutInts, first: OutInts, last: OutInts
    ) -> None:
        """A flush may fall inside a unit, whose keys must still count it only once."""
        if self._counted_in_unit:
            rows = np.flatnonzero(wanted & (first == 1))
            index, repeated = Interner(), np.zeros(len(rows) + 1, np.bool_)
            ids = index.add(Spans.of(keys).select(rows))
            for load in self._counted_in_unit:
                repeated[index.find(Spans.of(load()["key"]))] = True
            docs[rows[repeated[ids]]] -= 1
        if self._unit > 1:
            self._counted_in_unit = []
        if self._inside_unit:
            rows = np.flatnonzero(wanted & (last == self._unit)).astype(np.int32)
            self._counted_in_unit.append(self._stow(table_of(Spans.of(keys).strings(rows))))
        self._unit = 1


class Pile:
    """Gathers tables that are in no order, as a Tally gathers keys."""

    def __init__(self) -> None:
        self._tables: list[Table] = []
        self._bytes = self.total = 0

    def add(self, table: Table) -> Iterator[Table]:
        self._tables.append(table)
        self._bytes += table.nbytes
        self.total += int(table["count"].to_numpy().sum())
        if self._bytes > TABLE_BYTES:
            yield from self.flush()

    def flush(self) -> Iterator[Table]:
        tables, self._tables, self._bytes = self._tables, [], 0
        if any(map(len, tables)):
            yield sort_table(pa.concat_batches(tables))


@kernel
def _count(ids: Ids, counts: OutInts) -> None:
    for at in range(len(ids)):
        prefetch(counts, ids[min(at + 4 * LOOK_AHEAD, len(ids) - 1)])
        counts[np.uint32(ids[at])] += 1


@kernel
def _count_with_units(ids: Ids, unit: int, cells: OutInts) -> int:
    for at in range(len(ids)):
        prefetch(cells, 4 * ids[min(at + 4 * LOOK_AHEAD, len(ids) - 1)])
        key = cells[4 * ids[at] :]
        key[0] += 1
        key[1] += key[3] != unit
        key[2] = key[2] if key[2] else unit
        key[3] = unit
        unit += ids[at] == UNIT_END
    return unit
