"""Writes rows that are in order as the parts of a result, and commits it."""

import os
from dataclasses import replace
from typing import Any

import apache_beam as beam
import pyarrow as pa

from ..base.errors import require_choice, require_range
from ..base.limits import MAX_SHARDS
from ..base.workers import Workers
from ..io.results import formats
from ..io.results.destination import Destination
from ..io.results.reader import Marker
from ..io.stores import storage
from .parts import JoinParts, PartWriter, StreamPart


class WriteRows(beam.PTransform):
    """Takes PendingRows, and gives the folder's name once the result is in it."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        schema: pa.Schema,
        marker: Marker,
        *,
        format: str = "tsv",
        shards: int = 1,
        overwrite: bool = False,
    ):
        require_choice("format", format, list(formats.EXTENSIONS))
        require_range("shards", shards, 1, MAX_SHARDS)
        self._folder, self._overwrite = storage.as_path(folder), overwrite
        self._schema, self._marker, self._format, self._shards = schema, marker, format, shards

    def expand(self, stretches: beam.PCollection) -> beam.PCollection:
        destination = Destination.prepare(self._folder, self._overwrite, stretches.pipeline)
        writer = PartWriter(destination, self._format, self._schema)
        # Even shards need the number of rows first, and a cluster needs all its workers to encode.
        streams = Workers.of(stretches.pipeline).local and self._shards == 1
        parts = stretches | (StreamPart(writer) if streams else JoinParts(writer, self._shards))
        commit = beam.Map(_commit, beam.pvalue.AsList(parts), destination, self._marker)
        return stretches.pipeline | beam.Impulse() | "Commit" >> commit


def _commit(_: bytes, parts: Any, destination: Destination, marker: Any) -> str:
    figures = replace(marker, distinct=sum(part.distinct for part in parts), total=parts[0].total)
    destination.publish({part.name: part.path for part in parts}, figures.to_bytes())
    return destination.name
