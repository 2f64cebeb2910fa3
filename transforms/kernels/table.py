"""Tables of counts: a `key` column, then columns of 64-bit numbers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from beamcount.transforms.errors import BeamcountError
from beamcount.transforms.kernels.interner import Interner
from beamcount.transforms.kernels.jit import (
    Bytes,
    Ids,
    Ints,
    OutBytes,
    OutIds,
    OutInts,
    kernel,
)
from beamcount.transforms.kernels.joining import join_columns
from beamcount.transforms.kernels.machine import append_bytes, wrapping_sum, write8
from beamcount.transforms.kernels.records import CELL, Records, cell_of
from beamcount.transforms.kernels.sorting import sort_ids
from beamcount.transforms.kernels.spans import Spans, Strings, buffers, compare, strings_from
from beamcount.transforms.limits import MIB

Table: TypeAlias = pa.RecordBatch

TABLE_BYTES = 8 * MIB  # Any runner carries this as one element, and its memory is soon reused.
_RANK_BYTES = 9  # Seven bits in each, which keeps a ranked key valid UTF-8.


def table_of(keys: Strings, **columns: NDArray[np.integer]) -> Table:
    return pa.record_batch({"key": keys, **columns})


def numbers(table: Table) -> dict[str, Ints]:
    return {name: table[name].to_numpy() for name in table.schema.names[1:]}


def sorted_tables(
    records: Records, ids: OutIds, columns: Sequence[str], most_bytes: int | None = None
) -> Iterator[Table]:
    """These records in key order, with their first cells as `columns`, a table at a time."""
    sort_ids(records, ids)
    for keys, cells in records.copy_out(ids, len(columns), most_bytes or TABLE_BYTES):
        yield table_of(keys, **dict(zip(columns, cells, strict=True)))


def is_sorted(table: Table) -> bool:
    """Whether it is as `sort_table` would leave it."""
    ascending = pc.all(pc.less(table["key"][:-1], table["key"][1:]), min_count=0).as_py()
    return ascending and all(column.min() >= 0 for column in numbers(table).values())


def sort_table(table: Table) -> Table:
    """One row for each distinct key, in order."""
    columns = numbers(table)
    keys = Interner(len(columns), table.nbytes + 4 * len(table))
    ids = keys.add(Spans.of(table["key"]))
    for column, values in enumerate(columns.values()):
        _require_fit(_add_to_cells(values, ids, column, keys.data))
    return next(sorted_tables(keys, keys.ids(), list(columns), 2 * keys.end), table)


def add_tables(tables: Sequence[Table]) -> Table:
    """Adds tables that each have distinct keys, in order."""
    if len(tables) == 1:
        return tables[0]
    left, right = add_tables(tables[: len(tables) // 2]), add_tables(tables[len(tables) // 2 :])
    text = np.empty(left["key"].nbytes + right["key"].nbytes, np.uint8)
    offsets = np.empty(len(left) + len(right) + 1, np.int64)
    places = np.empty(len(left) + 1, np.uint32), np.empty(len(right) + 1, np.uint32)
    rows = _merge(*buffers(left["key"]), *buffers(right["key"]), text, offsets, *places)
    sums = {name: np.zeros(rows, np.int64) for name in left.schema.names[1:]}
    for table, rows_in_sum in zip((left, right), places, strict=True):
        for name, values in numbers(table).items():
            _require_fit(_add_to_rows(values, rows_in_sum, sums[name]))
    return table_of(strings_from(text[: offsets[rows]], offsets[: rows + 1]), **sums)


def most_frequent(table: Table, limit: int) -> Table:
    """The `limit` rows with the highest counts, still in key order. Earlier keys win ties."""
    if len(table) <= limit:
        return table
    counts = table["count"].to_numpy()
    lowest = np.partition(counts, -limit)[-limit]
    keep = counts > lowest
    keep[np.flatnonzero(counts == lowest)[: limit - keep.sum()]] = True
    return table.filter(keep)


def ranked(table: Table) -> Table:
    """Prefixes each key so that key order is by falling count, and sorts the rows."""
    shifts = np.arange(_RANK_BYTES - 1, -1, -1) * 7
    digits = (~table["count"].to_numpy()[:, None] >> shifts & 127).astype(np.uint8)
    ranks = strings_from(digits.ravel(), np.arange(len(table) + 1) * _RANK_BYTES)
    return sort_table(table.set_column(0, "key", join_columns([ranks, table["key"]], len(table))))


def unranked(table: Table) -> Table:
    data, starts, ends = Spans.of(table["key"])
    return table.set_column(0, "key", Spans(data, starts + _RANK_BYTES, ends).strings())


def key_at(keys: Strings, row: int) -> bytes:
    return keys[row].as_buffer().to_pybytes()


def stretches(keys: Strings, boundaries: Sequence[bytes]) -> Iterator[tuple[int, int, int]]:
    """Cuts sorted keys at sorted boundaries: (range number, first row, row past the last)."""
    data, offsets = (buffer.data for buffer in buffers(keys))

    def key(row: int) -> bytes:
        return bytes(data[offsets[row] : offsets[row + 1]])

    first, last = bisect_right(boundaries, key(0)), bisect_right(boundaries, key(len(keys) - 1))
    cuts = [bisect_left(range(len(keys)), edge, key=key) for edge in boundaries[first:last]]
    for number, (start, stop) in enumerate(pairwise([0, *cuts, len(keys)]), first):
        if start < stop:
            yield number, start, stop


def _require_fit(signs: int) -> None:
    if signs < 0:
        raise BeamcountError("a count is negative, or does not fit in 64 bits")


@kernel
def _add_to_cells(values: Ints, ids: Ids, column: int, records: OutBytes) -> int:
    signs = 0
    for row in range(len(values)):
        total = wrapping_sum(cell_of(records, ids[row], column), values[row])
        write8(records, ids[row] - CELL * column, total)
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
