"""Counts keys in bounded memory, and gives the counts as sorted tables."""

from collections.abc import Callable, Iterator
from typing import Any

from beamcount.transforms.kernels.finders import TOKENS, Found
from beamcount.transforms.kernels.interner import Interner
from beamcount.transforms.kernels.jit import Ids, Ints, OutBytes, kernel
from beamcount.transforms.kernels.lexicon import CountingLexicon
from beamcount.transforms.kernels.machine import write8
from beamcount.transforms.kernels.recipe import Recipe
from beamcount.transforms.kernels.records import CELL, MISSING, cell_of, prefetch_ahead
from beamcount.transforms.kernels.sorting import SORT_BYTES_PER_KEY
from beamcount.transforms.kernels.spans import Spans
from beamcount.transforms.kernels.table import Table, sorted_tables, table_of
from beamcount.transforms.limits import MIB

# Past these, sending counts on and starting again costs less than new memory and cache misses.
_MOST_FOR_TOKENS, _MOST_FOR_NGRAMS = 400 * MIB, 900 * MIB

_DOCS, _FIRST_UNIT, _LAST_UNIT = 1, 2, 3  # The cells after the count, in a DocsTally.

# Puts a table out of memory, and gives a function that brings it back.
Stow = Callable[[Table], Callable[[], Table]]


def start_tally(recipe: Recipe, docs: bool, memory: int, stow: Stow) -> "Tally":
    memory = min(memory, _MOST_FOR_TOKENS if recipe.sizes == TOKENS else _MOST_FOR_NGRAMS)
    if docs:
        return DocsTally(recipe, memory, stow)
    if recipe.splitter and recipe.sizes == TOKENS and not (recipe.phrases or recipe.only):
        return PieceTally(recipe, memory)
    return Tally(recipe, memory)


class Tally:
    """Counts the keys that a recipe finds. `add` yields tables only when memory runs short."""

    _columns: tuple[str, ...] = ("count",)
    _cells = 1

    def __init__(self, recipe: Recipe, memory: int) -> None:
        self._recipe, self._memory = recipe, memory
        self._finder = recipe.finder(units="docs" in self._columns, memory=memory // 2)
        # Where it fits with ease, the list is the table, which then never grows.
        self._listed = bool(recipe.only) and 8 * recipe.only[0].nbytes < memory
        self.total = 0  # What `per-million` divides by.
        self._start()

    def add(self, source: Any) -> Iterator[Table]:
        for found in self._finder.find(source):
            self.total = self._finder.seen
            self._count(found)
            if not self._listed and self._peak_bytes() + self._finder.nbytes > self._memory:
                yield from self.flush()

    def flush(self) -> Iterator[Table]:
        keys = self._keys
        self._start()
        keys.drop_index()
        ids, total = keys.counted()
        for words in self._recipe.only[self._listed :]:
            ids = ids[words.index().find(keys.spans(ids)) != MISSING]
        self._settle(keys, ids, total)
        return sorted_tables(keys, ids, self._columns)

    def _start(self) -> None:
        if self._listed:
            self._keys = self._recipe.only[0].new_index(self._cells)
        else:
            self._keys = Interner(self._cells, self._memory)

    def _count(self, found: Found) -> Ids:
        return self._keys.count(found.keys, add=not self._listed)

    def _settle(self, keys: Interner, ids: Ids, total: int) -> None:
        """The last look at a full table, whose counts add up to `total`."""

    def _peak_bytes(self) -> int:
        return self._keys.end + max(self._keys.index_bytes, SORT_BYTES_PER_KEY * len(self._keys))


class PieceTally(Tally):
    """Counts tokens, whose order does not matter, by way of their pieces."""

    def add(self, source: Any) -> Iterator[Table]:
        assert self._recipe.splitter
        for pieces in self._recipe.splitter.cut(source, unit_ends=False):
            self._lexicon.count(pieces)
            if self._peak_bytes() + self._lexicon.rewrite_bytes > self._memory:
                yield from self.flush()

    def flush(self) -> Iterator[Table]:
        self._lexicon.credit_tokens()
        if stops := self._recipe.stop_index():
            self._keys.cells()[self._keys.find(stops.spans(stops.ids()))] = 0
        return super().flush()

    def _start(self) -> None:
        assert self._recipe.splitter
        self._lexicon = CountingLexicon(self._recipe.splitter, self._memory)
        self._keys = self._lexicon.vocabulary

    def _settle(self, keys: Interner, ids: Ids, total: int) -> None:
        self.total += total


class DocsTally(Tally):
    """For each key: its count, the number of units that hold it, and the first and last of them."""

    _columns = ("count", "docs")
    _cells = 4

    def __init__(self, recipe: Recipe, memory: int, stow: Stow) -> None:
        super().__init__(recipe, memory)
        self._stow = stow
        # A flush may fall inside a unit, whose keys must still count it only once.
        self._cut_unit = 0
        self._counted_in_cut_unit: list[Callable[[], Table]] = []

    def _count(self, found: Found) -> Ids:
        ids = super()._count(found)
        _count_units(ids, found.units, self._keys.data)
        return ids

    def _settle(self, keys: Interner, ids: Ids, total: int) -> None:
        if self._counted_in_cut_unit:
            suspects, index = ids[keys.cells(_FIRST_UNIT)[ids] == self._cut_unit], Interner()
            places = index.add(keys.spans(suspects))
            for load in self._counted_in_cut_unit:
                index.count(Spans.of(load()["key"]), add=False)
            keys.cells(_DOCS)[suspects] -= index.cells()[places] > 0
        if self._cut_unit != self._finder.unit:
            self._cut_unit, self._counted_in_cut_unit = self._finder.unit, []
        if len(in_unit := ids[keys.cells(_LAST_UNIT)[ids] == self._cut_unit]):
            self._counted_in_cut_unit.append(self._stow(table_of(keys.spans(in_unit).strings())))


@kernel
def _count_units(ids: Ids, units: Ints, records: OutBytes) -> None:
    for at in range(len(ids)):
        prefetch_ahead(records, ids, at)
        record, unit = ids[at], units[at]
        if record != MISSING:
            is_new = cell_of(records, record, _LAST_UNIT) != unit
            write8(records, record - CELL * _DOCS, cell_of(records, record, _DOCS) + is_new)
            first = cell_of(records, record, _FIRST_UNIT)
            write8(records, record - CELL * _FIRST_UNIT, first if first else unit)
            write8(records, record - CELL * _LAST_UNIT, unit)
