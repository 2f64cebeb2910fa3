"""Joins strings side by side, row by row."""

import numpy as np
import pyarrow as pa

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
    (data, offsets), counts = buffers(left), np.zeros(0, np.int64)
    if right.type == pa.int64():  # Arrow's cast and join would be slow beside the rest of a job.
        counts, right = right.to_numpy(), left[:0]
    more, more_offsets = buffers(right.cast(left.type))
    most_added = len(f"{opening}{between}{counts.max(initial=0)}{closing}".encode())
    size = offsets[-1] - offsets[0] + more_offsets[-1] - more_offsets[0] + most_added * len(left)
    text, ends = np.empty(size, np.uint8), np.empty(len(offsets), np.int64)
    fixed = view(opening.encode()), view(between.encode()), view(closing.encode())
    _join_rows(data, offsets, counts, more, more_offsets, *fixed, text, ends)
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
def _join_rows(
    data: Bytes,
    offsets: Ints,
    counts: Ints,
    more: Bytes,
    more_offsets: Ints,
    opening: Bytes,
    between: Bytes,
    closing: Bytes,
    text: OutBytes,
    ends: OutInts,
) -> None:
    """On the right are `counts`, or else `more` text."""
    size = ends[0] = 0
    for row in range(len(offsets) - 1):
        size, length = _put(text, size, opening), offsets[row + 1] - offsets[row]
        append_bytes(text, size, data, offsets[row], length)
        size = _put(text, size + length, between)
        if len(counts):
            size = _put_digits(text, size, counts[row])
        else:
            length = more_offsets[row + 1] - more_offsets[row]
            append_bytes(text, size, more, more_offsets[row], length)
            size += length
        size = ends[row + 1] = _put(text, size, closing)
