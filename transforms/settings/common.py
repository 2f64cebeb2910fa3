"""Options that both the reading and the splitting of text follow."""

from .declaring import Settings, option


class Compatible(Settings):
    section = "what to count"

    hadoop: bool = option("give Hadoop's bytes, quirks included", default=False)


class Language(Settings):
    section = "words"

    locale: str | None = option(
        "a language with rules of its own, such as tr or fr", default=None, metavar="TAG"
    )
