"""Where a splitter's tokens are in the text as it was written.

Tokens are made from tidied text, in which accents are composed and what cannot be seen is gone.
So they are found there first, and those places are then traced back.
"""

import functools
import re
import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..compiler.jit import Bytes, Ids, Ints, OutInts, helper, kernel
from ..compiler.machine import load8, signed
from ..text import icu
from ..text.charsets import width
from ..text.spans import LF, Spans, offsets_from, spliced, split, view
from ..text.units import Excerpt
from ..tokenizers import regex
from ..tokenizers.rewriting import Rewriter
from ..tokenizers.splitter import Splitter
from .entries import ends_unit

# Characters whose tidied form may depend on the one before, or that may vanish from between two
# that compose. The last ranges are Japanese and Korean letters that NFKC turns into such.
_LEANING = (
    r"[[:^lccc=0:][:NFC_QC=Maybe:][:M:]\u0640\u00ad[:Bidi_Control:]\u2060\ufeff"
    r"\uff9e-\uffdc\u3131-\u318e]"
)
_KEY_GROUP = re.compile(r"\(\?P?<key>")
_STARTS_WITH_KEY = re.compile(r"(?:\^|\\b|\(\?[a-z]+\))*\(\?P?<key>")

_APOSTROPHE, _SPACE = b"' "
_CURLY, _MODIFIER = (int.from_bytes(mark.encode(), "little") for mark in "\u2019\u02bc")


class Locator:
    """For one thread. It remembers up to `memory` bytes of the pieces that it has seen."""

    def __init__(self, splitter: Splitter, memory: int) -> None:
        self._pattern: str | None = getattr(splitter, "pattern", None)
        # Case changes a token's bytes, but never where it starts or ends.
        self._splitter = splitter if self._pattern else replace(splitter, case="keep")
        self._rewriter: Rewriter | None = None
        self._memory, self._untidy = memory, self._splitter.untidy()

    def locate(self, units: bytes) -> Spans:
        """Each token, and the LF that ends each unit."""
        tidied, changes = self._tidied(units)
        if self._pattern:
            starts, ends = _matches(tidied, self._pattern)
        else:
            starts, ends = self._words(units, tidied)
        return Spans(view(units), *(changes.traced(starts, ends) if changes else (starts, ends)))

    def _words(self, units: bytes, tidied: bytes) -> tuple[Ints, Ints]:
        if not self._rewriter or self._rewriter.nbytes > self._memory:
            self._rewriter = Rewriter(self._splitter)
        [pieces] = self._splitter.cut(Excerpt([units]), unit_ends=True)
        words = self._rewriter.tokens(pieces)
        if words is pieces and tidied is units:
            return words.starts, words.ends
        starts, ends = np.empty((2, words.size), np.int64)
        _align(*words, view(tidied), starts, ends)
        return starts, ends

    def _tidied(self, units: bytes) -> tuple[bytes, "_Changes | None"]:
        if units.isascii() or not len(places := self._untidy.places(data := view(units))):
            return units, None
        starts, ends = np.empty((2, len(places)), np.int64)
        clusters = Spans(data, starts, ends)
        clusters = clusters.select(slice(_clusters(data, places, _leaning(), starts, ends)))
        text = self._splitter.tidied(clusters.joined(b"\n"))
        feeds = np.flatnonzero(view(text) == LF)
        new = Spans(view(text), np.append(0, feeds[:-1] + 1), feeds)
        changed = np.flatnonzero(pc.not_equal(clusters.strings(), new.strings()))
        if not len(changed):
            return units, None
        old, new = clusters.select(changed), new.select(changed)
        tidied = spliced(old, new)
        offsets = offsets_from(tidied.lengths)
        # A first change of nothing into nothing spares `traced` a special case.
        columns = old.starts, old.ends, offsets[1:-1:2], offsets[2::2]
        return tidied.joined(), _Changes(*(np.append(0, column) for column in columns))


