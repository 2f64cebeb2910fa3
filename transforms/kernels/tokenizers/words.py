"""Words: between white space or Unicode's word boundaries, or as a pattern or a model has them."""

from collections.abc import Iterator
from typing import Any

from ..text.charsets import CharacterSet
from ..text.spans import Spans, Uncut
from ..text.unicode import ASCII_SPACES, replace_wide_spaces, wide_spaces
from ..text.units import Text
from .elision import ELIDED, is_elided, part_elided
from .segments import Segmenter, plain_letters
from .splitter import Refiner, Splitter, blocks_between_spaces, cut_at_spaces

_STRING_TOKENIZER_SPACES = b" \t\f\r"


def word_splitter(
    *, tokenizer: str | None = None, pattern: str | None = None, **spelling: Any
) -> Splitter:
    """The splitter for the options of Tokenizing."""
    if pattern is not None:
        from .patterns import pattern_splitter

        return pattern_splitter(pattern, **spelling)
    if tokenizer in (None, "whitespace"):
        return SpacedWords(**spelling)
    if tokenizer == "unicode":
        return UnicodeWords(**spelling)
    from .models import ModelTokens

    return ModelTokens.load(tokenizer)


class SpacedWords(Splitter):
    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        return cut_at_spaces(text, self._spaces, unit_ends)

    def gather(self, text: Text) -> Iterator[tuple[Uncut, None]]:
        for block in blocks_between_spaces(text, self._spaces):
            yield Uncut(block, self._spaces), None

    @property
    def _spaces(self) -> bytes:
        return _STRING_TOKENIZER_SPACES if self.hadoop else ASCII_SPACES

    def rough_characters(self) -> CharacterSet:
        rough = super().rough_characters()
        return rough if self.hadoop else rough | self.untidy() | wide_spaces()

    def refiner(self) -> Refiner:
        change_case = super().refiner()
        return lambda pieces: change_case(self._between_spaces(pieces))

    def _between_spaces(self, pieces: bytes) -> bytes:
        return replace_wide_spaces(self.tidied(pieces), b"\r").replace(b" ", b"\r")


class UnicodeWords(SpacedWords):
    def settings(self) -> dict[str, object]:
        return super().settings() | {"tokenizer": "unicode"}

    def spellings(self, token: str) -> list[str]:
        elided = self.locale in ELIDED and is_elided(token, self.locale)
        return [token, f"{token}'"] if elided else [token]

    def rough_characters(self) -> CharacterSet:
        return super().rough_characters() | ~(plain_letters() | CharacterSet.matching(r"[0-9\n]"))

    def refiner(self) -> Refiner:
        elides = self.locale in ELIDED
        segmenter, change_case = Segmenter(apostrophes=elides), Splitter.refiner(self)

        def refine(pieces: bytes) -> bytes:
            pieces = self._between_spaces(pieces)
            for apostrophe in "\u2019\u02bc":
                pieces = pieces.replace(apostrophe.encode(), b"'")
            words = segmenter.words(pieces)
            return change_case(part_elided(words, self.locale or "") if elides else words)

        return refine

    def _languages(self) -> tuple[str, ...]:
        return *super()._languages(), *ELIDED
