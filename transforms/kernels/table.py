"""Tables of counts: a `key` column, then columns of 64-bit numbers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from beamcount.transforms.errors import BeamcountError
from beamcount.transforms.kernels.jit import Ids, Ints, OutInts, kernel
from beamcount.transforms.kernels.joining import join_columns
from beamcount.transforms.kernels.sorting import group_equal, merge_rows, sort_rows
from beamcount.transforms.kernels.spans import Spans, Strings, buffers, offsets_from, strings_from
from beamcount.transforms.limits import MIB

Table: TypeAlias = pa.RecordBatch

TABLE_BYTES = 8 * MIB  # Any runner carries this as one element, and its memory is soon reused.
_RANK_BYTES = 9  # Seven bits in each, which keeps a ranked key valid UTF-8.


def table_of(keys: Strings, **columns: NDArray[np.integer]) -> Table:
    return pa.record_batch({"key": keys, **columns})


def numbers(table: Table) -> dict[str, Ints]:
    return {name: table[name].to_numpy() for name in table.schema.names[1:]}


def sorted_slices(keys: Strings, columns: dict[str, Ints], rows: Ids) -> Iterator[Table]:
    """The given rows in key order, as tables of about `TABLE_BYTES`."""
    order, spans = sort_rows(keys, rows), Spans.of(keys)
    step = max(1, TABLE_BYTES * len(keys) // max(keys.nbytes, 1))
    for start in range(0, len(order), step):
        picked = order[start : start + step]
        taken = {name: column[picked] for name, column in columns.items()}
        yield table_of(spans.strings(picked), **taken)


def sort_table(table: Table) -> Table:
    """One row for each distinct key, in order."""
    return _sum_equal(table, sort_rows(table["key"], np.arange(len(table), dtype=np.int32)))


def add_tables(tables: Sequence[Table]) -> Table:
    """Adds tables that are each in key order."""
    whole = pa.concat_batches(tables)
    edges = offsets_from(np.array([len(table) for table in tables]))
    return _sum_equal(whole, merge_rows(whole["key"], edges))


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


def _sum_equal(table: Table, order: Ids) -> Table:
    groups, examples = group_equal(table["key"], order)
    sums = {}
    for name, column in numbers(table).items():
        sums[name] = np.zeros(len(examples), np.int64)
        if not _add_by_group(column, groups, sums[name]):
            raise BeamcountError("a count is negative, or does not fit in 64 bits")
    return table_of(Spans.of(table["key"]).strings(examples), **sums)


@kernel
def _add_by_group(values: Ints, groups: Ids, sums: OutInts) -> bool:
    signs = 0
    for row in range(len(values)):
        # Unsigned, since a compiler may assume that signed sums never wrap.
        total = np.int64(np.uint64(sums[groups[row]]) + np.uint64(values[row]))
        sums[groups[row]] = total
        signs |= total | values[row]
    return signs >= 0
