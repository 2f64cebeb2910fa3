"""Show each place where a phrase occurs, with the words around it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import transforms as bc
from ..transforms.base.limits import MAX_N
from ..transforms.settings.declaring import option
from ..transforms.settings.lists import Lists
from ..transforms.settings.words import Tokenizing
from ..transforms.settings.writing import Writing
from .job import Job, ReadingJob
from .lists import read_list, splitting

if TYPE_CHECKING:
    from .job import PCollection, Pipeline


class Settings(Tokenizing, Lists, ReadingJob):
    section = "what to count"
    examples = (
        "corpus/ --of 'strong tea' --tokenizer unicode --case fold",
        "pages.jsonl --phrases names.txt --id url -o matches.csv",
    )
    lined_up = "match"
    without = ("by", "stopwords", "hadoop")

    of: tuple[str, ...] = option(
        "a word or phrase to find", default=(), metavar="PHRASE", repeats=True
    )
    phrases: tuple[str, ...] = option(
        "the phrases to find, one to a line", default=(), metavar="FILE", repeats=True
    )
    context: int = option(
        "the words on each side (default: 5)", default=5, metavar="N", between=(0, MAX_N)
    )
    id: str | None = option(
        "the field that names a record, in place of its number", default=None, metavar="FIELD"
    )

    def check(self) -> None:
        if bool(self.of) == bool(self.phrases):
            raise bc.UsageError("find needs one of `of` and `phrases`")
        if self.id == "":
            raise bc.UsageError("`id` needs the name of a field")

    def write(self, rows: PCollection, output: str) -> PCollection:
        from ..transforms.find_in_context import WriteOccurrences

        writing, memory = Writing(**self.given(Writing)), self.memory_of_worker(rows.pipeline)
        return rows | WriteOccurrences(output, writing, memory, ids=self.id is not None)


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    phrases = settings.of or read_list(pipeline, settings, "phrases", settings.phrases)
    find = bc.FindInContext(phrases, context=settings.context, **splitting(pipeline, settings))
    # With its dot, a field that is called file is still a field.
    ids = [f".{settings.id.removeprefix('.')}"] if settings.id else []
    return settings.read(pipeline, by=ids, numbered=True) | find


run = Job(Settings, build)
