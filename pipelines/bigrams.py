"""Counts every pair of neighbouring words."""

from typing import Unpack

from beamcount.pipelines.job import Job, Options, Path, Report
from beamcount.transforms import Bigrams, CountTokens, ReadText, WriteCounts
from beamcount.transforms.io.listing import Paths


def run(inputs: Paths, output: Path, **options: Unpack[Options]) -> Report:
    job = Job("bigrams", output, options)
    with job as pipeline:
        lines = pipeline | ReadText(inputs, **job.reading)
        pairs = lines | Bigrams(stopwords=job.stopwords(), **job.tokenizing)
        pairs | CountTokens(**job.counting) | WriteCounts(output, **job.writing)
    return job.report
