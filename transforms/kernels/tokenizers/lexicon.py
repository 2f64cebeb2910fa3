"""Counts pieces, and credits their tokens at the end: one look-up for each word."""

from typing import NamedTuple

import numpy as np

from ..compiler.jit import Ids, Ints, OutBytes, kernel
from ..table.arena import TEXT, cell_of, prefetch_ahead, set_cell
from ..table.interner import Interner
from ..text.spans import GrowingArray, Spans, Uncut, split
from .splitter import Splitter

_END = TEXT  # The id of LF, which is the first record and ends each piece's tokens.

# Of new records. They are still in the cache, and each call saved is a wait for the GIL saved.
_EXAMINE_EVERY_BYTES = 2**21


class _Rewritten(NamedTuple):
    """Pieces that are not their own token, and where their tokens start in `_rewrites`."""

    pieces: Ids
    starts: Ints


class Lexicon:
    """Pieces and their tokens, in one vocabulary. Each distinct piece is refined once."""

    def __init__(self, splitter: Splitter, expected_bytes: int) -> None:
        self.vocabulary = Interner(1, expected_bytes)
        self._rough_characters, self._refine = splitter.rough_characters(), splitter.refiner()
        self.vocabulary.add(split(b"\n", b"", line_feeds=True))
        self._examined = self.vocabulary.end
        self._rewrites = GrowingArray(np.uint32)
        self._rewritten: list[_Rewritten] = []
        self._rewritten_bytes = 0

    @property
    def rewrite_bytes(self) -> int:
        return 4 * self._rewrites.size + self._rewritten_bytes

    def count(self, pieces: Spans | Uncut, times: Ints | None = None) -> None:
        if isinstance(pieces, Uncut):
            self.vocabulary.count_pieces(pieces)
        else:
            ids = self.vocabulary.count(pieces)
            if times is not None:
                self.vocabulary.cells()[ids] += times - 1
        if self.vocabulary.end - self._examined > _EXAMINE_EVERY_BYTES:
            self._examine_new_pieces()

    def credit_tokens(self) -> Interner:
        """The vocabulary, with the count of each piece moved to its tokens. Call this last."""
        self._examine_new_pieces()
        if self._rewritten:
            pieces, starts = map(np.concatenate, zip(*self._rewritten, strict=True))
            counts = self.vocabulary.cells()
            moving, counts[pieces] = counts[pieces], 0
            _credit(starts, moving, self._rewrites.items, self.vocabulary.data)
        return self.vocabulary

    def _examine_new_pieces(self) -> None:
        new, self._examined = self.vocabulary.ids(self._examined), self.vocabulary.end
        spans = self.vocabulary.spans(new)
        rough = self._rough_characters.holding(spans)
        if not len(rough):
            return
        pieces = spans.select(rough).joined(b"\n")
        if (refined := self._refine(pieces)) == pieces:
            return
        tokens = self.vocabulary.add(split(refined, b"\r", line_feeds=True))
        ends = np.flatnonzero(tokens == _END)
        starts = np.append(0, ends[:-1] + 1)
        changed = np.flatnonzero((ends - starts != 1) | (tokens[starts] != new[rough]))
        rewritten = _Rewritten(new[rough[changed]], self._rewrites.extend(tokens) + starts[changed])
        self._rewritten.append(rewritten)
        self._rewritten_bytes += rewritten.pieces.nbytes + rewritten.starts.nbytes


@kernel
def _credit(rewrite_at: Ints, moving: Ints, rewrites: Ids, records: OutBytes) -> None:
    for piece in range(len(moving)):
        at = rewrite_at[piece]
        while rewrites[at] != _END:
            prefetch_ahead(records, rewrites, at)
            set_cell(records, rewrites[at], 0, cell_of(records, rewrites[at], 0) + moving[piece])
            at += 1
