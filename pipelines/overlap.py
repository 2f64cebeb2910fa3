"""Check how much of each test occurs in a corpus."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import transforms as bc
from ..transforms.base.limits import MAX_N
from ..transforms.settings.declaring import option
from ..transforms.settings.lists import Lists
from ..transforms.settings.words import Tokenizing
from ..transforms.settings.writing import Writing
from .job import Job, SecondInput
from .lists import splitting

if TYPE_CHECKING:
    from .job import PCollection, Pipeline


class Settings(Tokenizing, Lists, SecondInput):
    section = "what to count"
    examples = ("train/ --with test.jsonl --with-field question --tokenizer unicode --case fold",)
    without = ("by", "stopwords", "hadoop")

    with_: tuple[str, ...] = option(
        "the tests: records, or one to a line", default=(), metavar="TESTS", repeats=True
    )
    n: int = option(
        "the words in an n-gram (default: 13)", default=13, metavar="N", between=(1, MAX_N)
    )

    def check(self) -> None:
        if not self.with_:
            raise bc.UsageError("overlap needs the tests: give `with_`")

    def write(self, rows: PCollection, output: str) -> PCollection:
        from ..transforms.measure_overlap import WriteOverlaps

        writing, memory = Writing(**self.given(Writing)), self.memory_of_worker(rows.pipeline)
        return rows | WriteOverlaps(output, writing, memory)


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    # By line, an n-gram that is wrapped over two would be missed.
    lines = settings.read(pipeline, plain_scope="paragraph")
    tests = settings.read_other(pipeline, settings.with_, scope=None, numbered=True)
    return lines | bc.MeasureOverlap(tests, settings.n, **splitting(pipeline, settings))


run = Job(Settings, build)
