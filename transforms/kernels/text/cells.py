"""Delimited cells as spreadsheets save them: what keywords and CSV columns have in common."""

from ..compiler.jit import Bytes, helper
from ..compiler.machine import byte_set, match64, trailing_zeros
from .spans import CR, LF

QUOTE, SPACE = ord('"'), ord(" ")
QUOTES, SPACES = byte_set(b'"'), byte_set(b" ")
_LINE_ENDS, _QUOTES_AND_LINE_ENDS = byte_set(b"\r\n"), byte_set(b'"\r\n')

# What `closing_quote` gives in place of a position.
NOT_QUOTED, UNFINISHED = -1, -2


@helper
def find(data: Bytes, at: int, end: int, wanted: int) -> int:
    """The first place from `at` that has a byte of the set, or `end`."""
    while at < end:
        found = match64(data, at, wanted)
        if found:
            return min(at + trailing_zeros(found), end)
        at += 64
    return end


@helper
def ends_cell(data: Bytes, at: int, delimiter: Bytes) -> bool:
    """Whether a line end or the delimiter is at `at`."""
    same = at + len(delimiter) <= len(data)
    for index in range(len(delimiter) if same else 0):
        same &= data[at + index] == delimiter[index]
    return same or data[at] == LF or data[at] == CR


@helper
def skip_spaces(data: Bytes, at: int, delimiter: Bytes) -> int:
    while delimiter[0] != SPACE:
        spaces = trailing_zeros(~match64(data, at, SPACES))
        at += spaces
        if spaces < 64:
            break
    return at


@helper
def cell_end(data: Bytes, at: int, delimiter: Bytes) -> int:
    """The next delimiter or line end, or the end of the data."""
    stops = _LINE_ENDS & ~0xFF0000 | delimiter[0] << 16
    while True:
        at = find(data, at, len(data), stops)
        if at == len(data) or len(delimiter) == 1 or ends_cell(data, at, delimiter):
            return at
        at += 1


@helper
def closing_quote(data: Bytes, opening: int, delimiter: Bytes, wrap_limit: int) -> int:
    """The quote that closes a well-formed cell, if it is on the same line or within the limit."""
    at, end, wanted = opening + 1, len(data), _QUOTES_AND_LINE_ENDS
    while True:
        at = find(data, at, end, wanted)
        if at == end and end < len(data):
            return NOT_QUOTED
        if at == end or (data[at] == QUOTE and at + 1 == len(data)):
            return UNFINISHED
        if data[at] != QUOTE:
            end = min(max(opening + wrap_limit, at), len(data))
            at, wanted = min(at + 1, end), QUOTES
        elif data[at + 1] == QUOTE:
            at = min(at + 2, end)
        else:
            after = skip_spaces(data, at + 1, delimiter)
            if after + len(delimiter) > len(data) and data[len(data) - 1] != LF:
                return UNFINISHED
            return at if ends_cell(data, after, delimiter) else NOT_QUOTED
