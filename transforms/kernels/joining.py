"""Joins columns into rows of text. Arrow's cast and join are slow beside the rest of a job."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from beamcount.transforms.kernels.jit import Bytes, Ints, OutBytes, kernel
from beamcount.transforms.kernels.machine import copy_bytes
from beamcount.transforms.kernels.spans import Strings, buffers, offsets_from, strings_from, view

_ZERO = ord("0")


def join_columns(columns: Sequence[pa.Array | str], rows: int) -> Strings:
    """Writes each row's values one after another. A plain `str` goes in every row."""
    parts = [
        column
        if isinstance(column, str) or column.type == pa.int64()
        else column.cast(pa.large_string())
        for column in columns
    ]
    widths: list[Any] = [_widths(part) for part in parts]
    offsets = offsets_from(sum(widths, np.zeros(rows, np.int64)))
    text, cursors = np.empty(offsets[-1], np.uint8), offsets[:-1].copy()
    for part, width in zip(parts, widths, strict=True):
        if isinstance(part, str):
            for place, byte in enumerate(view(part.encode())):
                text[place:][cursors] = byte
        elif part.type == pa.int64():
            _place_digits(part.to_numpy(), cursors, np.asarray(width), text)
        else:
            _place_strings(*buffers(part), cursors, text)
        cursors += width
    return strings_from(text, offsets)


def _widths(part: pa.Array | str) -> Ints | int:
    if isinstance(part, str):
        return len(part.encode())
    if part.type != pa.int64():
        return np.diff(buffers(part)[1])
    numbers, widths, power = part.to_numpy(), np.ones(len(part), np.int64), 10
    rows = np.flatnonzero(numbers >= power)
    while len(rows):
        widths[rows] += 1
        rows = rows[numbers[rows] >= (power := power * 10)]
    return widths


@kernel
def _place_strings(data: Bytes, offsets: Ints, cursors: Ints, text: OutBytes) -> None:
    for row in range(len(cursors)):
        copy_bytes(text, cursors[row], data, offsets[row], offsets[row + 1] - offsets[row])


@kernel
def _place_digits(numbers: Ints, cursors: Ints, widths: Ints, text: OutBytes) -> None:
    for row in range(len(numbers)):
        number = numbers[row]
        for at in range(cursors[row] + widths[row] - 1, cursors[row] - 1, -1):
            text[np.uint64(at)] = _ZERO + number % 10
            number //= 10
