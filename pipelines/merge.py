"""Add up earlier results."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import transforms as bc
from ..transforms.settings.writing import Selecting
from .job import Job, JobSettings

if TYPE_CHECKING:
    from .job import PCollection, Pipeline


class Settings(Selecting, JobSettings):
    examples = ("january/ february/ -o winter",)


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    return pipeline | bc.ReadCounts(settings.inputs, columns=settings.columns) | bc.SumCounts()


run = Job(Settings, build)
