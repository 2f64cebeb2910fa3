"""Counts every run of `n` neighbouring words."""

from typing import Unpack

from beamcount.pipelines.job import Job, Options, Path, Report
from beamcount.transforms import CountTokens, NGrams, ReadText, WriteCounts
from beamcount.transforms.io.listing import Paths


def run(
    inputs: Paths, output: Path, *, n: int | tuple[int, int], **options: Unpack[Options]
) -> Report:
    job = Job("ngrams", output, options)
    with job as pipeline:
        lines = pipeline | ReadText(inputs, **job.reading)
        grams = lines | NGrams(n, stopwords=job.stopwords(), **job.tokenizing)
        grams | CountTokens(**job.counting) | WriteCounts(output, **job.writing)
    return job.report
