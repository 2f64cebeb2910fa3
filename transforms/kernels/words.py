"""Words: between white space, between Unicode's word boundaries, or as a pattern matches."""

import string
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from beamcount.transforms.errors import UsageError, require_choice
from beamcount.transforms.kernels.blocks import after_last, recut
from beamcount.transforms.kernels.jit import Bytes
from beamcount.transforms.kernels.segments import Segmenter
from beamcount.transforms.kernels.spans import Spans, Strings, split, view
from beamcount.transforms.kernels.splitter import Refiner, Splitter
from beamcount.transforms.kernels.text import Text
from beamcount.transforms.kernels.unicode import (
    ASCII_SPACES,
    character_set,
    compose,
    replace_wide_spaces,
    untidy,
)
from beamcount.transforms.limits import MAX_RECORD_BYTES, MAX_TOKEN_BYTES

_STRING_TOKENIZER_SPACES = b" \t\f\r"


def word_splitter(
    *,
    tokenizer: str | None = None,
    pattern: str | None = None,
    case: str = "keep",
    locale: str | None = None,
    hadoop: bool = False,
) -> Splitter:
    """The splitter for these options, which it checks."""
    if pattern is not None and tokenizer is not None:
        raise UsageError("--pattern and --tokenizer each say what a word is: give one")
    if hadoop and (pattern is not None or tokenizer == "unicode"):
        raise UsageError("--hadoop has its own words, so --pattern and --tokenizer do not apply")
    if locale is not None and case == "keep" and tokenizer != "unicode":
        raise UsageError("--locale has no meaning without --case or --tokenizer unicode")
    if pattern is not None:
        return PatternWords(pattern=pattern, case=case, locale=locale)
    require_choice("--tokenizer", tokenizer or "whitespace", ("whitespace", "unicode"))
    kind = UnicodeWords if tokenizer == "unicode" else SpacedWords
    return kind(case=case, locale=locale, hadoop=hadoop)


class SpacedWords(Splitter):
    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        spaces = _STRING_TOKENIZER_SPACES if self.hadoop else ASCII_SPACES
        limit = text.limit("text without a space", MAX_TOKEN_BYTES)
        for block in recut(text.blocks(), after_last(spaces + b"\n"), limit):
            yield split(block, spaces, line_feeds=unit_ends)

    def rough_characters(self) -> Bytes:
        return super().rough_characters() | (0 if self.hadoop else untidy())

    def refiner(self) -> Refiner:
        change_case = super().refiner()
        return lambda pieces: change_case(replace_wide_spaces(compose(pieces), b"\r"))


class UnicodeWords(SpacedWords):
    def rough_characters(self) -> Bytes:
        plain = character_set(string.ascii_letters + string.digits, astral=False)
        return Splitter.rough_characters(self) | 1 - plain

    def refiner(self) -> Refiner:
        segmenter, change_case = Segmenter(self.locale), Splitter.refiner(self)

        def refine(pieces: bytes) -> bytes:
            pieces = replace_wide_spaces(compose(pieces), b"\r").replace("\u2019".encode(), b"'")
            return change_case(segmenter.words(pieces))

        return refine


@dataclass(frozen=True, kw_only=True)
class PatternWords(Splitter):
    """Polars brings Rust's regex engine: Unicode classes, and no backtracking."""

    pattern: str

    def __post_init__(self) -> None:
        import polars as pl

        super().__post_init__()
        try:
            self._matches(pa.array([""], pa.large_string()))
        except pl.exceptions.PolarsError as error:
            why = str(error).rpartition("error: ")[2].splitlines()[0]
            raise UsageError(f"--pattern {self.pattern} is not valid: {why}") from None
        if not self.pattern:
            raise UsageError("--pattern is empty")

    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        for block in recut(
            text.blocks(), after_last(b"\r\n"), text.limit("a line", MAX_RECORD_BYTES)
        ):
            lines = split(compose(block), b"\r", line_feeds=True)
            is_feed = lines.data[lines.starts] == ord("\n")
            found = self._matches(lines.select(~is_feed).strings())
            matches = Spans.of(found.flatten())
            if unit_ends:
                lines_before = np.cumsum(~is_feed)[is_feed]
                places = found.offsets.to_numpy()[lines_before]
                feed = len(matches.data)
                matches = Spans(
                    np.append(matches.data, view(b"\n")),
                    np.insert(matches.starts, places, feed),
                    np.insert(matches.ends, places, feed + 1),
                )
            yield matches.select(matches.starts < matches.ends)

    def _matches(self, lines: Strings) -> pa.LargeListArray:
        import polars as pl  # Only here, since it takes a tenth of a second.

        found = pl.Series(lines).str.extract_all(self.pattern)
        return found.to_arrow(compat_level=pl.CompatLevel.oldest())
