"""Count every word."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import transforms as bc
from ..transforms.settings.lists import Lists
from ..transforms.settings.words import Tokenizing
from .job import CountingJob, Job
from .lists import splitting

if TYPE_CHECKING:
    from .job import PCollection, Pipeline


class Settings(Tokenizing, Lists, CountingJob):
    examples = ("book.txt", "corpus/ --tokenizer unicode --case fold -o counts")


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    words = settings.read(pipeline) | bc.Tokenize(**splitting(pipeline, settings))
    return words | bc.CountTokens(**settings.counting(pipeline))


run = Job(Settings, build)
