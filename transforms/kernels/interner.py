"""Gives each distinct string a small integer: the hash table under every count.

A slot is two 64-bit words, a head and a tail. The tail's upper half is the id, and its lower half
is a tag that is never zero:

    a key of up to 11 bytes    head: bytes 0 to 7             tag: length + 1, bytes 8 to 10
    a longer key               head: hash, place in the text  tag: 15, length

Four slots make a bucket, which is one cache line and is searched in one step. So a short key is
found with one trip to memory and no guesswork. A long one is also compared in full.
"""

import numpy as np

from beamcount.transforms.errors import BeamcountError
from beamcount.transforms.kernels.jit import (
    Bytes,
    Ints,
    OutBytes,
    OutIds,
    OutInts,
    helper,
    kernel,
)
from beamcount.transforms.kernels.machine import (
    append_bytes,
    bit_length,
    first_bytes,
    folded_product,
    load8,
    match_pairs,
    prefetch,
    shift_right,
    trailing_zeros,
)
from beamcount.transforms.kernels.spans import Spans, Strings, compare, enlarged, strings_from
from beamcount.transforms.limits import MAX_TOKEN_BYTES, MIB, too_long

MAX_TEXT_BYTES = 2**32 - 1

_SHORT = 11
_LONG_TAG = 15 << 28
_LOW_HALF = 2**32 - 1
_MIX_A, _MIX_B = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D

# Keys are hashed and their slots requested a round at a time, so that cache misses overlap.
_ROUND = 512
_BUCKET = 8  # Words.


