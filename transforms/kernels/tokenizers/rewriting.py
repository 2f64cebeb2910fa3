"""Turns pieces into tokens in their order, and refines each distinct piece only once."""

import numpy as np

from ..compiler.jit import Bytes, Ids, Ints, OutBytes, OutInts, kernel
from ..compiler.machine import append_bytes, prefetch
from ..table.arena import cell_of, prefetch_ahead
from ..table.interner import Interner
from ..text.cells import find
from ..text.spans import LF, LOOK_AHEAD, RETURN, GrowingArray, Spans, split
from .splitter import Splitter

# The cells of a rough piece. Both are 0 if it is its own token. The end is negative if the rewrite
# has several tokens, so that the others need no search for CR.
_START, _END = 0, 1


class Rewriter:
    """A piece's rewrite is its tokens, with CR between them."""

    def __init__(self, splitter: Splitter) -> None:
        self._rough_characters, self._refine = splitter.rough_characters(), splitter.refiner()
        self._rough, self._rewrites = Interner(cells=2), GrowingArray(np.uint8)
        self._rewrites.extend(np.zeros(1))  # So that no rewrite starts at 0.

    @property
    def nbytes(self) -> int:
        return self._rough.nbytes + self._rewrites.size

    def tokens(self, pieces: Spans, gap: bytes = b"") -> Spans:
        """With `gap`, just that byte lies between the tokens."""
        rewritten, more = self._rewritten(pieces)
        if not gap and not more:
            return pieces
        text = np.empty(len(pieces.data) + pieces.size + more, np.uint8)
        starts, ends = np.empty((2, pieces.size + more // 2 + 1), np.int64)
        count, size = _lay_out(*rewritten, ord(gap or b" "), text, starts, ends)
        return Spans(text[:size], starts[:count], ends[:count])

    def _rewritten(self, pieces: Spans) -> tuple[Spans, int]:
        """Each piece or its rewrite, until the next call. Also the bytes that rewrites take."""
        rows, known = self._rough_characters.holding(pieces), self._rough.end
        ids = self._rough.add(pieces.select(rows))
        if self._rough.end > known:
            self._learn(self._rough.ids(known))
        if not len(rows):
            return pieces, 0
        # In one buffer, a piece and a rewrite are copied alike, and no branch has to be guessed.
        first, end = pieces.starts[0], pieces.ends[-1]
        self._rewrites.size = at = self._rewrites.extend(pieces.data[first:end])
        starts, ends = pieces.starts + (at - first), pieces.ends + (at - first)
        more = _substitute(rows, ids, self._rough.data, starts, ends)
        return Spans(self._rewrites.items, starts, ends), more

    def _learn(self, new: Ids) -> None:
        pieces = self._rough.spans(new).joined(b"\n")
        if (refined := self._refine(pieces)) == pieces:
            return
        data, edges, _ = Spans.of(split(refined, b"\r", line_feeds=True).strings(ending=b"\r"))
        feeds = np.flatnonzero(data[edges] == LF)
        firsts = np.append(0, feeds[:-1] + 1)
        rewrites = Spans(data, edges[firsts], edges[feeds] - (feeds > firsts))
        changed = self._rough.find(rewrites) != new
        at, signs = self._rewrites.extend(data), np.where(feeds - firsts > 1, -1, 1)
        self._rough.cells(_START)[new[changed]] = (at + rewrites.starts)[changed]
        self._rough.cells(_END)[new[changed]] = ((at + rewrites.ends) * signs)[changed]


@kernel
def _substitute(rows: Ids, ids: Ids, rough: Bytes, starts: OutInts, ends: OutInts) -> int:
    size = 0
    for turn in range(len(rows)):
        prefetch_ahead(rough, ids, turn)
        start, end = cell_of(rough, ids[turn], _START), cell_of(rough, ids[turn], _END)
        kept = -(start == 0)
        starts[rows[turn]] = start | starts[rows[turn]] & kept
        ends[rows[turn]] = end | ends[rows[turn]] & kept
        size += abs(end) - start + (start != 0)
    return size


@kernel
def _lay_out(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    gap: int,
    text: OutBytes,
    new_starts: OutInts,
    new_ends: OutInts,
) -> tuple[int, int]:
    """Gives the number of tokens and of bytes."""
    found = size = 0
    for row in range(len(starts)):
        prefetch(data, starts[np.uint64(min(row + LOOK_AHEAD, len(starts) - 1))])
        start, end, several = starts[row], abs(ends[row]), ends[row] < 0
        while True:
            length = (find(data, start, end, RETURN) if several else end) - start
            append_bytes(text, size, data, start, length)
            text[np.uint64(size + length)] = gap
            new_starts[np.uint64(found)], new_ends[np.uint64(found)] = size, size + length
            found, size = found + (length > 0), size + length + (length > 0)
            start += length + 1
            if start > end:
                break
    return found, size
