"""Strings and their numbers side by side, so that one trip to memory brings both.

A record is its 64-bit cells, last to first, then a 32-bit length and the string's bytes. Its id is
the place of the first cell. Nothing is aligned.
"""

from collections.abc import Iterator

import numpy as np

from ...base.errors import BeamcountError
from ...base.limits import MIB
from ..compiler.jit import Bytes, Ids, OutBytes, OutIds, OutInts, helper, kernel
from ..compiler.machine import append_bytes, prefetch, read4, read8, write8
from ..text.spans import LOOK_AHEAD, Spans, Strings, strings_from

CELL = 8
TEXT = CELL + 4  # From an id to the string.
MISSING = 0  # The id of a record that no string matches. It has one cell.

_MAX_BYTES = 2**32 - 1


class Arena:
    """`expected_bytes` spares a large table its copying. Only the pages in use cost memory."""

    def __init__(self, cells: int, expected_bytes: int) -> None:
        self.width, self._expected_bytes = cells, expected_bytes
        self.data = np.empty(4096, np.uint8)
        self.data[:TEXT] = 0xFF
        self.end = TEXT

    def ids(self, since: int = TEXT) -> OutIds:
        """In order. With `since`, only those added since `end` had that value."""
        ids = np.empty((self.end - since) // TEXT, np.uint32)
        return ids[: _walk(self.data, since, self.end, self.width, False, ids)[0]]

    def counted(self) -> tuple[OutIds, int]:
        """The ids of the records whose first cell is not 0, and the sum of those cells."""
        ids = np.empty(self.end // TEXT, np.uint32)
        found, total = _walk(self.data, TEXT, self.end, self.width, True, ids)
        return ids[:found], total

    def spans(self, ids: Ids) -> Spans:
        starts, ends = np.empty((2, len(ids)), np.int64)
        _locate(self.data, ids, starts, ends)
        return Spans(self.data, starts, ends)

    def cells(self, column: int = 0) -> "Cells":
        return Cells(self.data, column)

    def copy_out(self, ids: Ids, width: int, most_bytes: int) -> Iterator[tuple[Strings, OutInts]]:
        """These records' strings and their first `width` cells, about `most_bytes` at a time."""
        while len(ids):
            rows = min(most_bytes // (CELL * (width + 1)) + 1, len(ids))
            room = min(most_bytes, self.end) + self.spans(ids[:1]).lengths[0]
            text, offsets = np.empty(room, np.uint8), np.empty(rows + 1, np.int64)
            cells = np.empty((width, rows), np.int64)
            rows = _copy_out(self.data, ids[:rows], most_bytes, text, offsets, cells.ravel())
            yield strings_from(text[: offsets[rows]], offsets[: rows + 1]), cells[:, :rows]
            ids = ids[rows:]

    def make_room(self, coming: Spans) -> None:
        needed = self.end + int(coming.lengths.sum()) + coming.size * (CELL * self.width + 4)
        if needed > _MAX_BYTES:
            raise BeamcountError("a list, or the rows of `top`, may take 4 GiB at most")
        if needed > len(self.data):
            size = max(needed, 4 * len(self.data), self._expected_bytes * (needed > MIB))
            data = np.empty(min(size, _MAX_BYTES), np.uint8)
            data[: self.end] = self.data[: self.end]
            self.data = data


class Cells:
    """One cell of each record, indexed by ids. Good until the next record is added."""

    def __init__(self, data: OutBytes, column: int) -> None:
        self._data, self._column = data, column

    def __getitem__(self, ids: Ids) -> OutInts:
        values = np.empty(len(ids), np.int64)
        _copy_cells(self._data, ids, self._column, values, False)
        return values

    def __setitem__(self, ids: Ids, values: OutInts | int) -> None:
        _copy_cells(self._data, ids, self._column, np.full(len(ids), values, np.int64), True)


@helper
def cell_of(records: Bytes, record: int, column: int) -> int:
    return read8(records, record - CELL * column)


@helper
def set_cell(records: OutBytes, record: int, column: int, value: int) -> None:
    write8(records, record - CELL * column, value)


@helper
def length_of(records: Bytes, record: int) -> int:
    return read4(records, record + CELL)


@helper
def prefetch_record(records: Bytes, record: int) -> None:
    prefetch(records, record)
    prefetch(records, record + TEXT + 31)


@helper
def prefetch_ahead(records: Bytes, ids: Ids, at: int) -> None:
    """Starts to fetch the record that a loop over `ids` will soon come to."""
    prefetch_record(records, ids[min(at + LOOK_AHEAD, len(ids) - 1)])


@kernel
def _walk(
    records: Bytes, at: int, end: int, width: int, skip_zeros: bool, ids: OutIds
) -> tuple[int, int]:
    found = total = 0
    while at < end:
        prefetch(records, at + 2048)
        ids[np.uint64(found)] = record = at + CELL * (width - 1)
        found += not (skip_zeros & (cell_of(records, record, 0) == 0))
        total += cell_of(records, record, 0)
        at = record + TEXT + length_of(records, record)
    return found, total


@kernel
def _copy_cells(records: OutBytes, ids: Ids, column: int, values: OutInts, inward: bool) -> None:
    for at in range(len(ids)):
        prefetch_ahead(records, ids, at)
        if inward:
            set_cell(records, ids[at], column, values[at])
        else:
            values[at] = cell_of(records, ids[at], column)


@kernel
def _locate(records: Bytes, ids: Ids, starts: OutInts, ends: OutInts) -> None:
    for at in range(len(ids)):
        starts[at] = ids[at] + TEXT
        ends[at] = starts[at] + length_of(records, ids[at])


@kernel
def _copy_out(
    records: Bytes, ids: Ids, most_bytes: int, text: OutBytes, offsets: OutInts, cells: OutInts
) -> int:
    """Gives the number of rows that fit, which is at least one."""
    size = offsets[0] = 0
    width = len(cells) // len(ids)
    for row in range(len(ids)):
        prefetch_ahead(records, ids, row)
        length = length_of(records, ids[row])
        if row and size + length + row * CELL * (width + 1) > most_bytes:
            return row
        append_bytes(text, size, records, ids[row] + TEXT, length)
        size = offsets[row + 1] = size + length
        for column in range(width):
            cells[np.uint64(column * len(ids) + row)] = cell_of(records, ids[row], column)
    return len(ids)
