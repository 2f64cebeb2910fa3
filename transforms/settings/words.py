"""What a word, a keyword or a character is."""

from .common import Compatible, Language
from .declaring import option


class Casing(Compatible, Language):
    """What is done to each token, of whatever kind."""

    section = "words"

    case: str = option(
        "fold is for matching: it also makes ß ss",
        default="keep",
        choices=("keep", "lower", "fold"),
    )


class Tokenizing(Casing):
    section = "words"

    tokenizer: str | None = option(
        "split at white space (default), or at Unicode word boundaries",
        default=None,
        choices=("whitespace", "unicode"),
    )
    pattern: str | None = option(
        "the matches in each line are the words", default=None, metavar="REGEX"
    )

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
