"""Tables of counts: a `key` column, then columns of 64-bit numbers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...base.limits import MIB
from ..compiler.jit import Ints, OutIds
from ..text.spans import Strings, buffers
from .arena import Arena
from .sorting import sort_ids

Table: TypeAlias = pa.RecordBatch

TABLE_BYTES = 8 * MIB  # Any runner carries this as one element, and its memory is soon reused.


def table_of(keys: Strings, **columns: NDArray[np.integer]) -> Table:
    return pa.record_batch({"key": keys, **columns})


def numbers(table: Table) -> dict[str, Ints]:
    return {name: table[name].to_numpy() for name in table.schema.names[1:]}


def sorted_tables(
    records: Arena, ids: OutIds, columns: Sequence[str], most_bytes: int | None = None
) -> Iterator[Table]:
    """These records in key order, with their first cells as `columns`, a table at a time."""
    sort_ids(records, ids)
    for keys, cells in records.copy_out(ids, len(columns), most_bytes or TABLE_BYTES):
        yield table_of(keys, **dict(zip(columns, cells, strict=True)))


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
