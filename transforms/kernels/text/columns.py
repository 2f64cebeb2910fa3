"""One column of CSV or TSV text."""

from typing import NamedTuple

import numpy as np

from ...base.limits import MAX_WRAPPED_CELL_BYTES
from ..compiler.jit import Bytes, OutBytes, OutInts, kernel
from ..compiler.machine import append_bytes
from .cells import NOT_QUOTED, QUOTE, QUOTES, UNFINISHED, cell_end, closing_quote, find, skip_spaces
from .spans import LF, Strings, count_bytes, strings_from, view

_FAULTS = (
    None,
    "a quoted cell is never closed",
    "text follows the quote that closes a cell",
    "the row does not have as many cells as the header",
)
_NO_FAULT, _NEVER_CLOSED, _STRAY_TEXT, _RAGGED = range(len(_FAULTS))


class Layout(NamedTuple):
    delimiter: bytes
    column: int
    width: int


def read_column(block: bytes, layout: Layout, *, last: bool) -> tuple[Strings, int, str | None]:
    """The column's cell in each whole row, where those rows end, and any fault of the next one."""
    text, offsets = (
        np.empty(len(block), np.uint8),
        np.zeros(count_bytes(block, b"\n") + 1, np.int64),
    )
    delimiter, column, width = layout
    # Much TSV is written with no quoting, so there a stray quote is only text.
    strict = delimiter != b"\t"
    rows, done, fault = _read(
        view(block), view(delimiter), column, width, strict, last, text, offsets
    )
    return strings_from(text, offsets[: rows + 1]), done, _FAULTS[fault]


@kernel
def _read(
    data: Bytes,
    delimiter: Bytes,
    column: int,
    width: int,
    strict: bool,
    last: bool,
    text: OutBytes,
    offsets: OutInts,
) -> tuple[int, int, int]:
    wrap_limit = len(data) if strict else MAX_WRAPPED_CELL_BYTES
    rows = done = at = size = cells = filled = 0
    while True:
        start = skip_spaces(data, at, delimiter)
        closing = NOT_QUOTED
        if start < len(data) and data[start] == QUOTE:
            closing = closing_quote(data, start, delimiter, wrap_limit)
            if closing == UNFINISHED and not last:
                return rows, done, _NO_FAULT
            if closing < 0 and strict and start == at:
                return rows, done, _NEVER_CLOSED if closing == UNFINISHED else _STRAY_TEXT
        end = cell_end(data, max(start, closing), delimiter)
        if end == len(data):
            return rows, done, _NO_FAULT

        if cells == column and closing < 0:
            append_bytes(text, size, data, at, end - at)
            size += end - at
        elif cells == column:
            done_to = start + 1
            while done_to < closing:  # Up to and with the first quote of each pair.
                stop = min(find(data, done_to, closing, QUOTES) + 1, closing)
                append_bytes(text, size, data, done_to, stop - done_to)
                size, done_to = size + stop - done_to, stop + 1
        cells += 1
        filled = cells if end > start and closing != start + 1 else filled
        at = end + 1

        if data[end] == LF:
            if filled and (cells < width or filled > width):
                return rows, done, _RAGGED
            if filled:
                rows += 1
                offsets[rows] = size
            done, size, cells, filled = at, offsets[rows], 0, 0
