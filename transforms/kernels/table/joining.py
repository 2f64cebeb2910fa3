"""Joins strings side by side, row by row."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..compiler.jit import Bytes, Ints, OutBytes, OutInts, helper, kernel
from ..compiler.machine import append_bytes
from ..text.spans import Spans, Strings, buffers, strings_from, view

_ZERO = ord("0")


def repeated(text: bytes, rows: int) -> Spans:
    return Spans(view(text), np.zeros(rows, np.int64), np.full(rows, len(text)))


def concatenate(left: Spans, *others: Spans) -> Spans:
    for right in others:
        if not np.any(left.ends != left.starts):
            left = right
            continue
        text = np.empty(left.lengths.sum() + right.lengths.sum(), np.uint8)
        offsets = np.empty(left.size + 1, np.int64)
        _concatenate(*left, *right, text, offsets)
        left = Spans(text, offsets[:-1], offsets[1:])
    return left


def join_rows(opening: str, left: Strings, between: str, right: pa.Array, closing: str) -> Strings:
    """Writes these five one after another, for each row."""
    if right.type != pa.int64():
        parts = opening, left, between, right, closing, ""
        return pc.binary_join_element_wise(*(pc.cast(part, left.type) for part in parts))
    # For counts, Arrow's cast and join would be slow beside the rest of a job.
    (data, offsets), counts = buffers(left), right.to_numpy()
    most_added = len(f"{opening}{between}{counts.max(initial=0)}{closing}".encode())
    text = np.empty(offsets[-1] - offsets[0] + most_added * len(left), np.uint8)
    ends = np.empty(len(offsets), np.int64)
    fixed = view(opening.encode()), view(between.encode()), view(closing.encode())
    _join_counts(data, offsets, counts, *fixed, text, ends)
    return strings_from(text[: ends[-1]], ends)


@kernel
def _concatenate(
    left: Bytes,
    left_starts: Ints,
    left_ends: Ints,
    right: Bytes,
    right_starts: Ints,
    right_ends: Ints,
    text: OutBytes,
    offsets: OutInts,
) -> None:
    size = offsets[0] = 0
    for row in range(len(left_starts)):
        first, second = left_ends[row] - left_starts[row], right_ends[row] - right_starts[row]
        append_bytes(text, size, left, left_starts[row], first)
        append_bytes(text, size + first, right, right_starts[row], second)
        size = offsets[row + 1] = size + first + second


@helper
def _put(text: OutBytes, size: int, part: Bytes) -> int:
    """`append_bytes` would call memcpy for so short an array."""
    for at in range(len(part)):
        text[np.uint64(size + at)] = part[at]
    return size + len(part)


@helper
def _put_digits(text: OutBytes, size: int, number: int) -> int:
    end, rest = size + 1, number
    while rest >= 10:
        end, rest = end + 1, rest // 10
    for at in range(end - 1, size - 1, -1):
        text[np.uint64(at)] = _ZERO + number % 10
        number //= 10
    return end


@kernel
def _join_counts(
    data: Bytes,
    offsets: Ints,
    counts: Ints,
    opening: Bytes,
    between: Bytes,
    closing: Bytes,
    text: OutBytes,
    ends: OutInts,
) -> None:
    size = ends[0] = 0
    for row in range(len(counts)):
        size, length = _put(text, size, opening), offsets[row + 1] - offsets[row]
        append_bytes(text, size, data, offsets[row], length)
        size = _put_digits(text, _put(text, size + length, between), counts[row])
        size = ends[row + 1] = _put(text, size, closing)
