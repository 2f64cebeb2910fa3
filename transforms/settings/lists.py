"""The lists that a job reads."""

from .declaring import Settings, option


class Lists(Settings):
    """Those that every job on words takes."""

    section = "lists"

    stopwords: tuple[str, ...] = option(
        "leave out what FILE lists", default=(), metavar="FILE", repeats=True
    )
