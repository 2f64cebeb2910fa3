"""Count characters."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .. import transforms as bc
from ..transforms.settings.declaring import option
from ..transforms.settings.words import Casing
from ..transforms.settings.writing import Selecting
from .job import CountingJob, Job

if TYPE_CHECKING:
    from .job import PCollection, Pipeline

TOTAL_KEY = "Total Characters in file are "  # As Hadoop's job has it, with the space.


class Settings(Casing, CountingJob):
    section = "what to count"
    examples = ("book.txt", "chat.txt --unit graphemes --each --top 10")

    unit: Any = option("(default: chars)", default=None, choices=("chars", "bytes", "graphemes"))
    each: bool = option("a count of each character, not one total", default=False)

    def check(self) -> None:
        if not self.each:
            unused = {*Selecting.options(), *Casing.options(), "scope", "memory", "across"}
            self.refuse(unused - {"hadoop"}, "for chars without `each`")

    @property
    def has_keys(self) -> bool:
        return self.each


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    if settings.each:
        split = bc.SplitChars(unit=settings.unit or "chars", **settings.given(Casing))
        return settings.read(pipeline) | split | bc.CountTokens(**settings.counting(pipeline))
    lines = settings.read(pipeline, scope="line")
    return lines | bc.CountChars(unit=settings.unit, hadoop=settings.hadoop, key=TOTAL_KEY)


run = Job(Settings, build)
