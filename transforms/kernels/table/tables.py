"""Tables of counts: a `key` column, then columns of 64-bit numbers."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...base.limits import MIB
from ..compiler.jit import Bytes, Ints, OutIds, OutInts, kernel
from ..text.spans import Spans, Strings, buffers, compare
from .arena import Arena
from .sorting import sort_ids

Table: TypeAlias = pa.RecordBatch

TABLE_BYTES = 8 * MIB  # Any runner carries this as one element, and its memory is soon reused.


def table_of(keys: Strings, **columns: NDArray[np.integer]) -> Table:
    return pa.record_batch({"key": keys, **columns})


def with_keys(table: Table, keys: Spans) -> Table:
    return table.set_column(0, "key", keys.strings())


def numbers(table: Table) -> dict[str, Ints]:
    return {name: table[name].to_numpy() for name in table.schema.names[1:]}


def sorted_tables(
    records: Arena, ids: OutIds, columns: Sequence[str], most_bytes: int | None = None
) -> Iterator[Table]:
    """These records in key order, with their first cells as `columns`, a table at a time."""
    sort_ids(records, ids)
    for keys, cells in records.copy_out(ids, len(columns), most_bytes or TABLE_BYTES):
        yield table_of(keys, **dict(zip(columns, cells, strict=True)))


def changes(spans: Spans) -> Ints:
    """The first row of each run of equal strings."""
    if not np.any(spans.ends != spans.starts):
        return np.arange(min(spans.size, 1))
    rows = np.empty(spans.size + 1, np.int64)
    return rows[: _changes(*spans, rows)]


def cut_at(keys: Strings, boundaries: Strings) -> Iterator[tuple[int, int, int]]:
    """Cuts sorted keys at sorted boundaries: (range number, first row, row past the last)."""
    key, boundary = _getter(keys), _getter(boundaries)
    start = 0
    while start < len(keys):
        number, stop = bisect_right(range(len(boundaries)), key(start), key=boundary), len(keys)
        if number < len(boundaries):
            stop = bisect_left(range(len(keys)), boundary(number), start, key=key)
        yield number, start, stop
        start = stop


def rows_starting(keys: Strings, start: bytes) -> slice:
    """Of sorted keys."""
    key, rows = _getter(keys), range(len(keys))
    first, stop = (
        find(rows, start, key=lambda row: key(row)[: len(start)])
        for find in (bisect_left, bisect_right)
    )
    return slice(first, stop)


def _getter(keys: Strings) -> Callable[[int], bytes]:
    data, offsets = (buffer.data for buffer in buffers(keys))
    return lambda row: bytes(data[offsets[row] : offsets[row + 1]])


@kernel
def _changes(data: Bytes, starts: Ints, ends: Ints, rows: OutInts) -> int:
    rows[0], found = 0, 1
    for row in range(1, len(starts)):
        rows[np.uint64(found)] = row
        found += compare(data, starts[row - 1], ends[row - 1], data, starts[row], ends[row]) != 0
    return found


def write_table(table: Table, sink: object, compression: str | None = None) -> None:
    """Unlike pickle, this writes only the rows of a slice."""
    options = pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_batch(table)


def read_table(data: object) -> Table:
    options = pa.ipc.IpcReadOptions(use_threads=False)
    return pa.ipc.open_stream(pa.py_buffer(data), options=options).read_next_batch()


def packed(table: Table, compression: str = "lz4") -> bytes:
    sink = pa.BufferOutputStream()
    write_table(table, sink, compression)
    return sink.getvalue().to_pybytes()
