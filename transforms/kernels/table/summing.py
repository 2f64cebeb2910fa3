"""Adds up the rows of tables that have the same key."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from ...base.errors import BeamcountError
from ..compiler.jit import Bytes, Ids, Ints, OutBytes, OutIds, OutInts, kernel
from ..compiler.machine import append_bytes, wrapping_sum
from ..text.spans import Spans, buffers, compare, strings_from
from .arena import cell_of, set_cell
from .interner import Interner
from .sorting import peak_bytes
from .tables import Table, numbers, sorted_tables, table_of


def is_sorted(table: Table) -> bool:
    """Whether it is as `sort_table` would leave it."""
    ascending = pc.all(pc.less(table["key"][:-1], table["key"][1:]), min_count=0).as_py()
    return ascending and all(column.min() >= 0 for column in numbers(table).values())


def sort_table(table: Table) -> Table:
    """One row for each distinct key, in order."""
    pile = Pile(table.nbytes + 4 * len(table))
    pile.add(table)
    return next(pile.flush(2 * pile.nbytes), table)


class Pile:
    """Adds up the rows of tables, which may be in any order."""

    def __init__(self, expected_bytes: int = 0) -> None:
        self._expected_bytes, self._keys, self._columns = expected_bytes, Interner(), [""]

    @property
    def nbytes(self) -> int:
        return peak_bytes(self._keys)

    def add(self, table: Table) -> None:
        columns = numbers(table)
        if not len(self._keys):
            self._keys, self._columns = Interner(len(columns), self._expected_bytes), list(columns)
        _require_alike(self._columns, list(columns))
        ids = self._keys.add(Spans.of(table["key"]))
        for column, values in enumerate(columns.values()):
            _require_fit(_add_to_cells(values, ids, column, self._keys.data))

    def flush(self, most_bytes: int | None = None) -> Iterator[Table]:
        """Gives the sums in order, and starts again."""
        keys, self._keys = self._keys, Interner()
        keys.drop_index()
        return sorted_tables(keys, keys.ids(), self._columns, most_bytes)


def add_tables(tables: Sequence[Table]) -> Table:
    """Adds tables that each have distinct keys, in order."""
    waiting = list(tables)
    while len(waiting) > 1:
        waiting.sort(key=len, reverse=True)  # The smallest first, so that few rows are moved often.
        waiting.append(_add_two(waiting.pop(), waiting.pop()))
    return waiting[0]


def _add_two(left: Table, right: Table) -> Table:
    _require_alike(left.schema.names[1:], right.schema.names[1:])
    text = np.empty(left["key"].nbytes + right["key"].nbytes, np.uint8)
    offsets = np.empty(len(left) + len(right) + 1, np.int64)
    places = np.empty(len(left) + 1, np.uint32), np.empty(len(right) + 1, np.uint32)
    rows = _merge(*buffers(left["key"]), *buffers(right["key"]), text, offsets, *places)
    sums = {name: np.zeros(rows, np.int64) for name in left.schema.names[1:]}
    for table, rows_in_sum in zip((left, right), places, strict=True):
        for name, values in numbers(table).items():
            _require_fit(_add_to_rows(values, rows_in_sum, sums[name]))
    return table_of(strings_from(text[: offsets[rows]], offsets[: rows + 1]), **sums)


def _require_alike(columns: list[str], others: list[str]) -> None:
    if columns != others:
        these, those = ", ".join(columns), ", ".join(others)
        raise BeamcountError(f"rows of {these} and rows of {those} cannot be added up")


def _require_fit(signs: int) -> None:
    if signs < 0:
        raise BeamcountError("a count is negative, or does not fit in 64 bits")


@kernel
def _add_to_cells(values: Ints, ids: Ids, column: int, records: OutBytes) -> int:
    signs = 0
    for row in range(len(values)):
        total = wrapping_sum(cell_of(records, ids[row], column), values[row])
        set_cell(records, ids[row], column, total)
        signs |= total | values[row]
    return signs


@kernel
def _add_to_rows(values: Ints, rows: Ids, sums: OutInts) -> int:
    signs = 0
    for row in range(len(values)):
        total = sums[rows[row]] = wrapping_sum(sums[rows[row]], values[row])
        signs |= total
    return signs


@kernel
def _merge(
    left: Bytes,
    left_offsets: Ints,
    right: Bytes,
    right_offsets: Ints,
    text: OutBytes,
    offsets: OutInts,
    left_places: OutIds,
    right_places: OutIds,
) -> int:
    """Writes the keys of both sides once each, and the row that each one went to."""
    rows = size = offsets[0] = in_left = in_right = 0
    left_rows, right_rows = len(left_offsets) - 1, len(right_offsets) - 1
    while in_left < left_rows or in_right < right_rows:
        start = left_offsets[np.uint64(in_left)]
        end = left_offsets[np.uint64(min(in_left + 1, left_rows))]
        other = right_offsets[np.uint64(in_right)]
        other_end = right_offsets[np.uint64(min(in_right + 1, right_rows))]
        order = compare(left, start, end, right, other, other_end)
        order = 1 if in_left == left_rows else -1 if in_right == right_rows else order
        source, start, end = (left, start, end) if order <= 0 else (right, other, other_end)
        append_bytes(text, size, source, start, end - start)
        left_places[np.uint64(in_left)] = right_places[np.uint64(in_right)] = rows
        in_left, in_right = in_left + (order <= 0), in_right + (order >= 0)
        rows, size = rows + 1, size + end - start
        offsets[np.uint64(rows)] = size
    return rows
