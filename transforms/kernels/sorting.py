"""Puts strings in UTF-8 byte order."""

import numpy as np

from beamcount.transforms.kernels.jit import Bytes, Ids, Ints, OutIds, OutInts, helper, kernel
from beamcount.transforms.kernels.machine import (
    bit_length,
    first_bytes,
    load8,
    prefetch,
    shift_right,
    swap_bytes,
)
from beamcount.transforms.kernels.spans import LOOK_AHEAD, Strings, buffers, compare

_PREFIX_BYTES = 7
_GOES_ON = 8
_MAX_DIGIT_BITS = 12
_CACHED = 512  # The text of this many rows is fetched at once, ahead of their many small sorts.
_FEW = 24  # Up to here an insertion sort beats a radix pass.


def sort_rows(strings: Strings, rows: Ids) -> OutIds:
    """`rows`, in the order of the strings that they name."""
    order = rows.astype(np.int32)
    prefixes, spare_prefixes = np.empty((2, len(order)), np.int64)
    # Room for the worst case. Pages that are never touched cost nothing.
    stack = np.empty(2 * len(order) + 4, np.int32)
    buckets = np.empty(2**_MAX_DIGIT_BITS, np.int32)
    _sort(*buffers(strings), order, prefixes, np.empty_like(order), spare_prefixes, stack, buckets)
    return order


def merge_rows(strings: Strings, edges: Ints) -> OutIds:
    """The order of strings that are already sorted between each edge and the next."""
    order = np.arange(len(strings), dtype=np.int32)
    merged = np.empty_like(order)
    while len(edges) > 2:
        if len(edges) % 2 == 0:
            edges = np.append(edges, edges[-1])
        _merge_pairs(*buffers(strings), edges, order, merged)
        order, merged, edges = merged, order, edges[::2].copy()
    return order


def group_equal(strings: Strings, order: Ids) -> tuple[Ids, Ids]:
    """Numbers the distinct strings of a sorted order: each row's group, and a row of each."""
    groups, examples = np.empty((2, len(order)), np.int32)
    return groups, examples[: _group(*buffers(strings), order, groups, examples)]


@helper
def _prefix(data: Bytes, start: int, end: int) -> int:
    """An integer that sorts as seven bytes do. It ends in their number, or in `_GOES_ON`."""
    length = min(end - start, _GOES_ON)
    return shift_right(swap_bytes(first_bytes(load8(data, start), length)), 8) << 4 | length


@helper
def _compare(data: Bytes, offsets: Ints, left: int, right: int) -> int:
    left_start, left_end = offsets[np.uint64(left)], offsets[np.uint64(left + 1)]
    right_start, right_end = offsets[np.uint64(right)], offsets[np.uint64(right + 1)]
    return compare(data, left_start, left_end, data, right_start, right_end)


@helper
def _push(stack: OutIds, top: int, low: int, high: int, depth: int, parent: int) -> int:
    stack[top], stack[top + 1], stack[top + 2], stack[top + 3] = low, high, depth, parent
    return top + 4


@kernel
def _sort(
    data: Bytes,
    offsets: Ints,
    order: OutIds,
    prefixes: OutInts,
    spare_order: OutIds,
    spare_prefixes: OutInts,
    stack: OutIds,
    buckets: OutIds,
) -> None:
    """A radix sort from the left, on prefixes kept beside the rows so that it seldom reads text.

    The stack has stretches of rows that agree up to a depth. `parent` is the size of the stretch
    that one was split from, or 0 if its prefixes are used up and the next ones must be read.
    """
    top = _push(stack, 0, 0, len(order), 0, 0) if len(order) > 1 else 0
    while top:
        top -= 4
        low, high, depth, parent = stack[top], stack[top + 1], stack[top + 2], stack[top + 3]
        rows, keys, count = order[low:high], prefixes[low:high], high - low
        if count <= _CACHED < parent:
            for at in range(count):
                prefetch(offsets, rows[at])
            for at in range(count):
                prefetch(data, offsets[np.uint32(rows[at])] + depth + _PREFIX_BYTES)
        if not parent:
            for at in range(count):
                prefetch(offsets, rows[min(at + 2 * LOOK_AHEAD, count - 1)])
                prefetch(data, offsets[rows[min(at + LOOK_AHEAD, count - 1)]] + depth)
                row = np.uint32(rows[at])
                keys[at] = _prefix(data, offsets[row] + depth, offsets[row + np.uint32(1)])

        varying = 0
        for at in range(count):
            varying |= keys[at] ^ keys[0]

        if count > _FEW and varying:
            bits = min(bit_length(count) + 1, _MAX_DIGIT_BITS)
            shift, mask = max(bit_length(varying) - bits, 0), (1 << bits) - 1
            for digit in range(mask + 1):
                buckets[digit] = 0
            for at in range(count):
                spare_order[at], spare_prefixes[at] = rows[at], keys[at]
                buckets[np.uint64(keys[at] >> shift & mask)] += 1
            start = 0
            for digit in range(mask + 1):
                size, buckets[digit] = buckets[digit], start
                if size > 1:
                    top = _push(stack, top, low + start, low + start + size, depth, count)
                start += size
            for at in range(count):
                bucket = np.uint64(spare_prefixes[at] >> shift & mask)
                place = np.uint32(buckets[bucket])
                rows[place], keys[place] = spare_order[at], spare_prefixes[at]
                buckets[bucket] += 1
            continue

        for at in range(1, count if varying else 0):
            moving, key = rows[at], keys[at]
            while at and keys[np.uint64(at - 1)] > key:
                here, before = np.uint64(at), np.uint64(at - 1)
                rows[here], keys[here] = rows[before], keys[before]
                at -= 1
            rows[at], keys[at] = moving, key
        start = 0
        for at in range(1, count + 1):
            if at == count or keys[at] != keys[start]:
                if at - start > 1 and keys[start] & 15 == _GOES_ON:
                    top = _push(stack, top, low + start, low + at, depth + _PREFIX_BYTES, 0)
                start = at


@kernel
def _merge_pairs(data: Bytes, offsets: Ints, edges: Ints, order: Ids, merged: OutIds) -> None:
    for pair in range(0, len(edges) - 1, 2):
        left, middle, end = edges[pair], edges[pair + 1], edges[pair + 2]
        at, right = left, middle
        while left < middle and right < end:
            first, second = order[np.uint64(left)], order[np.uint64(right)]
            in_order = _compare(data, offsets, first, second) <= 0
            merged[np.uint64(at)] = first if in_order else second
            at, left, right = at + 1, left + in_order, right + (not in_order)
        rest = order[left:middle] if left < middle else order[right:end]
        for index in range(len(rest)):
            merged[at + index] = rest[index]


@kernel
def _group(data: Bytes, offsets: Ints, order: Ids, groups: OutIds, examples: OutIds) -> int:
    count = 0
    for at in range(len(order)):
        count += at == 0 or _compare(data, offsets, order[at - 1], order[at]) != 0
        groups[order[at]] = count - 1
        examples[count - 1] = order[at]
    return count
