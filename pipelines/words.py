"""Counts every word."""

from typing import Unpack

from beamcount.pipelines.job import Job, Options, Path, Report
from beamcount.transforms import CountTokens, ReadText, Tokenize, WriteCounts
from beamcount.transforms.io.listing import Paths


def run(inputs: Paths, output: Path, **options: Unpack[Options]) -> Report:
    job = Job("words", output, options)
    with job as pipeline:
        lines = pipeline | ReadText(inputs, **job.reading)
        words = lines | Tokenize(stopwords=job.stopwords(), **job.tokenizing)
        words | CountTokens(**job.counting) | WriteCounts(output, **job.writing)
    return job.report
