"""Sentences, as ICU finds them when a single line end is a space."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from ...base.errors import BeamcountError
from ...base.limits import MAX_TOKEN_BYTES, too_long
from ..compiler.jit import Bytes, Ints, kernel
from . import icu
from .blocks import Limit, take_whole
from .charsets import CharacterSet, in_set
from .spans import Spans, view
from .units import as_paragraphs

_ABBREVIATION_BYTES = 32  # More than the longest that ICU has, with its space.

_LIMIT = Limit(
    MAX_TOKEN_BYTES, lambda size: BeamcountError(too_long("a sentence without a letter", size))
)


def sentence_ends(paragraphs: bytes, locale: str | None) -> Ints:
    """Where each ends, in text whose LFs end paragraphs and whose CRs are only spaces."""
    rules = locale and f"{icu.language(locale)}@ss=standard"
    segments = icu.segments(paragraphs.replace(b"\r", b" "), icu.SENTENCES, rules)
    return segments.ends - (len(segments.data) - len(paragraphs))


def as_sentences(blocks: Iterable[bytes], locale: str | None) -> Iterator[bytes]:
    """Turns the LF of each line into CR, and adds an LF after each sentence."""
    before = b""  # The end of what has been given: an abbreviation may begin in it.

    def take(data: bytes, is_last: bool) -> tuple[bytes, int]:
        nonlocal before
        text, start = before + data, len(before)
        stop = len(text) if is_last else max(_anchor_before(text, len(text)), start)
        ends = sentence_ends(text, locale)
        ends = ends[(start < ends) & (ends <= stop)]
        before = text[_anchor_before(text, stop) : stop]
        lines = view(text.replace(b"\n", b"\r"))
        sentences = Spans(lines, np.append(start, ends), np.append(ends, stop))
        return sentences.joined(b"\n")[:-1], stop - start

    # The last block of paragraphs is an LF of their own, and no line of the source.
    paragraphs = (block for block, _ in itertools.pairwise(as_paragraphs(blocks)))
    return filter(None, take_whole(paragraphs, take, _LIMIT))


def _anchor_before(text: bytes, end: int) -> int:
    """A letter or LF, an abbreviation's length before `end` or more. No rule looks past one."""
    anchors = CharacterSet.matching(r"[[[:SB=Lower:][:SB=Upper:][:SB=OLetter:]\n]&[\u0000-\uffff]]")
    return _last_member(view(text), end - _ABBREVIATION_BYTES, anchors.flags)


@kernel
def _last_member(data: Bytes, end: int, members: Bytes) -> int:
    for at in range(end, 0, -1):
        if data[at] & 0xC0 != 0x80 and in_set(data, at, members):
            return at
    return 0
