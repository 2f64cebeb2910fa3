"""The two ways in which rows that are in order become the parts of a result."""

import io
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, BinaryIO, NamedTuple, Protocol

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions
from isal import isal_zlib

from ..base.ahead import work_ahead
from ..base.limits import MAX_SHARDS, MIB
from ..base.workers import Workers
from ..io.results import formats
from ..io.results.destination import Destination, FileDestination
from ..io.results.manifest import PartFacts
from ..io.results.summary import Summary
from ..io.stores import storage
from ..kernels.table.tables import Table, read_table, write_table
from .counts import RangeCounts
from .threads import ThreadedMap

PART_BYTES = 512 * MIB  # Where the number of shards is ours to choose. One worker joins each.


class Columns(Protocol):
    """How the rows of a range become those of the result."""

    def shape(self, summary: Summary) -> formats.Shape: ...

    def of(self, table: Table, shape: formats.Shape) -> Table: ...


class Part(NamedTuple):
    """A staged file."""

    name: str
    path: str
    facts: PartFacts
    distinct: int  # Its share of the rows that the ranges had.


@dataclass(frozen=True)
class PartWriter:
    destination: Destination | FileDestination
    form: str
    columns: Columns
    command: str
    trimmed: bool

    def shape(self, summary: Summary) -> formats.Shape:
        shape = self.columns.shape(summary)
        return replace(shape, summary=summary, command=self.command, trimmed=self.trimmed)

    def encode(self, counts: RangeCounts, shape: formats.Shape) -> tuple[Table, int]:
        """Also gives the number of rows that the range had."""
        table = counts.table()
        return formats.module_of(self.form).encode(self.columns.of(table, shape), shape), len(table)

    def write(self, number: int, encoded: Iterable[Table], summary: Summary) -> Part:
        path, suffix = self.destination.new_path(), "" if self.form == "tsv" else f".{self.form}"
        with storage.naming("write to", self.destination.name), storage.create(path) as file:
            checked = _Checked(file)
            formats.module_of(self.form).write(checked, encoded, self.shape(summary))
        return Part(f"part-r-{number:05}{suffix}", path, PartFacts(checked.size, checked.crc), 0)


class _Checked(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self._file, self.size, self.crc = file, 0, 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.size, self.crc = self.size + len(data), isal_zlib.crc32(data, self.crc)
        return self._file.write(data)


class StreamPart(beam.PTransform):
    """Takes RangeCounts and gives one Part, which is written while threads encode its next rows.

    For the local runner, where a range only says which files its rows are in.
    """

    def __init__(self, writer: PartWriter, summary: object) -> None:
        self._writer, self._summary = writer, summary

    def expand(self, ranges: beam.PCollection) -> beam.PCollection:
        threads = Workers.of(ranges.pipeline).count
        stream = beam.Map(_stream, beam.pvalue.AsList(ranges), self._summary, self._writer, threads)
        return ranges.pipeline | beam.Impulse() | "Write" >> stream


def _stream(_: bytes, ranges: Any, summary: Summary, writer: PartWriter, threads: int) -> Part:
    in_order, sizes = sorted(ranges, key=lambda counts: counts.number), []
    encode = partial(writer.encode, shape=writer.shape(summary))

    def tables() -> Iterator[Table]:
        for table, size in work_ahead(encode, in_order, threads, 2 * (threads - 1)):
            sizes.append(size)
            yield table

    return writer.write(0, tables(), summary)._replace(distinct=sum(sizes))


class Fragment(NamedTuple):
    """A range, encoded and staged."""

    number: int
    path: str
    rows: range
    nbytes: int
    distinct: int


class JoinParts(beam.PTransform):
    """Takes RangeCounts and gives Parts. All workers encode into files, and one joins each part."""

    def __init__(self, writer: PartWriter, summary: object, shards: int | None) -> None:
        self._writer, self._summary, self._shards = writer, summary, shards

    def expand(self, ranges: beam.PCollection) -> beam.PCollection:
        pipeline, given = ranges.pipeline, {"writer": self._writer, "summary": self._summary}
        fragments = beam.pvalue.AsList(ranges | "Format" >> ThreadedMap(_stage, Any, **given))
        shards = pipeline | beam.Impulse() | beam.FlatMap(deal, fragments, self._shards)
        if self._shards != 1:
            shards |= beam.Reshuffle()
        repeats = pipeline.options.view_as(DirectOptions).direct_runner_bundle_repeat
        never_retried = Workers.of(pipeline).local and not repeats
        return shards | "Join" >> ThreadedMap(_join, Any, never_retried=never_retried, **given)


def _stage(counts: RangeCounts, writer: PartWriter, summary: Summary) -> Iterator[Fragment]:
    table, distinct = writer.encode(counts, writer.shape(summary))
    path = writer.destination.new_path()
    with storage.naming("write to", writer.destination.name), storage.create(path) as file:
        write_table(table, file)
    yield Fragment(counts.number, path, range(len(table)), table.nbytes, distinct)


def deal(_: bytes, fragments: Any, shards: int | None) -> Iterator[Any]:
    """Gives each shard the same number of rows, to within one."""
    waiting = sorted((fragment for fragment in fragments if fragment.rows), reverse=True)
    rows = sum(len(fragment.rows) for fragment in waiting)
    distinct = sum(fragment.distinct for fragment in fragments)
    by_size = math.ceil(sum(fragment.nbytes for fragment in waiting) / PART_BYTES)
    shards = shards or min(max(by_size, 1), MAX_SHARDS)
    for shard in range(shards):
        wanted, dealt = (rows + shards - 1 - shard) // shards, []
        while wanted:
            fragment = waiting.pop()
            dealt.append((fragment.path, fragment.rows[:wanted]))
            if left := fragment.rows[wanted:]:
                waiting.append(fragment._replace(rows=left))
            wanted -= len(dealt[-1][1])
        yield shard, dealt, 0 if shard else distinct


def _join(shard: Any, writer: PartWriter, summary: Summary, never_retried: bool) -> Iterator[Part]:
    number, dealt, distinct = shard
    tables = (_read_fragment(path, rows, never_retried) for path, rows in dealt)
    yield writer.write(number, tables, summary)._replace(distinct=distinct)


def _read_fragment(path: str, rows: range, never_retried: bool) -> Table:
    table = read_table(storage.read_whole(path))
    if never_retried and len(rows) == len(table):  # The part grows into the room that this frees.
        storage.delete([path])
    return table[rows.start : rows.stop]
