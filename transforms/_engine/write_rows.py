"""Writes rows that are in order as a result, and commits it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import apache_beam as beam
import pyarrow as pa

from ..base.errors import BeamcountError
from ..base.progress import say_from_worker
from ..base.workers import Workers
from ..io.readers.remarks import sentences
from ..io.results.destination import Destination, FileDestination
from ..io.results.formats import Shape
from ..io.results.manifest import Manifest
from ..io.results.summary import Summary
from ..io.stores import storage
from ..kernels.table.groups import columns_of, depth_of, split_keys
from ..kernels.table.tables import Table
from ..settings.columns import group_columns
from ..settings.declaring import Path
from ..settings.writing import Writing
from .parts import Columns, JoinParts, PartWriter, StreamPart


class WriteRows(beam.PTransform):
    """Takes RangeCounts, and gives the output's name once the result is there.

    `summary` is a side input. `trimmed` tells `merge` that rows are missing.
    """

    def __init__(
        self, output: Path, writing: Writing, columns: Columns, summary: object, *, trimmed: bool
    ):
        self._output, self._writing = storage.as_path(output), writing
        self._columns, self._summary, self._trimmed = columns, summary, trimmed

    def expand(self, ranges: beam.PCollection) -> beam.PCollection:
        pipeline, writing = ranges.pipeline, self._writing
        file_format, local = writing.file_format(self._output), Workers.of(pipeline).local
        kind = FileDestination if file_format else Destination
        destination = kind.prepare(self._output, writing.overwrite, pipeline)
        form = file_format or writing.format or "tsv"
        writer = PartWriter(destination, form, self._columns, writing.command, self._trimmed)
        shards = writing.shards or (1 if local or file_format or form == "html" else None)
        # Even shards need the number of rows first, and a cluster needs all its workers to encode.
        if local and shards == 1:
            parts = ranges | StreamPart(writer, self._summary)
        else:
            parts = ranges | JoinParts(writer, self._summary, shards)
        commit = beam.Map(_commit, beam.pvalue.AsList(parts), self._summary, writer)
        return pipeline | beam.Impulse() | "Commit" >> commit


def _commit(_: bytes, parts: Any, summary: Summary, writer: PartWriter) -> str:
    summary = replace(summary, distinct=summary.distinct or sum(part.distinct for part in parts))
    shape = writer.shape(summary)
    groups, others = shape.schema.names[: shape.groups], shape.schema.names[shape.groups :]
    columns = tuple(name for name in others if name != "key")
    facts = {part.name: part.facts for part in parts}
    manifest = Manifest(columns, shape.trimmed, tuple(groups), summary, facts)
    writer.destination.publish({part.name: part.path for part in parts}, manifest.to_bytes())
    for sentence in sentences(summary.remarks):
        say_from_worker(_as_utf8(sentence))
    return _as_utf8(writer.destination.name)


def _as_utf8(text: str) -> str:
    """Beam carries only that, and a file's name may be any bytes."""
    return os.fsencode(text).decode(errors="backslashreplace")


def keyed_shape(groups: Sequence[str], summary: Summary, numbers: dict[str, pa.DataType]) -> Shape:
    """Groups, a key and these numbers. The totals show how many groups there really are."""
    keys = summary.totals.table["key"]
    if len(keys) and len(groups) != (depth := depth_of(keys)):
        groups = ["group"] if depth == 1 else [f"group_{at + 1}" for at in range(depth)]
    names = group_columns(groups, ("key", *numbers))
    return Shape(pa.schema(dict.fromkeys([*names, "key"], pa.large_string()) | numbers), len(names))


def keyed_rows(table: Table, numbers: Sequence[pa.Array], shape: Shape) -> Table:
    if not len(table):
        return pa.RecordBatch.from_pylist([], shape.schema)
    if depth_of(table["key"][-1:]) != shape.groups or depth_of(table["key"]) != shape.groups:
        raise BeamcountError("the rows do not all have the same number of groups")
    if not shape.groups:
        return pa.record_batch([table["key"], *numbers], shape.schema.names)
    prefixes, keys = split_keys(table["key"])
    return pa.record_batch([*columns_of(prefixes), keys.strings(), *numbers], shape.schema.names)