class _Changes(NamedTuple):
    """Each stretch that was changed: where it was, and where what became of it is."""

    old_starts: Ints
    old_ends: Ints
    starts: Ints
    ends: Ints

    def traced(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """A token that has any part of a changed stretch has all of it."""

        def trace(places: Ints, inside: Ints, past: int) -> Ints:
            last = self.starts.searchsorted(places, "right") - 1
            after = places - self.ends[last]
            return np.where(after < 0, inside[last], self.old_ends[last] + after + past)

        return trace(starts, self.old_starts, 0), trace(ends - 1, self.old_ends, 1)


def _matches(text: bytes, pattern: str) -> tuple[Ints, Ints]:
    lines = split(text, b"\r", line_feeds=True)
    feeds, lines = lines.starts[is_feed := ends_unit(lines)], lines.select(~is_feed)
    # A key comes back in its line, between two marks. The line end closes any comment.
    whole, firsts = regex.matches(lines, f"(?<key>{_KEY_GROUP.sub('(?:', pattern)}(?x)\n)")
    shifts = (lines.starts - offsets_from(lines.lengths)[:-1]).repeat(np.diff(firsts))
    starts = whole.starts - 2 * np.arange(whole.size) - 1 + shifts
    lengths = whole.lengths
    if regex.has_key(pattern):
        keys, _ = regex.matches(lines, pattern)
        # The engine does not say where a group is, so it is looked for from its own side.
        find = bytes.find if _STARTS_WITH_KEY.match(pattern) else bytes.rfind
        both = (spans.strings().view(pa.large_binary()).to_pylist() for spans in (whole, keys))
        starts, lengths = starts + np.fromiter(map(find, *both), np.int64), keys.lengths
    starts, ends = starts[lengths > 0], (starts + lengths)[lengths > 0]
    places = starts.searchsorted(feeds)
    return np.insert(starts, places, feeds), np.insert(ends, places, feeds + 1)


@functools.cache
def _leaning() -> Bytes:
    """A flag for each code point."""
    flags = np.zeros(sys.maxunicode + 1, np.uint8)
    for run in icu.ranges(_LEANING):
        flags[run.start : run.stop] = 1
    return flags


@helper
def _leans(data: Bytes, at: int, leaning: Bytes) -> bool:
    size = width(data[at])
    point = signed(data[at]) & (0xFF >> size + (size > 1))
    for more in range(at + 1, at + size):
        point = point << 6 | data[more] & 0x3F
    return leaning[point] != 0


@kernel
def _clusters(data: Bytes, places: Ids, leaning: Bytes, starts: OutInts, ends: OutInts) -> int:
    """The least stretches around these places that are tidied alike whatever is beside them."""
    found = done = 0
    for place in places:
        start = signed(place)
        if start < done:
            continue
        done = start + width(data[start])
        while start and _leans(data, start, leaning) and data[start - 1] > _SPACE:
            start -= 1
            while data[start] & 0xC0 == 0x80:
                start -= 1
        while done < len(data) and _leans(data, done, leaning):
            done += width(data[done])
        starts[found], ends[found] = start, done
        found += 1
    return found


@helper
def _end_of(words: Bytes, start: int, end: int, text: Bytes, at: int) -> int:
    """Of this word if it starts at `at`, or else 0. Its apostrophes may have been curly."""
    for place in range(start, end):
        ahead, is_apostrophe = load8(text, at), words[place] == _APOSTROPHE
        if ahead & 0xFF == words[place]:
            at += 1
        elif is_apostrophe and (ahead & 0xFFFFFF == _CURLY or ahead & 0xFFFF == _MODIFIER):
            at += width(ahead & 0xFF)
        else:
            return 0
    return at


@kernel
def _align(
    words: Bytes, firsts: Ints, lasts: Ints, text: Bytes, starts: OutInts, ends: OutInts
) -> None:
    """Nothing between two words looks like the second, so its first place is the right one."""
    at = 0
    for word in range(len(firsts)):
        end = _end_of(words, firsts[word], lasts[word], text, at)
        while not end and text[at] != LF:
            at += 1
            end = _end_of(words, firsts[word], lasts[word], text, at)
        starts[word], ends[word] = at, max(at, end)
        at = ends[word]
