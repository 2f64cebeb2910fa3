"""Unicode word boundaries (UAX #29), as ICU finds them.

ICU is slow beside a kernel, so it sees shapes, not pieces. To the boundary rules a run of plain
letters is the same as one letter, and likewise digits: `"Who's` and `"it'll` are both `"a'a`.
"""

import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..compiler.jit import Bytes, Ids, Ints, OutBytes, OutInts, helper, kernel
from ..table.interner import Interner
from ..text import icu
from ..text.charsets import ASTRAL_PLANES, CharacterSet, basic_plane, in_set, width
from ..text.spans import CR, LF, GrowingArray, Spans, Strings, buffers, split, view

# What becomes of the text that a byte of a shape stands for.
_DROP, _KEEP, _START_WORD = 0, 1, 2

_LETTER, _DIGIT = ord("a"), ord("0")


@functools.cache
def plain_letters() -> CharacterSet:
    """Latin, Greek and Cyrillic letters. All are of the word-break class ALetter."""
    letters = filter(str.isalpha, map(chr, [*range(0x530), *range(0x1E00, 0x2000)]))
    return CharacterSet.of(letters)


class Segmenter:
    def __init__(self, locale: str | None) -> None:
        self._locale = locale
        self._shapes = Interner()  # Each with the place of its first byte's fate.
        self._fates = GrowingArray(np.uint8)

    def words(self, pieces: bytes) -> bytes:
        """Keeps the segments that have a letter or digit, and puts CR before each."""
        data = view(pieces)
        shaped, sources = np.empty(len(data), np.uint8), np.empty(len(data) + 1, np.int64)
        size = _shape(data, plain_letters().flags, shaped, sources)
        shapes = split(shaped[:size].tobytes(), b"", line_feeds=True)
        known = self._shapes.end
        ids = self._shapes.add(shapes)
        self._learn(self._shapes.ids(known))
        words = np.empty(2 * len(data), np.uint8)
        fates = self._fates.items, self._shapes.cells()[ids], shapes.lengths
        return words[: _apply(data, sources, *fates, words)].tobytes()

    def _learn(self, ids: Ids) -> None:
        if not len(ids):
            return
        text, starts = buffers(self._shapes.spans(ids).strings(ending=b"\n"))
        segments = icu.segments(text.tobytes(), icu.WORDS, self._locale)
        fates = np.empty(len(text), np.uint8)
        _write_fates(segments.lengths, _are_words(segments), fates)
        self._shapes.cells()[ids] = self._fates.extend(fates) + starts[:-1]


def _are_words(segments: Spans) -> Bytes:
    """1 for each segment that has a letter or digit."""
    are_words = np.zeros(segments.size, np.uint8)
    are_words[_letters_and_digits().holding(segments)] = 1
    if len(astral := ASTRAL_PLANES.holding(segments)):
        are_words[astral] = _has_letter_or_digit(segments.select(astral).strings())
    return are_words


@functools.cache
def _letters_and_digits() -> CharacterSet:
    characters = pa.array(list(basic_plane(bool)), pa.large_string())
    return CharacterSet.of(characters.filter(_has_letter_or_digit(characters)).to_pylist())


def _has_letter_or_digit(strings: Strings) -> pa.BooleanArray:
    return pc.match_substring_regex(strings, r"[\pL\pN]")


@kernel
def _write_fates(lengths: Ints, are_words: Bytes, fates: OutBytes) -> None:
    at = 0
    for segment in range(len(lengths)):
        for place in range(at, at + lengths[segment]):
            fates[np.uint64(place)] = _KEEP * are_words[segment]
        fates[np.uint64(at)] = _START_WORD * are_words[segment]
        at += lengths[segment]


@helper
def _stand_in(data: Bytes, at: int, letters: Bytes) -> int:
    if _DIGIT <= data[at] <= _DIGIT + 9:
        return _DIGIT
    return _LETTER if data[at] & 0xC0 != 0x80 and in_set(data, at, letters) else 0


@kernel
def _shape(data: Bytes, letters: Bytes, shaped: OutBytes, sources: OutInts) -> int:
    """Writes the shapes, and for each of their bytes the place in `data` that it came from."""
    size = at = previous = 0
    while at < len(data):
        stand_in = _stand_in(data, at, letters)
        shaped[size], sources[size] = stand_in or data[at], at
        size += not stand_in or stand_in != previous
        previous = stand_in
        at += width(data[at]) if stand_in else 1
    sources[size] = at
    return size


@kernel
def _apply(
    data: Bytes, sources: Ints, fates: Bytes, firsts: Ints, lengths: Ints, words: OutBytes
) -> int:
    size = at = 0
    for shape in range(len(firsts)):
        for place in range(firsts[shape], firsts[shape] + lengths[shape]):
            if fates[place] == _START_WORD:
                words[size] = CR
                size += 1
            if fates[place] != _DROP or data[sources[at]] == LF:
                for source in range(sources[at], sources[at + 1]):
                    words[size] = data[source]
                    size += 1
            at += 1
    return size
