"""Gives the entries of a list that a text holds, or their categories."""

from collections.abc import Iterator

import numpy as np

from ..compiler.jit import Ints, OutBytes, OutInts, kernel
from ..text.spans import Spans, Strings
from ..text.units import Text
from .entries import offsets_of
from .extractors import NO_UNITS, TOKENS, Extractor, Found, TextExtractor, unit_lengths
from .tokens import TokenReader


class PhraseExtractor(TextExtractor):
    def __init__(self, reader: TokenReader, units: bool) -> None:
        super().__init__(reader, units)
        assert reader.steps.listed
        self._names = Spans.of(reader.steps.listed.names)
        self._are_categories = reader.steps.listed.entries.values is not None
        self.lengths = TOKENS if self._are_categories else reader.steps.listed.lengths
        self._tokens_read = 0
        # For each category, the end of the last place that counted for it.
        self._counted_to = np.zeros(self._names.size * self._are_categories, np.int64)

    def find(self, source: Text) -> Iterator[Found]:
        unit_ends = self._units or self._reader.steps.reach > 0
        for tokens in self._reader.read(source, unit_ends=unit_ends, keyed=False):
            firsts, ends, rows = self._reader.matches(tokens)
            if self._are_categories:
                kept = np.empty(len(rows), bool)
                _outermost(
                    firsts, ends, rows, self._tokens_read, self._counted_to, kept.view(np.uint8)
                )
                firsts, rows = firsts[kept], rows[kept]
                self._tokens_read += tokens.size
            units, words = NO_UNITS, np.array([tokens.size])
            if unit_ends:
                words = unit_lengths(tokens.keys.select(slice(tokens.size)))
            if self._units:
                units = self.unit + np.repeat(np.arange(len(words)), words + 1)[firsts]
            self.unit += len(words) - 1
            yield Found(self._names.select(rows), units, words)


class RowExtractor(Extractor):
    """Gives each row that the list can give, whatever the text."""

    def __init__(self, reader: TokenReader) -> None:
        super().__init__()
        self._reader = reader

    def find(self, source: object) -> Iterator[Found]:
        names = Spans.of(self._names())
        yield Found(names, np.ones(names.size, np.int64), np.array([names.size]))

    def _names(self) -> Strings:
        """Not the entries that stop words rule out."""
        steps = self._reader.steps
        assert steps.listed
        phrases = steps.listed.entries.phrases
        if not steps.stops or steps.listed.entries.values is not None:
            return steps.listed.names
        offsets, (data, starts, ends) = offsets_of(phrases), Spans.of(phrases.flatten())
        places, feed = offsets[1:], len(data)
        text = Spans(
            np.append(data, np.uint8(ord("\n"))),
            np.insert(starts, places, feed),
            np.insert(ends, places, feed + 1),
        )
        stopped = self._reader.examine(text).stopped
        assert stopped is not None
        stopped = np.delete(stopped, places + np.arange(len(places)))
        if steps.stop_edges:
            ruled_out = stopped[offsets[:-1]] | stopped[offsets[1:] - 1]
        else:
            ruled_out = np.diff(np.append(0, np.cumsum(stopped))[offsets]) > 0
        return steps.listed.names.take(np.unique(steps.listed.entry_rows[~ruled_out]))


@kernel
def _outermost(
    firsts: Ints, ends: Ints, rows: Ints, base: int, counted_to: OutInts, kept: OutBytes
) -> None:
    """Keeps the matches that do not lie inside another of their category."""
    start = 0
    for end in range(1, len(firsts) + 1):
        if end == len(firsts) or firsts[end] != firsts[start]:
            for match in range(end - 1, start - 1, -1):  # The longest first.
                row = np.uint64(rows[match])
                kept[match] = base + ends[match] > counted_to[row]
                counted_to[row] = max(counted_to[row], base + ends[match])
            start = end
