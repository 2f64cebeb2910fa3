"""Words: between white space, between Unicode's word boundaries, or as a pattern matches."""

import string
from collections.abc import Iterator

from ...base.errors import UsageError, require_choice
from ..text.charsets import CharacterSet
from ..text.spans import Spans
from ..text.unicode import ASCII_SPACES, compose, replace_wide_spaces, untidy
from ..text.units import Text
from .patterns import pattern_splitter
from .segments import Segmenter, plain_letters
from .splitter import Refiner, Splitter, cut_at_spaces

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
        raise UsageError("`pattern` and `tokenizer` each say what a word is: give one")
    if hadoop and (pattern is not None or tokenizer == "unicode"):
        raise UsageError("`hadoop` has its own words, so `pattern` and `tokenizer` do not apply")
    if locale is not None and case == "keep" and tokenizer != "unicode":
        raise UsageError("`locale` has no meaning without `case` or `tokenizer='unicode'`")
    if pattern is not None:
        return pattern_splitter(pattern, case, locale)
    require_choice("tokenizer", tokenizer or "whitespace", ("whitespace", "unicode"))
    kind = UnicodeWords if tokenizer == "unicode" else SpacedWords
    return kind(case=case, locale=locale, hadoop=hadoop)


class SpacedWords(Splitter):
    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        spaces = _STRING_TOKENIZER_SPACES if self.hadoop else ASCII_SPACES
        return cut_at_spaces(text, spaces, unit_ends)

    def rough_characters(self) -> CharacterSet:
        rough = super().rough_characters()
        return rough if self.hadoop else rough | untidy()

    def refiner(self) -> Refiner:
        change_case = super().refiner()
        return lambda pieces: change_case(replace_wide_spaces(compose(pieces), b"\r"))


class UnicodeWords(SpacedWords):
    def rough_characters(self) -> CharacterSet:
        plain = plain_letters() | CharacterSet.of(string.digits + "\n")
        return super().rough_characters() | ~plain

    def refiner(self) -> Refiner:
        segmenter, change_case = Segmenter(self.locale), Splitter.refiner(self)

        def refine(pieces: bytes) -> bytes:
            pieces = replace_wide_spaces(compose(pieces), b"\r").replace("\u2019".encode(), b"'")
            return change_case(segmenter.words(pieces))

        return refine
