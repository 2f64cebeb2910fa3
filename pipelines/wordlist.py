"""Count only the words, phrases or categories of a list."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import transforms as bc
from ..transforms.settings.declaring import option
from ..transforms.settings.lists import Lists
from ..transforms.settings.words import Tokenizing
from .job import CountingJob, Job
from .lists import list_reader, splitting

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
    categories: tuple[str, ...] = option(
        "two columns: an entry, and the category that it counts for",
        default=(),
        metavar="FILE",
        repeats=True,
    )
    zeros: bool = option("also show entries that never occur", default=False)

    def check(self) -> None:
        if len(self.lists) != 1:
            raise bc.UsageError(
                "wordlist needs one kind of list: `wordlist`, `phrases` or `categories`"
            )

    @property
    def lists(self) -> dict[str, tuple[str, ...]]:
        kinds = {"wordlist": self.wordlist, "phrases": self.phrases, "categories": self.categories}
        return {role: paths for role, paths in kinds.items() if paths}


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    lines, options = settings.read(pipeline), splitting(pipeline, settings)
    [(role, paths)] = settings.lists.items()
    reader = list_reader(settings, role, paths)
    find = bc.FindPhrases(**{role: pipeline | f"Read {role}" >> reader}, **options)
    if role == "wordlist" and not (settings.stem or settings.map) and reader.has_plain_words():
        entries = pipeline | find.rows()
        found = lines | bc.Tokenize(**options) | bc.FilterBySideInput(entries)
    else:
        entries = pipeline | find.rows() if settings.zeros else None
        found = lines | find
    zeros = entries if settings.zeros else None
    return found | bc.CountTokens(zeros=zeros, **settings.counting(pipeline))


run = Job(Settings, build)
