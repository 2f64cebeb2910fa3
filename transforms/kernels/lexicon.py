"""Refines each distinct piece of a text once, and remembers its tokens."""

import numpy as np

from beamcount.transforms.kernels.interner import Interner
from beamcount.transforms.kernels.jit import Bytes, Ids, Ints, OutBytes, OutInts, kernel
from beamcount.transforms.kernels.machine import append_bytes
from beamcount.transforms.kernels.spans import Spans, buffers, enlarged, split
from beamcount.transforms.kernels.splitter import Splitter
from beamcount.transforms.kernels.unicode import holding

_END = 0  # The id of LF, which ends each piece's tokens.


class Lexicon:
    """Pieces and their tokens, in one vocabulary."""

    def __init__(self, splitter: Splitter) -> None:
        self.vocabulary = Interner()
        self._rough_characters = splitter.rough_characters()
        self._refine = splitter.refiner()
        self.vocabulary.add(split(b"\n", b"", line_feeds=True))
        self._examined = 1

        # For each piece, 0 if it is its own token, or else where its tokens are in `_rewrites`.
        self._rewrite_at = np.zeros(1, np.int32)
        self._rewrites = np.zeros(1, np.int32)
        self._rewrites_size = 1

    @property
    def nbytes(self) -> int:
        return self.vocabulary.table_bytes + self.vocabulary.text_bytes + self.rewrite_bytes

    @property
    def rewrite_bytes(self) -> int:
        return 4 * (len(self.vocabulary) + self._rewrites_size)

    def add(self, pieces: Spans) -> Ids:
        ids = self.vocabulary.add(pieces)
        self._examine_new_pieces()
        return ids

    def credit_tokens(self, counts: OutInts) -> None:
        """Turns the count of each piece into the count of each token, in place."""
        pieces = np.flatnonzero(self._rewrite_at[: self._examined])
        moving, counts[pieces] = counts[pieces], 0
        _credit(self._rewrite_at[pieces], moving, self._rewrites, counts)

    def tokens(self, pieces: Spans, gap: bytes = b"") -> Spans:
        """The tokens of these pieces in order. With `gap`, just that byte lies between them."""
        rough = holding(pieces, self._rough_characters)
        ids = self.add(pieces.select(rough))
        rewrite_at = self._rewrite_at[ids]
        if not gap and not rewrite_at.any():
            return pieces
        data, piece_starts, piece_ends = pieces
        words, offsets = buffers(self.vocabulary.strings())
        inputs = data, piece_starts, piece_ends, rough, rewrite_at, self._rewrites, words, offsets
        room, count = len(pieces.data) + pieces.size, pieces.size + len(rough)
        while True:
            text, (starts, ends) = np.empty(room, np.uint8), np.empty((2, count), np.int64)
            found = _lay_out(*inputs, ord(gap or b" "), text, starts, ends)
            if found >= 0:
                return Spans(
                    text[: ends[found - 1] + 1 if found else 0], starts[:found], ends[:found]
                )
            room, count = 2 * room, 2 * count

    def _examine_new_pieces(self) -> None:
        first, new = self._examined, Spans.of(self.vocabulary.strings()[self._examined :])
        self._examined = len(self.vocabulary)
        self._rewrite_at = enlarged(self._rewrite_at, self._examined)
        rough = holding(new, self._rough_characters)
        if not len(rough):
            return
        pieces = new.select(rough).joined(b"\n")
        if (refined := self._refine(pieces)) == pieces:
            return
        tokens = self.vocabulary.add(split(refined, b"\r", line_feeds=True))
        ends = np.flatnonzero(tokens == _END)
        starts = np.append(0, ends[:-1] + 1)
        changed = (ends - starts != 1) | (tokens[starts] != first + rough)
        at = self._rewrites_size
        self._rewrites_size += len(tokens)
        self._rewrites = enlarged(self._rewrites, self._rewrites_size)
        self._rewrites[at : self._rewrites_size] = tokens
        self._rewrite_at[first + rough[changed]] = at + starts[changed]


@kernel
def _lay_out(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    rough: Ids,
    rewrite_at: Ids,
    rewrites: Ids,
    words: Bytes,
    offsets: Ints,
    gap: int,
    text: OutBytes,
    new_starts: OutInts,
    new_ends: OutInts,
) -> int:
    """Gives the number of tokens, or -1 if there is no room for them."""
    found = size = turn = 0
    for row in range(len(starts)):
        at = 0
        if turn < len(rough) and rough[np.uint64(turn)] == row:
            at, turn = rewrite_at[np.uint64(turn)], turn + 1
        while at == 0 or rewrites[np.uint32(at)] != _END:
            source, start, end = data, starts[row], ends[row]
            if at:
                token = np.uint32(rewrites[np.uint32(at)])
                source, start, end = words, offsets[token], offsets[token + np.uint32(1)]
            if found == len(new_starts) or size + end - start >= len(text):
                return -1
            append_bytes(text, size, source, start, end - start)
            new_starts[np.uint64(found)], new_ends[np.uint64(found)] = size, size + end - start
            size += end - start + 1
            text[np.uint64(size - 1)] = gap
            found += 1
            if at == 0:
                break
            at += 1
    return found


@kernel
def _credit(rewrite_at: Ids, moving: Ints, rewrites: Ids, counts: OutInts) -> None:
    for piece in range(len(moving)):
        at = rewrite_at[piece]
        while rewrites[at] != _END:
            counts[rewrites[at]] += moving[piece]
            at += 1
