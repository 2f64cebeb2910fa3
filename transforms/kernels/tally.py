"""Counts keys in bounded memory, and gives the counts as sorted tables."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamcount.transforms.kernels.finders import TOKENS
from beamcount.transforms.kernels.interner import Interner
from beamcount.transforms.kernels.jit import Ids, Ints, OutInts, kernel
from beamcount.transforms.kernels.lexicon import Lexicon
from beamcount.transforms.kernels.machine import prefetch
from beamcount.transforms.kernels.recipe import Recipe
from beamcount.transforms.kernels.spans import LOOK_AHEAD, Spans, Strings, enlarged
from beamcount.transforms.kernels.table import Table, sorted_slices, table_of
from beamcount.transforms.limits import MIB

# Past these, sending counts on and starting again costs less than new memory and cache misses.
_MOST_FOR_TOKENS, _MOST_FOR_NGRAMS = 400 * MIB, 700 * MIB
_SORT_BYTES_PER_KEY = 32

# Puts a table out of memory, and gives a function that brings it back.
Stow = Callable[[Table], Callable[[], Table]]


def start_tally(recipe: Recipe, docs: bool, memory: int, stow: Stow) -> "Tally":
    memory = min(memory, _MOST_FOR_TOKENS if recipe.sizes == TOKENS else _MOST_FOR_NGRAMS)
    if docs:
        return DocsTally(recipe, memory, stow)
    plain_tokens = recipe.sizes == TOKENS and not (recipe.phrases or recipe.only)
    return (PieceTally if recipe.splitter and plain_tokens else Tally)(recipe, memory)


class Tally:
    """Counts the keys that a recipe finds. `add` yields tables only when memory runs short."""

    _width = 1

    def __init__(self, recipe: Recipe, memory: int) -> None:
        self._recipe, self._memory = recipe, memory
        self._finder = recipe.finder(units=self._width > 1, memory=memory // 2)
        self.total = 0  # What `per-million` divides by.
        self._start()

    def add(self, source: Any) -> Iterator[Table]:
        for keys, units in self._finder.find(source):
            self.total = self._finder.seen
            if self._recipe.only:  # The list is the table, and never grows.
                self._count(self._keys.find(keys), units)
                continue
            self._count(self._keys.add(keys), units)
            if self._peak_bytes() + self._finder.nbytes > self._memory:
                yield from self.flush()

    def flush(self) -> Iterator[Table]:
        keys, cells = self._keys.strings(), self._grown_cells()
        self._start()  # Frees the hash table, before sorting needs the room.
        counts, *others = cells[: (len(keys) + 1) * self._width].reshape(-1, self._width)[1:].T
        wanted = counts > 0
        for words in self._recipe.only[1:]:
            wanted &= words.holds(keys)
        columns = self._columns(keys, wanted, counts, *others)
        yield from sorted_slices(keys, columns, np.flatnonzero(wanted).astype(np.int32))

    def _start(self) -> None:
        self._keys = self._recipe.only[0].index() if self._recipe.only else Interner()
        self._cells = np.zeros(0, np.int64)  # For each id from -1, which is "not in the list".

    def _grown_cells(self) -> OutInts:
        self._cells = enlarged(self._cells, (len(self._keys) + 1) * self._width)
        return self._cells

    def _count(self, ids: Ids, units: Ints) -> None:
        _count(ids, self._grown_cells())

    def _columns(
        self, keys: Strings, wanted: NDArray[np.bool_], *cells: OutInts
    ) -> dict[str, Ints]:
        return {"count": cells[0]}

    def _peak_bytes(self) -> int:
        table_or_sort = max(self._keys.table_bytes, _SORT_BYTES_PER_KEY * len(self._keys))
        return self._keys.text_bytes + 8 * self._width * len(self._keys) + table_or_sort


class PieceTally(Tally):
    """Counts pieces, and credits their tokens at the end: one look-up for each word."""

    def add(self, source: Any) -> Iterator[Table]:
        assert self._recipe.splitter
        for pieces in self._recipe.splitter.cut(source, unit_ends=False):
            _count(self._lexicon.add(pieces), self._grown_cells())
            if self._peak_bytes() + self._lexicon.rewrite_bytes > self._memory:
                yield from self.flush()

    def flush(self) -> Iterator[Table]:
        counts = self._grown_cells()[1 : len(self._keys) + 1]
        self._lexicon.credit_tokens(counts)
        if stops := self._recipe.stop_index():
            self._cells[self._keys.find(Spans.of(stops.strings())) + 1] = 0
        self.total += int(counts.sum())
        return super().flush()

    def _start(self) -> None:
        assert self._recipe.splitter
        self._lexicon = Lexicon(self._recipe.splitter)
        self._keys, self._cells = self._lexicon.vocabulary, np.zeros(0, np.int64)


class DocsTally(Tally):
    """For each key: its count, the number of units that hold it, and the first and last of them."""

    _width = 4

    def __init__(self, recipe: Recipe, memory: int, stow: Stow) -> None:
        super().__init__(recipe, memory)
        self._stow = stow
        # A flush may fall inside a unit, whose keys must still count it only once.
        self._cut_unit = 0
        self._counted_in_cut_unit: list[Callable[[], Table]] = []

    def _count(self, ids: Ids, units: Ints) -> None:
        _count_with_units(ids, units, self._grown_cells())

    def _columns(
        self, keys: Strings, wanted: NDArray[np.bool_], *cells: OutInts
    ) -> dict[str, Ints]:
        counts, docs, first, last = cells
        if self._counted_in_cut_unit:
            rows = np.flatnonzero(wanted & (first == self._cut_unit))
            index, repeated = Interner(), np.zeros(len(rows) + 1, np.bool_)
            ids = index.add(Spans.of(keys).select(rows))
            for load in self._counted_in_cut_unit:
                repeated[index.find(Spans.of(load()["key"]))] = True
            docs[rows[repeated[ids]]] -= 1
        if self._cut_unit != self._finder.unit:
            self._cut_unit, self._counted_in_cut_unit = self._finder.unit, []
        if len(rows := np.flatnonzero(wanted & (last == self._cut_unit))):
            in_unit = Spans.of(keys).select(rows).strings()
            self._counted_in_cut_unit.append(self._stow(table_of(in_unit)))
        return {"count": counts, "docs": docs}


@kernel
def _count(ids: Ids, counts: OutInts) -> None:
    for at in range(len(ids)):
        prefetch(counts, ids[min(at + 4 * LOOK_AHEAD, len(ids) - 1)] + 1)
        counts[np.uint64(ids[at] + 1)] += 1


@kernel
def _count_with_units(ids: Ids, units: Ints, cells: OutInts) -> None:
    for at in range(len(ids)):
        prefetch(cells, 4 * ids[min(at + 4 * LOOK_AHEAD, len(ids) - 1)] + 6)
        key = cells[4 * ids[at] + 4 :]
        key[0] += 1
        key[1] += key[3] != units[at]
        key[2] = key[2] if key[2] else units[at]
        key[3] = units[at]
