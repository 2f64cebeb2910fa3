"""Adds up earlier results."""

from typing import Unpack

from beamcount.pipelines.job import Job, Options, Path, Report
from beamcount.transforms import ReadCounts, SumCounts, WriteCounts
from beamcount.transforms.io.listing import Paths


def run(inputs: Paths, output: Path, **options: Unpack[Options]) -> Report:
    job = Job("merge", output, options)
    with job as pipeline:
        rows = pipeline | ReadCounts(inputs, **job.take("columns"))
        rows | SumCounts() | WriteCounts(output, **job.writing)
    return job.report
