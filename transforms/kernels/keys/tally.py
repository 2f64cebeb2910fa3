"""Counts keys in bounded memory, and gives the counts as sorted tables."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Protocol

from ...base.limits import MIB
from ..compiler.jit import Ids, Ints, OutBytes, OutIds, kernel
from ..table.arena import MISSING, cell_of, prefetch_ahead, set_cell
from ..table.interner import Interner
from ..table.sorting import peak_bytes
from ..table.tables import Table, sorted_tables, table_of
from ..table.totals import Totals
from ..text.spans import Spans
from ..text.units import Text
from .extractors import TOKENS, Found
from .grouping import DocumentReader
from .piece_tally import PieceTally
from .recipe import Recipe

_MOST_TABLE_BYTES = 3584 * MIB  # An arena has 4 GiB, and a table is looked at only between steps.
_MOST_REMEMBERED_BYTES = 320 * MIB
_TABLE_BYTES_PER_LIST_BYTE = 8  # At the most, which is for short entries with `docs`.

_DOCS, _FIRST_UNIT, _LAST_UNIT = 1, 2, 3  # The cells after the count, in a DocsTally.

# Puts a table out of memory, and gives a function that brings it back.
Stow = Callable[[Table], Callable[[], Table]]


class Tally(Protocol):
    def add(self, source: Text) -> Iterator[Table]:
        """Gives tables only when memory runs short."""

    def flush(self) -> Iterator[Table]: ...

    def totals(self) -> Totals:
        """Call this last."""


def start_tally(recipe: Recipe, *, grouped: bool, memory: int, docs: Stow | None = None) -> Tally:
    """`docs` is for a tally that also counts units, and has to put keys aside to do so."""
    memory = min(memory, _MOST_TABLE_BYTES)
    if docs:
        return DocsTally(recipe, memory, grouped, docs)
    if recipe.counts_pieces and not grouped:
        # Half, since stems join the tokens in their arena at the end.
        return _PieceTally(recipe, min(memory, _MOST_TABLE_BYTES // 2))
    return KeyTally(recipe, memory, grouped)


class _PieceTally(PieceTally):
    def totals(self) -> Totals:
        return Totals.ungrouped(TOKENS, [self.total])


class KeyTally:
    """Counts the keys that a recipe finds."""

    _columns: tuple[str, ...] = ("count",)
    _cells = 1

    def __init__(self, recipe: Recipe, memory: int, grouped: bool = False) -> None:
        units, remembered = "docs" in self._columns, min(memory // 2, _MOST_REMEMBERED_BYTES)
        self._reader = DocumentReader(recipe, grouped=grouped, units=units, memory=remembered)
        self._memory, self._filters = memory, [] if grouped else list(recipe.only)
        # A list that fits with ease is the table, which then never grows.
        fits = self._filters and _TABLE_BYTES_PER_LIST_BYTE * self._filters[0].nbytes < memory
        self._list = self._filters.pop(0) if fits else None

    def totals(self) -> Totals:
        return self._reader.totals()

    @cached_property
    def _keys(self) -> Interner:
        if self._list:
            return self._list.new_index(self._cells)
        return Interner(self._cells, self._memory)

    def add(self, source: Text) -> Iterator[Table]:
        for found in self._reader.find(source):
            self._count(found)
            if not self._list and peak_bytes(self._keys) + self._reader.nbytes > self._memory:
                yield from self.flush()

    def flush(self) -> Iterator[Table]:
        keys = self._keys
        del self._keys
        keys.drop_index()
        return sorted_tables(keys, self._finished(keys), self._columns)

    def _count(self, found: Found) -> Ids:
        return self._keys.count(found.keys, add=not self._list)

    def _finished(self, keys: Interner) -> OutIds:
        """The records to send on."""
        ids, _ = keys.counted()
        for words in self._filters:
            ids = ids[words.index().find(keys.spans(ids)) != MISSING]
        return ids


class DocsTally(KeyTally):
    """For each key: its count, the number of units that hold it, and the first and last of them."""

    _columns = ("count", "docs")
    _cells = 4

    def __init__(self, recipe: Recipe, memory: int, grouped: bool, stow: Stow) -> None:
        super().__init__(recipe, memory, grouped)
        self._stow = stow
        # A flush may fall inside a unit, whose keys must still count it only once.
        self._cut_unit = 0
        self._counted_in_cut_unit: list[Callable[[], Table]] = []

    def _count(self, found: Found) -> Ids:
        ids = super()._count(found)
        _count_units(ids, found.units, self._keys.data)
        return ids

    def _finished(self, keys: Interner) -> OutIds:
        ids = super()._finished(keys)
        if self._counted_in_cut_unit:
            suspects, index = ids[keys.cells(_FIRST_UNIT)[ids] == self._cut_unit], Interner()
            places = index.add(keys.spans(suspects))
            for load in self._counted_in_cut_unit:
                index.count(Spans.of(load()["key"]), add=False)
            keys.cells(_DOCS)[suspects] -= index.cells()[places] > 0
        if self._cut_unit != self._reader.open_unit:
            self._cut_unit, self._counted_in_cut_unit = self._reader.open_unit, []
        if len(in_unit := ids[keys.cells(_LAST_UNIT)[ids] == self._cut_unit]):
            self._counted_in_cut_unit.append(self._stow(table_of(keys.spans(in_unit).strings())))
        return ids


@kernel
def _count_units(ids: Ids, units: Ints, records: OutBytes) -> None:
    for at in range(len(ids)):
        prefetch_ahead(records, ids, at)
        record, unit = ids[at], units[at]
        if record != MISSING:
            is_new = cell_of(records, record, _LAST_UNIT) != unit
            set_cell(records, record, _DOCS, cell_of(records, record, _DOCS) + is_new)
            first = cell_of(records, record, _FIRST_UNIT)
            set_cell(records, record, _FIRST_UNIT, first if first else unit)
            set_cell(records, record, _LAST_UNIT, unit)
