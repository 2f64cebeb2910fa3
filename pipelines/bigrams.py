"""Count pairs of neighbouring words."""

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
    examples = ("'logs/**/*.gz' --top 20",)


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    pairs = settings.read(pipeline) | bc.Bigrams(**splitting(pipeline, settings))
    return pairs | bc.CountTokens(**settings.counting(pipeline))


run = Job(Settings, build)
