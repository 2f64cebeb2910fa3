"""Count the delimited fields of each line."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import transforms as bc
from ..transforms.settings.lists import Lists
from ..transforms.settings.words import Delimiting
from .job import CountingJob, Job
from .lists import splitting

if TYPE_CHECKING:
    from .job import PCollection, Pipeline


class Settings(Delimiting, Lists, CountingJob):
    examples = ("tags.txt", "tags.csv --delimiter ';' --case fold")


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    lines = settings.read(pipeline, for_keywords=True)
    keywords = lines | bc.SplitKeywords(**splitting(pipeline, settings))
    return keywords | bc.CountTokens(**settings.counting(pipeline))


run = Job(Settings, build)
