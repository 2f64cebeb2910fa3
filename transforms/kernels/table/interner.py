"""Keeps each distinct string once, with its numbers: the hash table under every count.

Strings lie one after another, as the records of arena.py. The index holds each one's hash and id,
in buckets of eight. A bucket is one cache line and is searched in one step, so a count takes two
trips to memory: one to the bucket, and one to the record, where the string is compared in full.
"""

import numpy as np

from ...base.errors import BeamcountError
from ...base.limits import MAX_TOKEN_BYTES, MIB, too_long
from ..compiler.jit import Bytes, Ids, Ints, OutBytes, OutIds, OutInts, as_helper, helper, kernel
from ..compiler.machine import (
    MIX,
    append_bytes,
    bit_length,
    byte_set,
    common32,
    digest32,
    match_eight,
    prefetch,
    shift_right,
    signed,
    trailing_zeros,
    write4,
)
from ..text.cells import find
from ..text.spans import Spans, Uncut, compare, split, split_into, view
from .arena import CELL, MISSING, TEXT, Arena, cell_of, length_of, prefetch_record, set_cell

_SLOTS = 8  # In a bucket, which is their hashes and then their ids. A free slot's hash is 0.
_BUCKET = 2 * _SLOTS

_ROUND = 64  # Keys.
_WINDOW = 2**16  # Bytes of text, which have half as many pieces at most.


