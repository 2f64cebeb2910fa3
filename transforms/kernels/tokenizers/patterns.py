"""Words as a pattern's matches. Polars brings Rust's engine: Unicode classes, no backtracking."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.errors import UsageError
from ...base.limits import MAX_RECORD_BYTES
from ..text.blocks import after_last, recut
from ..text.charsets import CharacterSet
from ..text.spans import LF, Spans, Strings, one_string, split, view
from ..text.unicode import ASCII_SPACES, compose
from ..text.units import Text
from .splitter import Refiner, Splitter, cut_at_spaces

# Patterns that plainly can match no ASCII space and no line's edge.
_INSIDE_A_PIECE = re.compile(
    r"""(?: \(\?[:i]                             # a plain group, or case-blind matching
          | \\(?:[wdb]|[!-/:-@\[-`{-~])          # \w, \d, \b and escaped punctuation
          | \\p(?:[LMNP]|\{[LMNP][a-z]?\})       # letters, marks, numbers, punctuation
          | (?!\(\?|\[:|(?<=\(\?i)[^:)]) [^\0- .^$\\]
        )+""",
    re.VERBOSE,
)


def pattern_splitter(pattern: str, case: str, locale: str | None) -> Splitter:
    kind = _PiecePattern if _INSIDE_A_PIECE.fullmatch(pattern) else _LinePattern
    return kind(pattern=pattern, case=case, locale=locale)


def _matches(lines: Strings, pattern: str) -> Any:
    import polars as pl  # Only here, since it takes a tenth of a second.

    found = pl.Series(lines).str.extract_all(pattern)
    return found.to_arrow(compat_level=pl.CompatLevel.oldest())


@dataclass(frozen=True, kw_only=True)
class _LinePattern(Splitter):
    pattern: str

    def __post_init__(self) -> None:
        import polars as pl

        super().__post_init__()
        if not self.pattern:
            raise UsageError("`pattern` is empty")
        try:
            _matches(one_string(b""), self.pattern)
        except pl.exceptions.PolarsError as error:
            why = str(error).rpartition("error: ")[2].splitlines()[0]
            raise UsageError(f"`pattern` {self.pattern} is not valid: {why}") from None

    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        limit = text.limit("a line", MAX_RECORD_BYTES)
        for block in recut(text.blocks(), after_last(b"\r\n"), limit):
            yield self._search(block, unit_ends)

    def _search(self, block: bytes, unit_ends: bool) -> Spans:
        lines = split(compose(block), b"\r", line_feeds=True)
        is_feed = lines.data[lines.starts] == LF
        found = _matches(lines.select(~is_feed).strings(), self.pattern)
        matches = Spans.of(found.flatten())
        if unit_ends:
            places, feed = found.offsets.to_numpy()[np.cumsum(~is_feed)[is_feed]], len(matches.data)
            scattered = Spans(
                np.append(matches.data, view(b"\n")),
                np.insert(matches.starts, places, feed),
                np.insert(matches.ends, places, feed + 1),
            )
            matches = Spans.of(scattered.strings())
        return matches.select(matches.starts < matches.ends)


class _PiecePattern(_LinePattern):
    """Searches each distinct piece once, which finds the same matches in far less text."""

    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        return cut_at_spaces(text, ASCII_SPACES, unit_ends)

    def rough_characters(self) -> CharacterSet:
        return ~CharacterSet.of("\n")

    def refiner(self) -> Refiner:
        change_case = super().refiner()
        return lambda pieces: change_case(self._tokens(pieces))

    def _tokens(self, pieces: bytes) -> bytes:
        """Line feeds match too, so one search does for all the pieces."""
        found = _matches(one_string(compose(pieces)), f"\n|(?:{self.pattern})")
        return Spans.of(found.flatten()).joined(b"\r")