class Interner:
    """Distinct byte strings, numbered from 0."""

    def __init__(self) -> None:
        self._slots = _empty_slots(2 * 4 * _ROUND)
        self._text = np.zeros(4096, np.uint8)
        self._offsets = np.zeros(len(self._slots) // 2, np.int64)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    @property
    def table_bytes(self) -> int:
        """With the next table too, if it is about to be needed."""
        nearly_full = self._size > 0.9 * self._capacity
        return self._slots.nbytes * (1 + self._growth * nearly_full)

    @property
    def text_bytes(self) -> int:
        return int(self._offsets[self._size]) + 8 * self._size

    @property
    def _growth(self) -> int:
        """Each step moves every key into new memory, so take few while that wastes little."""
        return 4 if self._slots.nbytes < 128 * MIB else 2

    @property
    def _capacity(self) -> int:
        """Fuller than three quarters, too many buckets overflow."""
        return len(self._slots) // 2 * 3 // 4

    def strings(self) -> Strings:
        """Every string so far, by id. Not a copy."""
        offsets = self._offsets[: self._size + 1]
        return strings_from(self._text[: offsets[-1]], offsets)

    def add(self, spans: Spans) -> OutIds:
        """The id of each span. New strings take the next free ids."""
        return self._look_up(spans, add=True)

    def find(self, spans: Spans) -> OutIds:
        """The id of each span, or -1."""
        return self._look_up(spans, add=False)

    def _look_up(self, spans: Spans, *, add: bool) -> OutIds:
        ids = np.empty(spans.size, np.int32)
        work = np.empty(5 * _ROUND, np.int64)
        (data, starts, ends), done = spans, 0
        while True:
            table = self._slots, self._text, self._offsets, self._size, self._capacity
            done, self._size = _look_up(data, starts, ends, done, *table, add, work, ids)
            if done == spans.size:
                return ids
            self._make_room(spans.select(slice(done, done + _ROUND)))

    def _make_room(self, coming: Spans) -> None:
        lengths = coming.ends - coming.starts
        if lengths.max() > MAX_TOKEN_BYTES:
            raise BeamcountError(too_long("a key", MAX_TOKEN_BYTES))
        needed = int(self._offsets[self._size] + lengths.sum())
        if needed > MAX_TEXT_BYTES:
            raise BeamcountError("a list has more than 4 GiB of distinct entries")
        self._text = enlarged(self._text, needed)[:MAX_TEXT_BYTES]
        if self._size + _ROUND > self._capacity:
            slots = _empty_slots(self._growth * len(self._slots))
            _move_slots(self._slots, slots)
            self._slots = slots
            self._offsets = enlarged(self._offsets[: self._size + 1], len(slots) // 2)


def _empty_slots(words: int) -> OutInts:
    padded = np.zeros(words + _BUCKET, np.int64)
    return padded[-padded.ctypes.data // 8 % _BUCKET :][:words]


@helper
def _home(slots: Ints, key: int, tag: int) -> int:
    """A key's first bucket, by the hash's top bits, so that a growing table keeps its order."""
    mixed = folded_product(key ^ _MIX_A, tag ^ _MIX_B) * _MIX_A
    return shift_right(mixed, 68 - bit_length(len(slots))) * _BUCKET


@helper
def _free_slot(slots: Ints, bucket: int) -> int:
    """The first free slot from this bucket on."""
    while True:
        free = match_pairs(slots, bucket, 0, 0, -1, 0)
        if free:
            return bucket + trailing_zeros(free)
        bucket = (bucket + _BUCKET) & (len(slots) - 1)


@helper
def _hash_long(data: Bytes, start: int, end: int) -> int:
    value = _MIX_B
    for at in range(start, end - 16, 16):
        value = folded_product(load8(data, at) ^ _MIX_A, load8(data, at + 8) ^ value)
    last = max(start, end - 16)
    return folded_product(load8(data, last) ^ _MIX_A, load8(data, end - 8) ^ value) & _LOW_HALF


@helper
def _same_long(data: Bytes, start: int, text: Bytes, place: int, length: int) -> bool:
    return compare(data, start, start + length, text, place, place + length) == 0


@kernel
def _look_up(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    done: int,
    slots: OutInts,
    text: OutBytes,
    offsets: OutInts,
    size: int,
    capacity: int,
    add: bool,
    work: OutInts,
    ids: OutIds,
) -> tuple[int, int]:
    """Goes on from span `done` until the end, or until the table may be full."""
    keys, tags, homes = work[:_ROUND], work[_ROUND : 2 * _ROUND], work[2 * _ROUND : 3 * _ROUND]
    shorts, longs = work[3 * _ROUND : 4 * _ROUND], work[4 * _ROUND :]
    while done < len(starts):
        count = min(_ROUND, len(starts) - done)
        begins, stops, found = starts[done:], ends[done:], ids[done:]

        # Short and long keys get a loop each, which spares a branch that no processor can guess.
        short_count = long_count = total = 0
        for turn in range(count):
            length = stops[turn] - begins[turn]
            total += length
            shorts[np.uint64(short_count)] = longs[np.uint64(long_count)] = turn
            short_count += length <= _SHORT
            long_count += length > _SHORT
        if add and (size + _ROUND > capacity or offsets[size] + total > len(text)):
            break

        for turn in range(long_count):
            index = np.uint64(longs[turn])
            start, end = begins[index], stops[index]
            if end - start > MAX_TOKEN_BYTES:
                return done, size
            keys[index], tags[index] = _hash_long(data, start, end), _LONG_TAG | end - start
            homes[index] = _home(slots, keys[index], tags[index])
            prefetch(slots, homes[index])
        for turn in range(short_count):
            index = np.uint64(shorts[turn])
            start, length = begins[index], stops[index] - begins[index]
            keys[index] = first_bytes(load8(data, start), length)
            rest = load8(data, min(start + 8, len(data)))
            tags[index] = (length + 1) << 28 | first_bytes(rest, length - 8)
            homes[index] = _home(slots, keys[index], tags[index])
            prefetch(slots, homes[index])
        for turn in range(long_count):
            index = np.uint64(longs[turn])
            hits = match_pairs(slots, homes[index], ~_LOW_HALF, keys[index] << 32, 0, 0)
            prefetch(text, slots[homes[index] + (trailing_zeros(hits) & 7)] & _LOW_HALF)

        # Nearly every short key is in its first bucket. Those that are not join the long ones.
        hard_count = long_count
        for turn in range(short_count):
            index = np.uint64(shorts[turn])
            hits = match_pairs(slots, homes[index], -1, keys[index], _LOW_HALF, tags[index])
            tail = slots[np.uint64(homes[index] + (trailing_zeros(hits) & 7) + 1)]
            found[index] = tail >> 32 | -np.int64(hits == 0)
            longs[np.uint64(hard_count)] = index
            hard_count += (hits == 0) & (add | (slots[np.uint64(homes[index] + _BUCKET - 1)] != 0))

        for turn in range(hard_count):
            index = np.uint64(longs[turn])
            start, length = begins[index], stops[index] - begins[index]
            is_long, tag, bucket = turn < long_count, tags[index], homes[index]
            head, mask = (keys[index] << 32, ~_LOW_HALF) if is_long else (keys[index], -1)
            hits = match_pairs(slots, bucket, mask, head, _LOW_HALF, tag)
            while True:
                if hits:
                    slot = np.uint64(bucket + trailing_zeros(hits))
                    place = slots[slot] & _LOW_HALF
                    if not is_long or _same_long(data, start, text, place, length):
                        found[index] = slots[slot + np.uint64(1)] >> 32
                        break
                    hits &= hits - 1
                elif slots[np.uint64(bucket + _BUCKET - 1)]:
                    bucket = (bucket + _BUCKET) & (len(slots) - 1)
                    hits = match_pairs(slots, bucket, mask, head, _LOW_HALF, tag)
                elif add:
                    place, free = offsets[size], _free_slot(slots, bucket)
                    append_bytes(text, place, data, start, length)
                    offsets[size + 1] = place + length
                    slots[free], slots[free + 1] = head | place & ~mask, size << 32 | tag
                    found[index] = size
                    size += 1
                    break
                else:
                    found[index] = -1
                    break
        done += count
    return done, size


@kernel
def _move_slots(old: Ints, new: OutInts) -> None:
    for at in range(0, len(old), 2):
        head, tail = old[at], old[at + 1]
        if tail:
            tag = tail & _LOW_HALF
            home = _home(new, shift_right(head, 32) if tag >= _LONG_TAG else head, tag)
            slot = _free_slot(new, home)
            new[slot], new[slot + 1] = head, tail
