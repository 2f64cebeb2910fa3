"""The two steps in which any text becomes tokens."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import ClassVar

from ...base.limits import MAX_TOKEN_BYTES
from ..compiler.jit import Ints
from ..text import icu
from ..text.blocks import after_last, recut
from ..text.charsets import NOTHING, CharacterSet
from ..text.spans import Spans, Uncut, split
from ..text.substitution import accents, invisibles
from ..text.unicode import cased, change_case, compose, unstable
from ..text.units import Text

Refiner = Callable[[bytes], bytes]


@dataclass(frozen=True, kw_only=True)
class Splitter:
    """`cut` sees every byte and makes pieces. A refiner sees each distinct piece only once."""

    kind: ClassVar[str] = "words"

    normalize: str = "nfc"
    strip_accents: bool = False
    case: str = "keep"
    locale: str | None = None  # Becomes a bare language, or None if that changes no token.
    hadoop: bool = False

    def __post_init__(self) -> None:
        language = None if self.locale is None else icu.language(self.locale)
        object.__setattr__(self, "locale", language if language in self._languages() else None)

    def settings(self) -> dict[str, object]:
        """By the options' names, as JSON: the `kind` of key, and all that is not the default."""
        given = (field.name for field in fields(self) if getattr(self, field.name) != field.default)
        return {"kind": self.kind, **{name: getattr(self, name) for name in given}}

    @property
    def entries_are_keys(self) -> bool:
        """Whether a list's entry is a key as it is written, and is not to be cut into tokens."""
        return False

    @property
    def has_spaces(self) -> bool:
        """Whether a token may hold a space."""
        return False

    def for_entries(self) -> "Splitter":
        """What makes tokens of a list's entries."""
        return self

    def spellings(self, token: str) -> list[str]:
        """The tokens of a text that this token of a list's entry matches, itself first."""
        return [token]

    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        """The pieces of each block. With `unit_ends`, each LF is a piece too."""
        raise NotImplementedError

    def gather(self, text: Text) -> Iterator[tuple[Spans | Uncut, Ints | None]]:
        """The pieces in any order. Distinct ones may come with how often each occurs."""
        return ((pieces, None) for pieces in self.cut(text, unit_ends=False))

    def rough_characters(self) -> CharacterSet:
        """A piece with none of these is a token as it stands."""
        return NOTHING if self.case == "keep" else cased()

    def refiner(self) -> Refiner:
        """A function of pieces, each ended by LF, that puts CR between the tokens of each."""
        return lambda pieces: change_case(pieces, self.case, self.locale)

    def _languages(self) -> tuple[str, ...]:
        """Those that have rules of their own here."""
        return {"keep": (), "lower": (*icu.TURKIC, "lt"), "fold": icu.TURKIC}[self.case]

    def normalized(self, text: bytes) -> bytes:
        text = compose(text, self.normalize)
        bare = accents(self.locale in icu.TURKIC).made_in(text) if self.strip_accents else text
        return text if bare == text else compose(bare, self.normalize)

    def tidied(self, text: bytes) -> bytes:
        """As words and keywords are read. This may bring new ASCII spaces."""
        return self.normalized(invisibles().made_in(text))

    def untidy(self) -> CharacterSet:
        """Characters that `tidied` may change."""
        untidy = unstable(self.normalize) | invisibles().members
        return untidy | accents().members if self.strip_accents else untidy


def cut_at_spaces(text: Text, spaces: bytes, unit_ends: bool) -> Iterator[Spans]:
    for block in blocks_between_spaces(text, spaces):
        yield split(block, spaces, line_feeds=unit_ends)


def blocks_between_spaces(text: Text, spaces: bytes) -> Iterator[bytes]:
    limit = text.limit("text without a space", MAX_TOKEN_BYTES)
    return recut(text.blocks(), after_last(spaces + b"\n"), limit)
