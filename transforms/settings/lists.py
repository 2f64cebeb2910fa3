"""What is done to words once they are cut, and the lists that a job reads."""

from .common import Compatible
from .declaring import option


class Matching(Compatible):
    """The options of the transforms that take lists."""

    section = "lists"

    stop_languages: tuple[str, ...] = option("", default=(), repeats=True)
    stop_edges: bool = option("drop an n-gram only for a stop word at either end", default=False)
    wildcards: bool = option("* in a list matches any characters in a word", default=False)
    stem: str | None = option(
        "count Snowball's stems, as with en", default=None, metavar="LANGUAGE"
    )

    def check(self) -> None:
        if self.hadoop:
            self.refuse(["stem", "map"], "with `hadoop`, which changes no text")


class Lists(Matching):
    """Those that every job on words takes."""

    section = "lists"

    stopwords: tuple[str, ...] = option(
        "leave out what FILE lists, or a built-in list such as lang:en",
        default=(),
        metavar="FILE",
        repeats=True,
    )
    map: tuple[str, ...] = option(
        "two columns: a form, and what it counts as", default=(), metavar="FILE", repeats=True
    )

    def check(self) -> None:
        if not self.stopwords:
            self.refuse(["stop_edges"], "without `stopwords`")
        others = (getattr(self, name, ()) for name in ("wordlist", "phrases", "categories", "of"))
        if not (self.stopwords or any(others)):
            self.refuse(["wildcards"], "without a list, such as `stopwords`")
