"""Counts all characters but line ends, in total or one by one."""

from typing import Any, Unpack

import apache_beam as beam

from beamcount.pipelines.job import Job, Options, Path, Report
from beamcount.transforms import CountChars, CountTokens, ReadText, SplitChars, WriteCounts
from beamcount.transforms.io.listing import Paths

TOTAL_KEY = "Total Characters in file are "  # As Hadoop's job has it, with the space.


def run(
    inputs: Paths, output: Path, *, unit: Any = None, each: bool = False, **options: Unpack[Options]
) -> Report:
    job = Job("chars --each" if each else "chars without --each", output, options)
    with job as pipeline:
        if each:
            lines = pipeline | ReadText(inputs, **job.reading)
            characters = lines | SplitChars(unit=unit or "chars", **job.casing)
            characters | CountTokens(**job.counting) | WriteCounts(output, **job.writing)
        else:
            lines = pipeline | ReadText(inputs, **job.reading_lines)
            total = lines | CountChars(unit=unit, **job.take("hadoop"))
            total | beam.WithKeys(TOTAL_KEY) | WriteCounts(output, **job.writing_few_rows)
    return job.report
