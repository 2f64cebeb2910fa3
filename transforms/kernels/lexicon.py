"""Refines each distinct piece of a text once, and remembers its tokens."""

from typing import NamedTuple

import numpy as np

from beamcount.transforms.kernels.interner import Interner
from beamcount.transforms.kernels.jit import Bytes, Ids, Ints, OutBytes, OutInts, helper, kernel
from beamcount.transforms.kernels.machine import append_bytes, signed
from beamcount.transforms.kernels.records import TEXT, cell_of, length_of, prefetch_ahead, set_cell
from beamcount.transforms.kernels.spans import GrowingArray, Spans, split
from beamcount.transforms.kernels.splitter import Splitter

_END = TEXT  # The id of LF, which is the first record and ends each piece's tokens.

# Of new records. They are still in the cache, and each call saved is a wait for the GIL saved.
_EXAMINE_EVERY_BYTES = 2**19


class _Rewritten(NamedTuple):
    """Pieces that are not their own token, and where their tokens start in `_rewrites`."""

    pieces: Ids
    starts: Ints


class _Lexicon:
    """Pieces and their tokens, in one vocabulary."""

    def __init__(self, splitter: Splitter, expected_bytes: int = 0) -> None:
        self.vocabulary = Interner(1, expected_bytes)
        self._rough_characters = splitter.rough_characters()
        self._refine = splitter.refiner()
        self.vocabulary.add(split(b"\n", b"", line_feeds=True))
        self._examined = self.vocabulary.end
        self._rewrites = GrowingArray(np.uint32)
        self._rewrites.extend(np.array([_END]))  # So that no rewrite starts at 0.

    def _examine_new_pieces(self) -> _Rewritten | None:
        new, self._examined = self.vocabulary.ids(self._examined), self.vocabulary.end
        spans = self.vocabulary.spans(new)
        rough = self._rough_characters.holding(spans)
        if not len(rough):
            return None
        pieces = spans.select(rough).joined(b"\n")
        if (refined := self._refine(pieces)) == pieces:
            return None
        tokens = self.vocabulary.add(split(refined, b"\r", line_feeds=True))
        ends = np.flatnonzero(tokens == _END)
        starts = np.append(0, ends[:-1] + 1)
        changed = np.flatnonzero((ends - starts != 1) | (tokens[starts] != new[rough]))
        at = self._rewrites.extend(tokens)
        return _Rewritten(new[rough[changed]], at + starts[changed])


class CountingLexicon(_Lexicon):
    """Counts pieces, and credits their tokens at the end: one look-up for each word."""

    def __init__(self, splitter: Splitter, expected_bytes: int) -> None:
        super().__init__(splitter, expected_bytes)
        self._rewritten: list[_Rewritten] = []
        self._rewritten_bytes = 0

    @property
    def rewrite_bytes(self) -> int:
        return 4 * self._rewrites.size + self._rewritten_bytes

    def count(self, pieces: Spans) -> None:
        self.vocabulary.count(pieces)
        if self.vocabulary.end - self._examined > _EXAMINE_EVERY_BYTES:
            self._note_rewrites()

    def credit_tokens(self) -> Interner:
        """The vocabulary, with the count of each piece moved to its tokens. Call this last."""
        self._note_rewrites()
        if self._rewritten:
            pieces, starts = map(np.concatenate, zip(*self._rewritten, strict=True))
            counts = self.vocabulary.cells()
            moving, counts[pieces] = counts[pieces], 0
            _credit(starts, moving, self._rewrites.items, self.vocabulary.data)
        return self.vocabulary

    def _note_rewrites(self) -> None:
        if rewritten := self._examine_new_pieces():
            self._rewritten.append(rewritten)
            self._rewritten_bytes += rewritten.pieces.nbytes + rewritten.starts.nbytes


class OrderedLexicon(_Lexicon):
    """Gives tokens in order. It keeps only rough pieces, each with where its tokens start, or 0."""

    @property
    def nbytes(self) -> int:
        return self.vocabulary.nbytes + 4 * self._rewrites.size

    def tokens(self, pieces: Spans, gap: bytes = b"") -> Spans:
        """With `gap`, just that byte lies between the tokens."""
        rough = self._rough_characters.holding(pieces)
        ids = self.vocabulary.add(pieces.select(rough))
        if rewritten := self._examine_new_pieces():
            self.vocabulary.cells()[rewritten.pieces] = rewritten.starts
        rewrite_at = self.vocabulary.cells()[ids]
        changed = np.flatnonzero(rewrite_at)
        if not gap and not len(changed):
            return pieces
        rewrites = rough[changed], rewrite_at[changed], self._rewrites.items, self.vocabulary.data
        more, more_bytes = _measure(*rewrites[1:])
        count = pieces.size - len(changed) + more
        text = np.empty(len(pieces.data) + more_bytes + count, np.uint8)
        starts, ends = np.empty((2, count), np.int64)
        inputs = (*pieces, *rewrites)
        size = _lay_out(*inputs, ord(gap or b" "), text, starts, ends)
        return Spans(text[:size], starts, ends)


@kernel
def _measure(rewrite_at: Ints, rewrites: Ids, records: Bytes) -> tuple[int, int]:
    """The number of tokens in these rewrites, and their bytes."""
    count = size = 0
    for piece in range(len(rewrite_at)):
        at = np.uint64(rewrite_at[piece])
        while rewrites[at] != _END:
            count, size = count + 1, size + length_of(records, rewrites[at])
            at += np.uint64(1)
    return count, size


@helper
def _append(text: OutBytes, size: int, data: Bytes, start: int, length: int, gap: int) -> int:
    append_bytes(text, size, data, start, length)
    text[np.uint64(size + length)] = gap
    return size + length + 1


@kernel
def _lay_out(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    changed: Ids,
    rewrite_at: Ints,
    rewrites: Ids,
    records: Bytes,
    gap: int,
    text: OutBytes,
    new_starts: OutInts,
    new_ends: OutInts,
) -> int:
    found = size = done = 0
    for turn in range(len(changed) + 1):
        stop = signed(changed[turn]) if turn < len(changed) else len(starts)
        for row in range(done, stop):
            start, end = starts[np.uint64(row)], ends[np.uint64(row)]
            new_starts[np.uint64(found)], new_ends[np.uint64(found)] = size, size + end - start
            found, size = found + 1, _append(text, size, data, start, end - start, gap)
        done, at = stop + 1, rewrite_at[turn] if turn < len(changed) else 0
        while at and rewrites[np.uint64(at)] != _END:
            token = rewrites[np.uint64(at)]
            length = length_of(records, token)
            new_starts[np.uint64(found)], new_ends[np.uint64(found)] = size, size + length
            found, size = found + 1, _append(text, size, records, token + TEXT, length, gap)
            at += 1
    return size


@kernel
def _credit(rewrite_at: Ints, moving: Ints, rewrites: Ids, records: OutBytes) -> None:
    for piece in range(len(moving)):
        at = rewrite_at[piece]
        while rewrites[at] != _END:
            prefetch_ahead(records, rewrites, at)
            set_cell(records, rewrites[at], 0, cell_of(records, rewrites[at], 0) + moving[piece])
            at += 1
