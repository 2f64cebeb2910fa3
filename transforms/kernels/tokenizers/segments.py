"""Unicode word boundaries (UAX #29), as ICU finds them.

ICU is slow beside a kernel, so it sees shapes, not pieces. To the boundary rules a run of plain
letters is the same as one letter, and likewise digits: `"Who's` and `"it'll` are both `"a'a`.
"""

import numpy as np
import pyarrow.compute as pc

from ..compiler.jit import Bytes, Ids, Ints, OutBytes, OutInts, helper, kernel
from ..table.interner import Interner
from ..text import icu
from ..text.charsets import ASTRAL_PLANES, CharacterSet, in_set, width
from ..text.spans import CR, LF, GrowingArray, Spans, as_bytes, buffers, split, view

# What becomes of the text that a byte of a shape stands for.
_DROP, _KEEP, _START_WORD = 0, 1, 2

_LETTER, _DIGIT, _UNDERSCORE, _APOSTROPHE = b"a0_'"

_LETTERS_AND_DIGITS = "[[:L:][:N:]]"


def plain_letters() -> CharacterSet:
    """Latin, Greek and Cyrillic letters. All are of the word-break class ALetter."""
    return CharacterSet.matching(r"[[:L:]&[a-zA-Z\u0080-\u052f\u1e00-\u1fff]-[\u02bc]]")


class Segmenter:
    def __init__(self, *, apostrophes: bool = False) -> None:
        """With `apostrophes`, one that comes right after a word is kept, as a word of its own."""
        self._apostrophes = apostrophes
        self._shapes = Interner()  # Each with the place of its first byte's fate.
        self._fates = GrowingArray(np.uint8)

    def words(self, pieces: bytes) -> bytes:
        """The segments that have a letter or digit, less outer underscores, each after a CR."""
        data = view(pieces)
        shaped, sources = np.empty(len(data), np.uint8), np.empty(len(data) + 1, np.int64)
        size = _shape(data, plain_letters().flags, shaped, sources)
        shapes = split(shaped[:size], b"", line_feeds=True)
        known = self._shapes.end
        ids = self._shapes.add(shapes)
        self._learn(self._shapes.ids(known))
        words = np.empty(2 * len(data), np.uint8)
        fates = self._fates.items, self._shapes.cells()[ids], shapes.lengths
        return as_bytes(words[: _apply(data, sources, *fates, words)])

    def _learn(self, ids: Ids) -> None:
        if not len(ids):
            return
        text, starts = buffers(self._shapes.spans(ids).strings(ending=b"\n"))
        segments = icu.segments(text.tobytes(), icu.WORDS)
        fates = np.empty(len(text), np.uint8)
        _write_fates(text, segments.lengths, _are_words(segments), self._apostrophes, fates)
        self._shapes.cells()[ids] = self._fates.extend(fates) + starts[:-1]


def _are_words(segments: Spans) -> Bytes:
    """1 for each segment that has a letter or digit."""
    are_words = np.zeros(segments.size, np.uint8)
    are_words[CharacterSet.matching(_LETTERS_AND_DIGITS).holding(segments)] = 1
    if len(astral := ASTRAL_PLANES.holding(segments)):
        wanted = icu.regex_class(_LETTERS_AND_DIGITS)
        are_words[astral] = pc.match_substring_regex(segments.select(astral).strings(), wanted)
    return are_words


@kernel
def _write_fates(
    text: Bytes, lengths: Ints, are_words: Bytes, apostrophes: bool, fates: OutBytes
) -> None:
    fates[:] = _DROP
    at = 0
    for segment in range(len(lengths)):
        start, end = at, at + lengths[segment]
        at = end
        if are_words[segment]:
            while text[start] == _UNDERSCORE:
                start += 1
            while text[end - 1] == _UNDERSCORE:
                end -= 1
            fates[start:end] = _KEEP
            fates[start] = _START_WORD
        elif apostrophes and start and text[start] == _APOSTROPHE and fates[start - 1] != _DROP:
            fates[start] = _START_WORD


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