class Interner(Arena):
    """Records that can be found by their string."""

    def __init__(self, cells: int = 1, expected_bytes: int = 0) -> None:
        super().__init__(cells, expected_bytes)
        self._index = _empty_index(4096)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    @property
    def index_bytes(self) -> int:
        """With the next index too, if it is about to be needed."""
        nearly_full = self._size > 0.9 * self._capacity
        return self._index.nbytes * (1 + self._growth * nearly_full)

    @property
    def nbytes(self) -> int:
        return self.end + self.index_bytes

    def find(self, spans: Spans) -> OutIds:
        """The id of each span, or `MISSING`. Threads may do this at the same time."""
        return self._look_up(spans, add=False, count=False)

    def add(self, spans: Spans) -> OutIds:
        """The id of each span. A new string has a higher id than all before it."""
        return self._look_up(spans, add=True, count=False)

    def count(self, spans: Spans, *, add: bool = True) -> OutIds:
        """`add` or `find`, and also adds 1 to the first cell of each span's record."""
        if len(spans.data) > MAX_TOKEN_BYTES and np.any(spans.lengths > MAX_TOKEN_BYTES):
            raise BeamcountError(too_long("a key", MAX_TOKEN_BYTES))
        return self._look_up(spans, add=add, count=True)

    def count_pieces(self, text: Uncut) -> None:
        """As `count(split(*text))`. The spans of a whole block would push keys out of the cache."""
        data, separators = view(text.block), byte_set(text.separators + b"\n")
        places, numbers = np.empty((3, _WINDOW), np.int64), np.empty((3, _WINDOW), np.uint32)
        while len(data):
            done, stop, self._size, self.end = _count_pieces(
                data, separators, *self._table, places.ravel(), numbers.ravel()
            )
            if done < stop:
                self.count(split(data[done:stop], text.separators))
            data = data[stop:]

    def drop_index(self) -> None:
        """Leaves only the records, and makes room for sorting them."""
        del self._index

    @property
    def _growth(self) -> int:
        return 4 if self._index.nbytes < 16 * MIB else 2

    @property
    def _capacity(self) -> int:
        """Fuller than three quarters, too many buckets overflow."""
        return len(self._index) // 2 * 3 // 4

    @property
    def _table(self) -> tuple[OutIds, OutBytes, int, int, int, int]:
        """As the kernels take it."""
        return self._index, self.data, self.width, self._capacity, self._size, self.end

    def _look_up(self, spans: Spans, *, add: bool, count: bool) -> OutIds:
        hashes, ids = np.empty(spans.size, np.uint32), np.empty(spans.size, np.uint32)
        unsettled, done = np.empty(_ROUND, np.uint32), 0
        while True:
            work = hashes[done:], ids[done:], unsettled
            data, starts, ends = spans.select(slice(done, None))
            more, self._size, self.end = _look_up(
                data, starts, ends, *self._table, add, count, *work
            )
            if (done := done + more) == spans.size:
                return ids
            self.make_room(spans.select(slice(done, done + _ROUND)))
            if self._size + _ROUND > self._capacity:
                index = _empty_index(self._growth * len(self._index))
                _move(self._index, index, np.zeros(len(index) // _BUCKET, np.uint8))
                self._index = index


def hashes_of(spans: Spans) -> OutIds:
    """The same on every machine. Only their top bits are even."""
    hashes = np.empty(spans.size, np.uint32)
    _hash_all(*spans, hashes)
    return hashes


def _empty_index(size: int) -> OutIds:
    padded = np.zeros(size + _BUCKET, np.uint32)
    return padded[-padded.ctypes.data // 4 % _BUCKET :][:size]


@helper
def _hash(data: Bytes, start: int, end: int) -> int:
    """32 bits, and never 0."""
    value = (digest32(data, start, end - start) + end - start) * MIX
    while end - start > 32:
        start += 32
        value = (digest32(data, start, end - start) ^ value ^ shift_right(value, 32)) * MIX
    return shift_right(value, 32) | 1


@helper
def _home(index: Ids, hashed: int) -> int:
    """A key's first bucket, by the hash's top bits, so that a growing index keeps its order."""
    spare_bits = 37 - bit_length(len(index))  # 32, less the bits in the number of a bucket.
    return (signed(hashed) >> spare_bits) * _BUCKET


@helper
def _is_full(index: Ids, bucket: int) -> bool:
    return index[np.uint64(bucket + _SLOTS - 1)] != 0


@helper
def _enter(index: OutIds, bucket: int, hashed: int, record: int) -> None:
    """Takes the first free slot from this bucket on."""
    while _is_full(index, bucket):
        bucket = (bucket + _BUCKET) & (len(index) - 1)
    slot = bucket + trailing_zeros(match_eight(index, bucket, 0))
    index[np.uint64(slot)], index[np.uint64(slot + _SLOTS)] = hashed, record


@helper
def _search(index: Ids, records: Bytes, hashed: int, data: Bytes, start: int, end: int) -> int:
    bucket = _home(index, hashed)
    while True:
        hits = match_eight(index, bucket, hashed)
        while hits:
            record = signed(index[np.uint64(bucket + _SLOTS + trailing_zeros(hits))])
            text = record + TEXT
            if compare(data, start, end, records, text, text + length_of(records, record)) == 0:
                return record
            hits &= hits - 1
        if not _is_full(index, bucket):
            return MISSING
        bucket = (bucket + _BUCKET) & (len(index) - 1)


@helper
def _likely_record(index: Ids, hashed: int) -> int:
    """The first with this hash in its first bucket, which is nearly always the one."""
    bucket = _home(index, hashed)
    hits = match_eight(index, bucket, hashed)
    return index[np.uint64(bucket + _SLOTS + (trailing_zeros(hits) & 7))] & -signed(hits != 0)


@helper
def _round(first: int, total: int) -> range:
    """Unsigned, so that Numba does not test each index for a count from the end."""
    return range(np.uint64(max(first, 0)), np.uint64(max(min(first + _ROUND, total), 0)))


@kernel
def _look_up(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    index: OutIds,
    records: OutBytes,
    width: int,
    capacity: int,
    size: int,
    end: int,
    add: bool,
    count: bool,
    hashes: OutIds,
    ids: OutIds,
    unsettled: OutIds,
) -> tuple[int, int, int]:
    """Stops early if the table may be full. Gives the spans done, and the new `size` and `end`."""
    # Three rounds are under way at once, so that their trips to memory overlap.
    for first in range(-2 * _ROUND, len(starts), _ROUND):
        for at in _round(first + 2 * _ROUND, len(starts)):
            hashes[at] = _hash(data, starts[at], ends[at])
        for at in _round(first + 2 * _ROUND, len(starts)):  # In a short loop, more wait together.
            prefetch(index, _home(index, hashes[at]))
        for at in _round(first + _ROUND, len(starts)):
            ids[at] = likely = _likely_record(index, hashes[at])
            prefetch_record(records, likely)

        needed = left = 0
        for at in _round(first, len(starts) if add else 0):
            needed += ends[at] - starts[at] + CELL * (width - 1) + TEXT
        if needed and (size + _ROUND > capacity or end + needed > len(records)):
            return first, size, end

        # No branch here depends on a match, which no processor could guess.
        for at in _round(first, len(starts)):
            record, start, length = signed(ids[at]), starts[at], ends[at] - starts[at]
            same = common32(data, start, records, record + TEXT) >= length
            same &= length_of(records, record) == length
            if count:
                set_cell(records, record, 0, cell_of(records, record, 0) + same)
            if not add:
                same |= (record == MISSING) & ~_is_full(index, _home(index, hashes[at]))
            unsettled[np.uint64(left)] = at
            left += not same

        # What is left is new, longer than 32 bytes, or not in the first place that it could be.
        for turn in range(left):
            key = unsettled[turn]
            start, length = starts[key], ends[key] - starts[key]
            record = _search(index, records, hashes[key], data, start, start + length)
            if add and record == MISSING:
                record = end + CELL * (width - 1)
                size, end = size + 1, record + TEXT + length
                for cell in range(width):
                    set_cell(records, record, cell, 0)
                write4(records, record + CELL, length)
                append_bytes(records, record + TEXT, data, start, length)
                _enter(index, _home(index, hashes[key]), hashes[key], record)
            if count:
                set_cell(records, record, 0, cell_of(records, record, 0) + 1)
            ids[key] = record
    return len(starts), size, end


_look_up_here = as_helper(_look_up)


@kernel
def _count_pieces(
    data: Bytes,
    separators: int,
    index: OutIds,
    records: OutBytes,
    width: int,
    capacity: int,
    size: int,
    end: int,
    places: OutInts,
    numbers: OutIds,
) -> tuple[int, int, int, int]:
    """Stops if the table may be full, or at a long piece. Gives the rest of that window first."""
    starts, ends, gaps = places[:_WINDOW], places[_WINDOW : 2 * _WINDOW], places[2 * _WINDOW :]
    work = numbers[:_WINDOW], numbers[_WINDOW : 2 * _WINDOW], numbers[2 * _WINDOW :]
    at = 0
    while at < len(data):
        stop = find(data, min(at + _WINDOW, len(data)), len(data), separators)
        if stop - at > 2 * _WINDOW:
            return at, stop, size, end
        window = data[at:stop]
        found = split_into(window, separators, gaps, starts, ends)
        table = index, records, width, capacity, size, end
        done, size, end = _look_up_here(
            window, starts[:found], ends[:found], *table, True, True, *work
        )
        if done < found:
            return at + starts[done], stop, size, end
        at = stop
    return at, at, size, end


@kernel
def _hash_all(data: Bytes, starts: Ints, ends: Ints, hashes: OutIds) -> None:
    for at in range(len(starts)):
        hashes[at] = _hash(data, starts[at], ends[at])


@kernel
def _move(old: Ids, new: OutIds, filled: OutBytes) -> None:
    """Counts each bucket's keys in `filled`, since reading a bucket just written to would stall."""
    for first in range(0, len(old), _BUCKET):
        for slot in range(np.uint64(first), np.uint64(first + _SLOTS)):
            bucket = np.uint64(_home(new, old[slot]) // _BUCKET)
            while filled[bucket] == _SLOTS:
                bucket = np.uint64((signed(bucket) + 1) & (len(filled) - 1))
            free = signed(bucket) * _BUCKET + filled[bucket]
            new[np.uint64(free)] = old[slot]
            new[np.uint64(free + _SLOTS)] = old[np.uint64(signed(slot) + _SLOTS)]
            filled[bucket] += old[slot] != 0  # A free slot is copied too, which spares a branch.
