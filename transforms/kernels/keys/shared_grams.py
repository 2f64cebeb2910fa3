"""Which of a test set's n-grams a text holds.

Each word of the tests is a symbol, and any other word is 0. A small filter on the hashes of runs of
symbols passes over nearly all of the text, and what is left is compared symbol by symbol.
The table holds only places in the tests: an Interner would store each word once for each n-gram.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..compiler.jit import Bytes, Ids, Ints, OutBytes, OutIds, OutInts, helper, kernel
from ..compiler.machine import MIX, prefetch, seldom, shift_right, signed
from ..table.interner import Interner
from ..text.spans import LOOK_AHEAD, Spans, offsets_from, split
from .entries import ends_unit

_GRAMS_IN_A_WORD = 4  # Of a filter, at most. With two bits each, 1 stranger in 60 gets through.


class Grams(NamedTuple):
    """Those of some tests. A test that is shorter than n is one."""

    starts: Ints
    lengths: Ints
    units: Ints


def packed(tokens: Spans) -> bytes:
    """No token holds a line end, but for the LF that ends a unit."""
    return tokens.joined(b"\r")


def unpacked(words: bytes) -> Spans:
    return split(words, b"\r", line_feeds=True)


class GramSet:
    """Shared between threads. An n-gram's number is where it first is in `parts`, from 1."""

    def __init__(self, parts: Iterable[bytes], n: int) -> None:
        self._n, self._vocabulary = n, Interner()
        self._powers = np.append(1, np.full(n, MIX).cumprod())
        tests = [self._learn(unpacked(words)) for words in parts]
        self._symbols = np.concatenate([np.zeros(1, np.uint32), *tests])
        self._lengths = np.zeros(len(self._symbols), np.uint8)
        self.size = len(self._symbols)

        # How many there are of each length.
        self._tally = np.zeros(n + 1, np.int64)
        for symbols in tests:
            self._tally += np.bincount(self._grams(symbols).lengths, minlength=n + 1)
        self._longest_short = int(np.flatnonzero(self._tally[:n]).max(initial=0))
        self._slots = np.zeros(3 * self._tally.sum() + 1, np.uint32)
        self._wholes = np.zeros(self._tally.sum() // _GRAMS_IN_A_WORD + 1, np.int64)
        beginnings = self._tally[:n] @ np.arange(n)
        self._beginnings = np.zeros(beginnings // _GRAMS_IN_A_WORD + 1, np.int64)
        for symbols, first in zip(tests, offsets_from(np.array([*map(len, tests)])), strict=False):
            self._add(symbols, first + 1)

    def search(self, text: Iterable[Spans]) -> Bytes:
        """A bit for each number, which is set if that n-gram is in one of these runs of tokens."""
        seen = np.zeros(self.size, bool)
        for tokens in text:
            symbols = self._vocabulary.find(tokens)
            sums, places = _sums_of(symbols), np.arange(tokens.size)
            candidates = {self._n: places}
            for length in range(1, self._longest_short + 1):
                places = candidates[length] = self._sift(sums, places, length, self._beginnings)
            for length, places in candidates.items():
                if self._tally[length]:
                    starts = self._sift(sums, places, length, self._wholes)
                    seen[self._numbers(symbols, sums, starts, np.full(len(starts), length))] = True
        return np.packbits(seen, bitorder="little")

    def measure(self, words: bytes, seen: Bytes) -> tuple[Ints, Ints]:
        """For one of the parts: the unit of each n-gram, and of each that `search` has seen."""
        symbols = self._vocabulary.find(unpacked(words))
        starts, lengths, units = self._grams(symbols)
        numbers = self._numbers(symbols, _sums_of(symbols), starts, lengths)
        return units, units[seen[numbers >> 3] >> (numbers & 7) & 1 != 0]

    def _learn(self, tokens: Spans) -> Ids:
        symbols, are_words = np.zeros(tokens.size, np.uint32), ~ends_unit(tokens)
        symbols[are_words] = self._vocabulary.add(tokens.select(are_words))
        return symbols

    def _grams(self, tests: Ids) -> Grams:
        ends = np.flatnonzero(tests == 0)
        sizes = np.diff(ends, prepend=-1) - 1
        counts = np.maximum(sizes + 1 - self._n, sizes > 0)
        units = np.arange(len(ends)).repeat(counts)
        starts = np.arange(len(units)) + (ends - sizes - offsets_from(counts)[:-1])[units]
        return Grams(starts, np.minimum(sizes, self._n)[units], units)

    def _add(self, symbols: Ids, first: int) -> None:
        sums, (starts, lengths, _) = _sums_of(symbols), self._grams(symbols)
        self._numbers(symbols, sums, starts, lengths, first)
        _enter(self._hashes(sums, starts, lengths), self._wholes)
        starts, lengths = starts[lengths < self._n], lengths[lengths < self._n]
        for length in range(1, self._longest_short + 1):
            _enter(self._hashes(sums, starts[lengths >= length], length), self._beginnings)

    def _hashes(self, sums: Ints, starts: Ints, lengths: Ints | int) -> Ints:
        return sums[starts + lengths] - sums[starts] * self._powers[lengths]

    def _sift(self, sums: Ints, places: Ints, length: int, bits: Ints) -> Ints:
        places = places[: places.searchsorted(len(sums) - length)]
        kept = np.empty(len(places), np.int64)
        return kept[: _sift(sums, places, length, self._powers[length], bits, kept)]

    def _numbers(
        self, symbols: Ids, sums: Ints, starts: Ints, lengths: Ints, first: int = 0
    ) -> Ints:
        """0 for one that the tests lack. It is added if `first` says where in them `symbols` is."""
        numbers, hashes = np.empty(len(starts), np.int64), self._hashes(sums, starts, lengths)
        known = self._symbols, self._lengths, self._slots
        _look_up(symbols, starts, lengths, hashes, first, *known, numbers)
        return numbers


def _sums_of(symbols: Ids) -> Ints:
    """The hash of each prefix. That of any run follows from two of these."""
    sums = np.empty(len(symbols) + 1, np.int64)
    _write_sums(symbols, sums)
    return sums


@kernel
def _write_sums(symbols: Ids, sums: OutInts) -> None:
    total = sums[0] = 0
    for at in range(len(symbols)):
        total = sums[np.uint64(at + 1)] = (total + signed(symbols[at]) + 1) * MIX


@helper
def _home(hashed: int, size: int) -> int:
    """The top bits are the even ones."""
    return shift_right(shift_right(hashed, 32) * size, 32)


@helper
def _bits_of(hashed: int) -> int:
    return 1 << (hashed >> 26 & 63) | 1 << (hashed >> 32 & 63)


@kernel
def _enter(hashes: Ints, bits: OutInts) -> None:
    for hashed in hashes:
        bits[np.uint64(_home(hashed, len(bits)))] |= _bits_of(hashed)


@kernel
def _sift(sums: Ints, places: Ints, length: int, power: int, bits: Ints, kept: OutInts) -> int:
    """`kept` holds the hashes first, so that the filter's words can be asked for ahead."""
    for turn in range(len(places)):
        at = places[turn]
        kept[turn] = sums[np.uint64(at + length)] - sums[np.uint64(at)] * power
    found = 0
    for turn in range(len(places)):
        prefetch(bits, _home(kept[np.uint64(min(turn + LOOK_AHEAD, len(places) - 1))], len(bits)))
        hashed = kept[turn]
        if seldom(_bits_of(hashed) & ~bits[np.uint64(_home(hashed, len(bits)))] == 0):
            kept[np.uint64(found)] = places[turn]
            found += 1
    return found


@helper
def _are_equal(symbols: Ids, start: int, known: Ids, other: int, length: int) -> bool:
    same = 0
    while same < length and symbols[start + same] == known[other + same]:
        same += 1
    return same == length


@kernel
def _look_up(
    symbols: Ids,
    starts: Ints,
    lengths: Ints,
    hashes: Ints,
    first: int,
    known: Ids,
    known_lengths: OutBytes,
    slots: OutIds,
    numbers: OutInts,
) -> None:
    for gram in range(len(starts)):
        prefetch(slots, _home(hashes[min(gram + LOOK_AHEAD, len(starts) - 1)], len(slots)))
        start, length, slot = starts[gram], lengths[gram], _home(hashes[gram], len(slots))
        number = signed(slots[slot])
        while number and not (
            known_lengths[number] == length and _are_equal(symbols, start, known, number, length)
        ):
            slot = slot + 1 if slot + 1 < len(slots) else 0
            number = signed(slots[slot])
        if first and not number:
            number = slots[slot] = first + start
            known_lengths[number] = length
        numbers[gram] = number
