"""Give files, lines, words, characters and word lengths."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import transforms as bc
from ..transforms.settings.lists import Lists
from ..transforms.settings.words import Tokenizing
from ..transforms.settings.writing import Writing
from .job import Job, ReadingJob
from .lists import splitting

if TYPE_CHECKING:
    from .job import PCollection, Pipeline


class Settings(Tokenizing, Lists, ReadingJob):
    examples = ("corpus/ --tokenizer unicode",)
    without = ("scope",)

    def write(self, rows: PCollection, output: str) -> PCollection:
        from ..transforms.describe_text import WriteStatistics

        return rows | WriteStatistics(output, Writing(**self.given(Writing)))


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    memory = settings.memory_of_worker(pipeline)
    lines = settings.read(pipeline, scope="document" if settings.uses_model else "line")
    return lines | bc.DescribeText(memory=memory, **splitting(pipeline, settings))


run = Job(Settings, build)
