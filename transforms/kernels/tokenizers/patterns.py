"""Words as a pattern's matches, in the syntax of Rust's engine."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.errors import UsageError
from ...base.limits import MAX_RECORD_BYTES
from ..compiler.jit import Bytes, OutInts, kernel
from ..compiler.machine import between64
from ..text.blocks import after_last, recut
from ..text.charsets import CharacterSet
from ..text.spans import LF, Spans, one_string, split, split_at, view
from ..text.unicode import ASCII_SPACES
from ..text.units import Text
from . import regex
from .splitter import Refiner, Splitter, blocks_between_spaces, cut_at_spaces
from .words import SpacedWords

# Patterns that plainly can match no ASCII space and no line's edge.
_INSIDE_A_PIECE = re.compile(
    r"""(?: \(\?(?:[:i]|P?<\w+>)                 # a plain or named group, or case-blind matching
          | \\(?:[wdb]|[!-/:-@\[-`{-~])          # \w, \d, \b and escaped punctuation
          | \\p(?:[LMNP]|\{[LMNP][a-z]?\})       # letters, marks, numbers, punctuation
          | (?!\(\?|\[:|(?<=\(\?i)[^:)]) [^\0- .^$\\]
        )+""",
    re.VERBOSE,
)
# One class and a plus, such as [A-Za-z]+.
_RUN = re.compile(r"(?:\(\?i\))?(?:\[(?:[^\[\]\\]|\\.)+\]|\\[wdS]|\\p(?:\w|\{\w+\}))\+")

_SPACE = ord(" ")


def pattern_splitter(pattern: str, **spelling: Any) -> Splitter:
    if not pattern:
        raise UsageError("`pattern` is empty")
    regex.has_key(pattern)  # Which refuses one that is not valid.
    if _RUN.fullmatch(pattern) and all(c in _outside(pattern) for c in ASCII_SPACES.decode()):
        return _RunPattern(pattern=pattern, **spelling)
    kind = _PiecePattern if _INSIDE_A_PIECE.fullmatch(pattern) else _LinePattern
    return kind(pattern=pattern, **spelling)


@dataclass(frozen=True, kw_only=True)
class _LinePattern(Splitter):
    pattern: str

    @property
    def entries_are_keys(self) -> bool:
        return regex.has_key(self.pattern)

    @property
    def has_spaces(self) -> bool:
        return True

    def for_entries(self) -> Splitter:
        if not self.entries_are_keys:
            return self
        spelling = {name: value for name, value in vars(self).items() if name != "pattern"}
        if self.has_spaces:
            return _LinePattern(pattern=r"\S(?:.*\S)?", **spelling)
        return SpacedWords(**spelling)

    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        limit = text.limit("a line", MAX_RECORD_BYTES)
        for block in recut(text.blocks(), after_last(b"\r\n"), limit):
            yield self._search(block, unit_ends)

    def _search(self, block: bytes, unit_ends: bool) -> Spans:
        lines = split(self.tidied(block), b"\r", line_feeds=True)
        is_feed = lines.data[lines.starts] == LF
        matches, firsts = regex.matches(lines.select(~is_feed), self.pattern)
        if unit_ends:
            places, feed = firsts[np.cumsum(~is_feed)[is_feed]], len(matches.data)
            scattered = Spans(
                np.append(matches.data, view(b"\n")),
                np.insert(matches.starts, places, feed),
                np.insert(matches.ends, places, feed + 1),
            )
            matches = Spans.of(scattered.strings())
        return matches.select(matches.starts < matches.ends)


class _PiecePattern(_LinePattern):
    """Searches each distinct piece once, which finds the same matches in far less text."""

    @property
    def has_spaces(self) -> bool:
        return False

    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        return cut_at_spaces(text, ASCII_SPACES, unit_ends)

    def rough_characters(self) -> CharacterSet:
        return ~CharacterSet.of("\n")

    def refiner(self) -> Refiner:
        change_case = super().refiner()
        return lambda pieces: change_case(self._search(pieces, unit_ends=True).joined(b"\r"))


class _RunPattern(_PiecePattern):
    """Cuts at each ASCII character outside the class, so a piece that is all ASCII is a match."""

    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        for block in blocks_between_spaces(text, ASCII_SPACES):
            gaps, totals = _outside(self.pattern).marks(data := view(block))
            _spare_those_before_wide(data, gaps)
            yield split_at(data, gaps, totals[-1], line_feeds=unit_ends)

    def rough_characters(self) -> CharacterSet:
        return Splitter.rough_characters(self) | CharacterSet.matching("[:^ASCII:]")


@functools.cache
def _outside(pattern: str) -> CharacterSet:
    """The ASCII that is not in a pattern's class, and LF."""
    every = bytes(range(0x80))
    found, _ = regex.matches(Spans.of(one_string(every)), pattern)
    return CharacterSet.of(every.translate(None, found.joined()).decode() + "\n")


@kernel
def _spare_those_before_wide(data: Bytes, gaps: OutInts) -> None:
    """Punctuation and the wider character after it may compose."""
    for window in range(len(gaps)):
        if 64 * window < len(data):
            before_wide = between64(data, 64 * window + 1, 0x80, 0xFF)
            gaps[window] &= ~(before_wide & between64(data, 64 * window, _SPACE + 1, 0x7F))
