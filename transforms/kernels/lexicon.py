"""Turns the pieces of a text into token ids."""

from collections.abc import Iterable

import numpy as np

from beamcount.transforms.kernels.interner import Interner
from beamcount.transforms.kernels.jit import Ids, OutIds, kernel
from beamcount.transforms.kernels.machine import prefetch
from beamcount.transforms.kernels.spans import LOOK_AHEAD, Spans, enlarged, split
from beamcount.transforms.kernels.splitter import Splitter
from beamcount.transforms.kernels.text import Text
from beamcount.transforms.kernels.unicode import holding

UNIT_END = 0


class Lexicon:
    """A vocabulary of pieces and tokens that remembers which tokens each piece holds.

    Id 0 is the end of a unit. The other ids below `floor` are stop words.
    """

    def __init__(self, splitter: Splitter, stopwords: Iterable[Text] = ()) -> None:
        self.vocabulary = Interner()
        self._splitter = splitter
        self._rough_characters = splitter.rough_characters()
        self._refine = splitter.refiner()
        self.vocabulary.add(split(b"\n", b"", line_feeds=True))
        self._examined = 1

        # For each piece, 0 if it is its own token, or else where its tokens are in `_rewrites`.
        self._rewrite_at = np.zeros(1, np.int32)
        self._rewrites = np.zeros(1, np.int32)  # Each list ends with UNIT_END.
        self._rewrites_size = 1

        for spans in Lexicon(splitter).tokens_of(stopwords) if stopwords else ():
            self.vocabulary.add(spans)
        self.floor = len(self.vocabulary)

    @property
    def table_bytes(self) -> int:
        return self.vocabulary.table_bytes + 4 * (len(self.vocabulary) + self._rewrites_size)

    def encode(self, pieces: Spans) -> Ids:
        ids = self.vocabulary.add(pieces)
        self._examine_new_pieces()
        if self._rewrites_size == 1:
            return ids
        room = 2 * len(ids)
        while True:
            tokens = np.empty(room, np.int32)
            if (size := _rewrite(ids, self._rewrite_at, self._rewrites, tokens)) >= 0:
                return tokens[:size]
            room *= 4

    def spans(self, ids: Ids) -> Spans:
        return Spans.of(self.vocabulary.strings()).select(ids)

    def encode_all(self, texts: Iterable[Text], *, unit_ends: bool) -> Iterable[Ids]:
        for text in texts:
            yield from map(self.encode, self._splitter.cut(text, unit_ends=unit_ends))

    def tokens_of(self, texts: Iterable[Text]) -> Iterable[Spans]:
        return map(self.spans, self.encode_all(texts, unit_ends=False))

    def _examine_new_pieces(self) -> None:
        first, new = self._examined, self.vocabulary.strings()[self._examined :]
        self._examined = len(self.vocabulary)
        self._rewrite_at = enlarged(self._rewrite_at, self._examined)
        rough = holding(new, self._rough_characters)
        if not len(rough):
            return
        pieces = Spans.of(new).select(rough).joined(b"\n")
        if (refined := self._refine(pieces)) == pieces:
            return
        tokens = self.vocabulary.add(split(refined, b"\r", line_feeds=True))
        at = self._rewrites_size
        self._rewrites_size += len(tokens)
        self._rewrites = enlarged(self._rewrites, self._rewrites_size)
        self._rewrites[at : self._rewrites_size] = tokens
        starts = np.append(0, np.flatnonzero(tokens == UNIT_END)[:-1] + 1)
        self._rewrite_at[first + rough] = at + starts


@kernel
def _rewrite(pieces: Ids, rewrite_at: Ids, rewrites: Ids, tokens: OutIds) -> int:
    """Gives the number of tokens, or -1 if there is no room for them."""
    size = 0
    for index in range(len(pieces)):
        prefetch(rewrite_at, pieces[min(index + 4 * LOOK_AHEAD, len(pieces) - 1)])
        at = rewrite_at[np.uint32(pieces[index])]
        if at == 0:
            tokens[np.uint64(size)] = pieces[index]
            size += 1
            continue
        while rewrites[np.uint32(at)] != UNIT_END:
            if size + len(pieces) - index >= len(tokens):
                return -1
            tokens[np.uint64(size)] = rewrites[np.uint32(at)]
            size += 1
            at += 1
    return size
