"""Sentences, as ICU finds them when a single line end is a space."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from ...base.errors import BeamcountError
from ...base.limits import MAX_TOKEN_BYTES, too_long
from ..compiler.jit import Bytes, Ids, Ints, OutInts, helper, kernel
from ..compiler.machine import signed
from . import icu
from .blocks import Limit, take_whole
from .charsets import CharacterSet, in_set, width
from .spans import Spans, buffers, view
from .units import as_paragraphs

_ABBREVIATION_BYTES = 16  # More than the longest that ICU has, with its space.

# A sentence can end only just after a stop, and no rule looks past an anchor.
_STOPS = r"[[:SB=STerm:][:SB=ATerm:][:SB=Sep:]\n{}]"
_GREEK_STOPS = r";\u037e"
_ANCHORS = r"[[[:SB=Lower:][:SB=Upper:][:SB=OLetter:]\n]&[\u0000-\uffff]]"

_LIMIT = Limit(
    MAX_TOKEN_BYTES, lambda size: BeamcountError(too_long("a sentence without a letter", size))
)


def _sentence_ends(paragraphs: bytes, locale: str | None) -> Ints:
    """Where each ends, in text whose LFs end paragraphs and whose CRs are only spaces."""
    if not paragraphs:
        return np.zeros(0, np.int64)
    language = locale and icu.language(locale)
    data = view(paragraphs)
    stops = CharacterSet.matching(_STOPS.format(_GREEK_STOPS * (language == "el"))).places(data)
    # ICU is slow beside a kernel, so it sees only the text around the stops.
    starts, ends = np.empty((2, len(stops) + 1), np.int64)
    reach = _ABBREVIATION_BYTES if language else 1
    found = _around(data, stops, CharacterSet.matching(_ANCHORS).flags, reach, starts, ends)
    short, offsets = buffers(Spans(data, starts[:found], ends[:found]).strings())
    rules = language and f"{language}@ss=standard"
    lengths = icu.segments(short.tobytes().replace(b"\r", b" "), icu.SENTENCES, rules).lengths
    short_ends = np.cumsum(lengths)
    return short_ends + (starts[:found] - offsets[:-1])[np.searchsorted(offsets, short_ends) - 1]


def as_sentences(blocks: Iterable[bytes], locale: str | None) -> Iterator[bytes]:
    """Turns the LF of each line into CR, and adds an LF after each sentence."""
    before = b""  # The end of what has been given: an abbreviation may begin in it.

    def take(data: bytes, is_last: bool) -> tuple[bytes, int]:
        nonlocal before
        text, start = before + data, len(before)
        stop = len(text) if is_last else max(_anchor_before(text, len(text)), start)
        ends = _sentence_ends(text, locale)
        ends = ends[(start < ends) & (ends <= stop)]
        before = text[_anchor_before(text, stop) : stop]
        lines = view(text.replace(b"\n", b"\r"))
        sentences = Spans(lines, np.append(start, ends), np.append(ends, stop))
        return sentences.joined(b"\n")[:-1], stop - start

    # The last block of paragraphs is an LF of their own, and no line of the source.
    paragraphs = (block for block, _ in itertools.pairwise(as_paragraphs(blocks)))
    return filter(None, take_whole(paragraphs, take, _LIMIT))


def _anchor_before(text: bytes, end: int) -> int:
    """One that is at least an abbreviation's length before `end`, or else 0."""
    return _last_anchor(
        view(text), CharacterSet.matching(_ANCHORS).flags, end - _ABBREVIATION_BYTES
    )


@kernel
def _last_anchor(data: Bytes, anchors: Bytes, at: int) -> int:
    return _back_to_anchor(data, anchors, at, 0)


@helper
def _back_to_anchor(data: Bytes, anchors: Bytes, at: int, least: int) -> int:
    while at > least and (data[at] & 0xC0 == 0x80 or not in_set(data, at, anchors)):
        at -= 1
    return max(at, least)


@kernel
def _around(
    data: Bytes, stops: Ids, anchors: Bytes, reach: int, starts: OutInts, ends: OutInts
) -> int:
    """From an anchor at least `reach` before each stop, and before the end, to the next anchor."""
    found = end = 0
    for index in range(len(stops) + 1):
        stop = signed(stops[index]) if index < len(stops) else len(data)
        start = _back_to_anchor(data, anchors, stop - reach, end)
        if start > end or not found:
            starts[found] = start
            found += 1
        if stop >= end:
            end = stop
            while end < len(data) and not in_set(data, end, anchors):
                end += width(data[end])
            end += width(data[end]) if end < len(data) else 0
        ends[found - 1] = end
    return found
