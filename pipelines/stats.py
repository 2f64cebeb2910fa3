"""Sums up a text in ten figures."""

from typing import Unpack

import apache_beam as beam
import pyarrow as pa

from beamcount.pipelines.job import Job, Options, Path, Report
from beamcount.transforms import DescribeText, ReadText, Statistics
from beamcount.transforms.io.listing import Paths
from beamcount.transforms.io.results import Marker
from beamcount.transforms.parts import Rows, Stretch
from beamcount.transforms.write_rows import WriteRows


def run(inputs: Paths, output: Path, **options: Unpack[Options]) -> Report:
    job = Job("stats", output, options)
    # In text, each figure keeps its own digits. As a float, a large count would get an exponent.
    value = pa.float64() if options.get("format") == "parquet" else pa.large_string()
    schema = pa.schema({"key": pa.large_string(), "value": value})
    with job as pipeline:
        lines = pipeline | ReadText(inputs, **job.reading_lines)
        describe = DescribeText(stopwords=job.stopwords(), memory=job.memory, **job.tokenizing)
        rows = lines | describe | beam.Map(_as_rows, schema)
        rows | WriteRows(output, schema, Marker(("value",)), **job.writing_few_rows)
    return job.report


def _as_rows(statistics: Statistics, schema: pa.Schema) -> Stretch:
    values = [str(round(value, 4)) for value in statistics]
    table = pa.record_batch({"key": statistics._fields, "value": values}).cast(schema)
    return Stretch.of_all(Rows(table, len(table), 0))
