"""Add up earlier results."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import transforms as bc
from ..transforms.settings.columns import COUNTED
from .job import Job, TableJob

if TYPE_CHECKING:
    from .job import PCollection, Pipeline


class Settings(TableJob):
    marginals = COUNTED
    examples = ("january/ february/ -o winter",)


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    columns, docs = settings.given().get("columns"), "docs" in settings.used
    rows = pipeline | bc.ReadCounts(settings.inputs, columns=columns, docs=docs)
    return rows | bc.SumCounts(memory=settings.memory_of_worker(pipeline))


run = Job(Settings, build)
