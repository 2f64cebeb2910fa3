"""What a word, a keyword or a character is."""

from typing import Any

from ..base.errors import UsageError
from .common import Compatible, Language
from .declaring import Settings, option

_SPELLING = ("case", "normalize", "strip_accents")


class Casing(Compatible, Language):
    """Which spellings count as the same, for a token of any kind."""

    section = "words"

    case: str = option(
        "fold is for matching: it also makes ß ss",
        default="keep",
        choices=("keep", "lower", "fold"),
    )
    normalize: str = option(
        "nfkc also undoes ligatures and wide letters", default="nfc", choices=("nfc", "nfkc")
    )
    strip_accents: bool = option(
        "drop Latin and Greek accents, and Arabic and Hebrew vowel marks", default=False
    )

    def check(self) -> None:
        if self.hadoop:
            self.refuse(_SPELLING, "with `hadoop`, which changes no text")
        # A job's settings have a scope too.
        if not self._tokens_follow_locale and getattr(self, "scope", None) != "sentence":
            self.refuse(["locale"], "without `case`, `tokenizer='unicode'` or `scope='sentence'`")

    def given(self, *kinds: type[Settings]) -> dict[str, Any]:
        """A locale that is only for sentences does not go to the step that makes tokens."""
        given = super().given(*kinds)
        if not self._tokens_follow_locale and any(issubclass(kind, Casing) for kind in kinds):
            given.pop("locale", None)
        return given

    @property
    def _tokens_follow_locale(self) -> bool:
        return self.case != "keep"


class Tokenizing(Casing):
    section = "words"

    tokenizer: str | None = option(
        "whitespace (default), unicode, or a model's: FILE.json or hf:NAME",
        default=None,
        metavar="NAME",
    )
    pattern: str | None = option(
        "the matches, or their group (?<key>...), are the words", default=None, metavar="REGEX"
    )

    def check(self) -> None:
        if self.pattern is not None and self.tokenizer is not None:
            raise UsageError("`pattern` and `tokenizer` each say what a word is: give one")
        if self.hadoop and (self.pattern is not None or self.tokenizer not in (None, "whitespace")):
            raise UsageError("`hadoop` has its own words: `pattern` and `tokenizer` do not apply")
        if self.uses_model:
            self.refuse(_SPELLING, "with a model's `tokenizer`, which has its own rules")

    @property
    def _tokens_follow_locale(self) -> bool:
        return self.case != "keep" or self.tokenizer == "unicode"

    @property
    def uses_model(self) -> bool:
        return self.tokenizer not in (None, "whitespace", "unicode")


class Delimiting(Casing):
    section = "what to count"

    delimiter: str | None = option(
        "any text, or tab (default: ,)",
        default=None,
        metavar="TEXT",
        parse=lambda text: "\t" if text in ("tab", r"\t") else text,
    )
