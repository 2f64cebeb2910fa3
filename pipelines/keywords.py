"""Counts the delimited fields of each line."""

from typing import Unpack

from beamcount.pipelines.job import Job, Options, Path, Report
from beamcount.transforms import CountTokens, ReadText, SplitKeywords, WriteCounts
from beamcount.transforms.io.listing import Paths
from beamcount.transforms.kernels.keywords import Keywords


def run(
    inputs: Paths, output: Path, *, delimiter: str | None = None, **options: Unpack[Options]
) -> Report:
    job = Job("keywords", output, options)
    with job as pipeline:
        lines = pipeline | ReadText(inputs, **job.reading)
        stopwords = job.stopwords(Keywords(delimiter=delimiter, **job.casing))
        keywords = lines | SplitKeywords(delimiter, stopwords=stopwords, **job.casing)
        keywords | CountTokens(**job.counting) | WriteCounts(output, **job.writing)
    return job.report
