"""Count only the words or phrases of a list."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import transforms as bc
from ..transforms.settings.declaring import option
from ..transforms.settings.lists import Lists
from ..transforms.settings.words import Tokenizing
from .job import CountingJob, Job
from .lists import read_list, splitting

if TYPE_CHECKING:
    from .job import PCollection, Pipeline


class Settings(Tokenizing, Lists, CountingJob):
    section = "what to count"
    examples = ("book.txt --wordlist names.txt", "news/ --phrases places.txt --case fold --zeros")

    wordlist: tuple[str, ...] = option(
        "the words to count", default=(), metavar="FILE", repeats=True
    )
    phrases: tuple[str, ...] = option(
        "the phrases to count, one to a line", default=(), metavar="FILE", repeats=True
    )
    zeros: bool = option("also show entries that never occur", default=False)

    def check(self) -> None:
        if bool(self.wordlist) == bool(self.phrases):
            raise bc.UsageError("wordlist needs one kind of list: `wordlist` or `phrases`")


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    lines, options = settings.read(pipeline), splitting(pipeline, settings)
    listed = read_list(pipeline, settings, "list", settings.wordlist or settings.phrases)
    if settings.wordlist:
        entries = listed | "Entries" >> bc.Tokenize(**options)
        found = lines | bc.Tokenize(**options) | bc.FilterBySideInput(entries)
    else:
        # Each phrase is found in its own line of the list, spelled as the counts will be.
        entries = listed | "Entries" >> bc.FindPhrases(listed, **options)
        found = lines | bc.FindPhrases(listed, **options)
    zeros = entries if settings.zeros else None
    return found | bc.CountTokens(zeros=zeros, **settings.counting(pipeline))


run = Job(Settings, build)
