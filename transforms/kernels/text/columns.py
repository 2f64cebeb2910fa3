"""Some columns of CSV or TSV text."""

from typing import NamedTuple

import numpy as np

from ...base.limits import MAX_WRAPPED_CELL_BYTES
from ..compiler.jit import Bytes, Ints, OutBytes, OutInts, helper, kernel
from ..compiler.machine import append_bytes, byte_set
from .cells import NOT_QUOTED, QUOTE, QUOTES, UNFINISHED, cell_end, closing_quote, find, skip_spaces
from .spans import LF, LINE_FEED, Spans, Strings, count_bytes, view

_FAULTS = (
    None,
    "a quoted cell is never closed",
    "text follows the quote that closes a cell",
    "the row does not have as many cells as the header",
)
_NO_FAULT, _NEVER_CLOSED, _STRAY_TEXT, _RAGGED = range(len(_FAULTS))


_TAB = ord("\t")
_TABS_AND_LINE_FEEDS = byte_set(b"\t\n")


class Layout(NamedTuple):
    delimiter: bytes
    width: int
    columns: tuple[int, ...]  # Those that are wanted.
    padded: bool  # Whether the spaces after a delimiter are part of it.


class Rows(NamedTuple):
    columns: list[Strings]
    size: int
    skipped: int
    fault: str | None  # Of the row that comes next.


def read_rows(block: bytes, layout: Layout, *, last: bool, skip: bool) -> tuple[Rows, int]:
    """The whole rows of a block, and where they end. With `skip`, a fault does not stop it."""
    delimiter, width, columns, padded = layout
    most = count_bytes(block, b"\n") + 1
    slots = np.full(width, -1)
    slots[list(columns)] = np.arange(len(columns)) * most
    text = np.empty(len(block), np.uint8)
    starts, ends = np.empty((2, len(columns) * most), np.int64)
    size, done, skipped, fault = _read(
        view(block), view(delimiter), slots, padded, last, skip, text, starts, ends
    )
    cells = Spans(text, starts, ends)
    wanted = [cells.select(slice(at, at + size)).strings() for at in slots[list(columns)]]
    return Rows(wanted, size, skipped, _FAULTS[fault]), done


@helper
def _are_whole_rows(data: Bytes, at: int, end: int, width: int) -> bool:
    """Whether each of these lines of TSV is blank or has all its cells, if quotes are just text."""
    tabs, line = 0, at
    while at < end:
        at = find(data, at, end, _TABS_AND_LINE_FEEDS)
        if data[at] == _TAB:
            tabs += 1
        elif tabs == width - 1 or at == line:
            tabs, line = 0, at + 1
        else:
            return False
        at += 1
    return width > 1


@kernel
def _read(
    data: Bytes,
    delimiter: Bytes,
    slots: Ints,
    padded: bool,
    last: bool,
    skip: bool,
    text: OutBytes,
    starts: OutInts,
    ends: OutInts,
) -> tuple[int, int, int, int]:
    # Much TSV is written with no quoting, so there a stray quote is only text.
    strict, width = delimiter[0] != _TAB, len(slots)
    wrap_limit = len(data) if strict else MAX_WRAPPED_CELL_BYTES
    rows = done = at = size = cells = filled = skipped = fault = 0
    while True:
        start = skip_spaces(data, at, delimiter)
        closing = NOT_QUOTED
        if start < len(data) and data[start] == QUOTE:
            closing = closing_quote(data, start, delimiter, wrap_limit)
            if closing == UNFINISHED and not last:
                return rows, done, skipped, _NO_FAULT
            if closing < 0 and strict and start == at:
                fault = fault or (_NEVER_CLOSED if closing == UNFINISHED else _STRAY_TEXT)
            if not strict and find(data, start, closing, _TABS_AND_LINE_FEEDS) < closing:
                line_end = find(data, closing, len(data), LINE_FEED)
                if line_end == len(data):
                    return rows, done, skipped, _NO_FAULT
                if _are_whole_rows(data, done, line_end + 1, width):
                    closing = NOT_QUOTED
        end = cell_end(data, max(start, closing), delimiter)
        if end == len(data):
            return rows, done, skipped, _NO_FAULT

        if cells < width and slots[cells] >= 0:
            starts[slots[cells] + rows] = size
            if closing < 0:
                at = start if padded else at
                append_bytes(text, size, data, at, end - at)
                size += end - at
            done_to = start + 1
            while done_to < closing:  # Up to and with the first quote of each pair.
                stop = min(find(data, done_to, closing, QUOTES) + 1, closing)
                append_bytes(text, size, data, done_to, stop - done_to)
                size, done_to = size + stop - done_to, stop + 1
            ends[slots[cells] + rows] = size
        cells += 1
        filled = cells if end > start and closing != start + 1 else filled
        at = end + 1

        if data[end] == LF:
            if filled and (cells < width or filled > width):
                fault = fault or _RAGGED
            if fault and not skip:
                return rows, done, skipped, fault
            skipped += fault > 0
            rows += filled > 0 and not fault
            done, cells, filled, fault = at, 0, 0, _NO_FAULT
