"""Puts records in the UTF-8 byte order of their strings."""

import numpy as np

from ..compiler.jit import Bytes, OutIds, OutInts, helper, kernel
from ..compiler.machine import (
    bit_length,
    first_bytes,
    load8,
    prefetch,
    shift_right,
    signed,
    swap_bytes,
)
from ..text.spans import LOOK_AHEAD
from .arena import CELL, TEXT, Arena, length_of
from .interner import Interner

_SORT_BYTES_PER_KEY = 24  # An id and a prefix, and a spare of each.

_PREFIX_BYTES = 7
_GOES_ON = 8
_MAX_DIGIT_BITS = 12
_CACHED = 512  # The text of this many rows is fetched at once, ahead of their many small sorts.
_FEW = 48  # Up to here an insertion sort beats a radix pass.


def peak_bytes(keys: Interner) -> int:
    """Sorting takes the room that the index leaves."""
    return keys.end + max(keys.index_bytes, _SORT_BYTES_PER_KEY * len(keys))


def sort_ids(records: Arena, ids: OutIds) -> None:
    prefixes, spare_prefixes = np.empty((2, len(ids)), np.int64)
    # Room for the worst case. Pages that are never touched cost nothing.
    stack = np.empty(2 * len(ids) + 4, np.uint32)
    buckets = np.empty(2**_MAX_DIGIT_BITS, np.uint32)
    _sort(records.data, ids, prefixes, np.empty_like(ids), spare_prefixes, stack, buckets)


@helper
def _prefix(records: Bytes, record: int, depth: int) -> int:
    """An integer that sorts as seven bytes do. It ends in their number, or in `_GOES_ON`."""
    length = min(length_of(records, record) - depth, _GOES_ON)
    word = first_bytes(load8(records, record + TEXT + depth), length)
    return shift_right(swap_bytes(word), 8) << 4 | length


@helper
def _prefetch_prefix(records: Bytes, record: int, depth: int) -> None:
    prefetch(records, record + CELL)
    prefetch(records, record + TEXT + depth + _PREFIX_BYTES)


@helper
def _push(stack: OutIds, top: int, low: int, high: int, depth: int, parent: int) -> int:
    stack[top], stack[top + 1], stack[top + 2], stack[top + 3] = low, high, depth, parent
    return top + 4


@kernel
def _sort(
    records: Bytes,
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
        low, high = signed(stack[top]), signed(stack[top + 1])
        depth, parent = signed(stack[top + 2]), signed(stack[top + 3])
        rows, keys, count = order[low:high], prefixes[low:high], high - low
        if count <= _CACHED < parent:
            for at in range(count):
                _prefetch_prefix(records, rows[at], depth + _PREFIX_BYTES)
        if not parent:
            for at in range(count):
                _prefetch_prefix(records, rows[min(at + LOOK_AHEAD, count - 1)], depth)
                keys[at] = _prefix(records, rows[at], depth)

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
                size, buckets[digit] = signed(buckets[digit]), start
                if size > 1:
                    top = _push(stack, top, low + start, low + start + size, depth, count)
                start += size
            for at in range(count):
                bucket = np.uint64(spare_prefixes[at] >> shift & mask)
                place = buckets[bucket]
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
