"""Finds the phrases of a list."""

import functools
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...base.errors import BeamcountError
from ...base.limits import MAX_N
from ..compiler.jit import Ids, Ints, OutInts, kernel
from ..table.arena import MISSING
from ..table.interner import Interner
from ..text.spans import LF, Spans, view
from ..tokenizers.rewriting import Rewriter
from ..tokenizers.splitter import Splitter
from .extractors import NO_UNITS, Found, GramExtractor, unit_lengths
from .wordlist import WordList


class _Phrases(NamedTuple):
    endings: Interner  # The whole phrases come first. CR is between words.
    whole: int  # Their ids are below this.
    longest: int


class PhraseExtractor(GramExtractor):
    """Starts from each word, and grows a match leftward while it is the ending of some phrase."""

    def __init__(
        self,
        splitter: Splitter,
        phrases: WordList,
        stops: Interner | None,
        units: bool,
        memory: int,
    ) -> None:
        self._phrases = _phrase_index(phrases, splitter, stops)
        longest = range(self._phrases.longest, self._phrases.longest + 1)
        super().__init__(splitter, longest, stops, units, memory)
        self.lengths = range(1, longest.stop)
        self._gap = b"\r"  # Not a space, which a pattern's tokens may hold.

    def _keys_among(self, tokens: Spans, skip: int) -> Found:
        first_unit, candidates = self.unit, tokens.select(slice(skip, None))
        words = unit_lengths(candidates)
        self.unit += len(words) - 1
        lasts, matches = np.arange(skip, tokens.size), []
        starts, ends, whole = np.empty((3, len(lasts)), np.int64)
        for size in range(1, self._phrases.longest + 1):
            ids = self._phrases.endings.find(candidates)
            outputs = lasts, starts, ends, whole
            alive, found = _grow(*tokens[1:], ids, self._phrases.whole, size, *outputs)
            matches.append((whole[:found] - size + 1, whole[:found].copy()))
            candidates = Spans(tokens.data, starts[:alive], ends[:alive])
        firsts, lasts = map(np.concatenate, zip(*matches, strict=True))
        units = NO_UNITS
        if self._units:
            order = np.argsort(lasts, kind="stable")
            firsts, lasts = firsts[order], lasts[order]
            units = first_unit + np.cumsum(tokens.data[tokens.starts[skip:]] == LF)[lasts - skip]
        phrases = Spans(tokens.data, tokens.starts[firsts], tokens.ends[lasts])
        data, starts, ends = Spans.of(phrases.strings())
        return Found(Spans(view(data.tobytes().replace(b"\r", b" ")), starts, ends), units, words)


@kernel
def _grow(
    starts: Ints,
    ends: Ints,
    ids: Ids,
    whole_below: int,
    size: int,
    lasts: OutInts,
    grown_starts: OutInts,
    grown_ends: OutInts,
    whole: OutInts,
) -> tuple[int, int]:
    """Takes candidates of `size` words, by their last word. Gives how many grow, and are whole."""
    alive = found = 0
    for at in range(len(ids)):
        last, kept = lasts[at], np.uint64(alive)
        lasts[kept] = whole[np.uint64(found)] = last
        grown_starts[kept] = starts[np.uint64(max(last - size, 0))]
        grown_ends[kept] = ends[np.uint64(last)]
        alive += (ids[at] != MISSING) & (last >= size)
        found += (ids[at] != MISSING) & (ids[at] < whole_below)
    return alive, found


@functools.lru_cache(maxsize=4)
def _phrase_index(listed: WordList, splitter: Splitter, stops: Interner | None) -> _Phrases:
    rewriter = Rewriter(splitter)
    blocks = (rewriter.tokens(pieces).strings() for pieces in splitter.cut(listed, unit_ends=True))
    line_feed = pa.array(["\n"], pa.large_string())
    tokens = Spans.of(pa.concat_arrays([line_feed, *blocks]))
    data, starts, ends = Spans.of(tokens.strings(ending=b"\r"))
    is_edge = data[starts] == LF
    edges = np.flatnonzero(is_edge)
    barriers = np.cumsum(is_edge | (stops.find(tokens) != MISSING if stops else False))
    usable = (np.diff(edges) > 1) & (np.diff(barriers[edges]) == 1)
    sizes, lasts = np.diff(edges)[usable] - 1, edges[1:][usable] - 1
    if (longest := int(sizes.max(initial=1))) > MAX_N:
        raise BeamcountError(f"a phrase has {longest} words, and the limit is {MAX_N}")
    index = Interner()
    index.add(Spans(data, starts[lasts - sizes + 1], ends[lasts] - 1))
    whole = index.end
    for size in range(1, longest):
        tails = lasts[sizes > size]
        index.add(Spans(data, starts[tails - size + 1], ends[tails] - 1))
    return _Phrases(index, whole, longest)
