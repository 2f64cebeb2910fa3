"""Count runs of N neighbouring words."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .. import transforms as bc
from ..transforms.settings.declaring import option
from ..transforms.settings.lists import Lists
from ..transforms.settings.words import Tokenizing
from .job import CountingJob, Job
from .lists import splitting

if TYPE_CHECKING:
    from .job import PCollection, Pipeline


def lengths(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?:[-\u2013](\d+))?", text)):
        raise ValueError(f"{text} is not a number such as 3 or a range such as 1-5")
    return int(match[1]), int(match[2] or match[1])


class Settings(Tokenizing, Lists, CountingJob):
    section = "what to count"
    examples = ("train.jsonl.zst -n 1-3 --columns count,docs --min-count 5 -o grams",)

    n: int | tuple[int, int] | None = option(
        "such as 3 or 1-5", default=None, metavar="N", parse=lengths
    )


def build(pipeline: Pipeline, settings: Settings) -> PCollection:
    if settings.n is None:
        raise bc.UsageError("ngrams needs `n`, such as `n=3`")
    grams = settings.read(pipeline) | bc.NGrams(settings.n, **splitting(pipeline, settings))
    return grams | bc.CountTokens(**settings.counting(pipeline))


run = Job(Settings, build)
