"""The two ways in which rows that are in order become the part files of a result."""

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import apache_beam as beam
import pyarrow as pa
from apache_beam.options.pipeline_options import DirectOptions

from ..base.ahead import work_ahead
from ..base.workers import Workers
from ..io.results import formats
from ..io.results.destination import Destination
from ..io.stores import storage
from ..kernels.table.tables import Table
from .batches import leave_unmeasured
from .stored import read_table, write_table
from .threads import ThreadedMap


@dataclass(frozen=True)
class Rows:
    """`distinct` is the number of keys that the table had before any were dropped."""

    table: Table
    distinct: int
    total: int


@dataclass(frozen=True)
class PendingRows:
    """Rows that are worked out only when they are written. PendingRows are numbered in order."""

    number: int
    rows: Callable[[], Rows]

    @classmethod
    def of_all(cls, rows: Rows) -> "PendingRows":
        return cls(0, functools.partial(replace, rows))


leave_unmeasured(Rows, PendingRows)


class Part(NamedTuple):
    """A staged file, with its share of the result's distinct keys."""

    name: str
    path: str
    distinct: int
    total: int


@dataclass(frozen=True)
class PartWriter:
    destination: Destination
    form: str
    schema: pa.Schema

    def encode(self, stretch: PendingRows) -> Rows:
        rows = stretch.rows()
        return replace(rows, table=formats.encode(rows.table, self.form))

    def write(self, number: int, encoded: Iterable[Table]) -> tuple[str, str]:
        """Gives the part's name, and the path where it waits."""
        path = self.destination.new_path()
        with storage.naming("write to", self.destination.name), storage.create(path) as file:
            formats.write_part(file, encoded, self.form, self.schema)
        return f"part-r-{number:05}{formats.EXTENSIONS[self.form]}", path


class StreamPart(beam.PTransform):
    """Takes PendingRows and gives one Part, which is written while threads encode its next rows.

    For the local runner, where a PendingRows only says which files its rows are in.
    """

    def __init__(self, writer: PartWriter) -> None:
        self._writer = writer

    def expand(self, stretches: beam.PCollection) -> beam.PCollection:
        pipeline = stretches.pipeline
        threads = Workers.of(pipeline).count
        stream = beam.Map(_stream, beam.pvalue.AsList(stretches), self._writer, threads)
        return pipeline | beam.Impulse() | "Write" >> stream


def _stream(_: bytes, stretches: Any, writer: PartWriter, threads: int) -> Part:
    in_order = sorted(stretches, key=lambda stretch: stretch.number)
    distinct = total = 0

    def tables() -> Iterator[Table]:
        nonlocal distinct, total
        for rows in work_ahead(writer.encode, in_order, threads, 2 * (threads - 1)):
            distinct, total = distinct + rows.distinct, rows.total
            yield rows.table

    name, path = writer.write(0, tables())
    return Part(name, path, distinct, total)


class _Fragment(NamedTuple):
    number: int
    path: str
    rows: range
    distinct: int
    total: int


class JoinParts(beam.PTransform):
    """Takes PendingRows and gives Parts. All workers encode into files, and one joins each part."""

    def __init__(self, writer: PartWriter, shards: int) -> None:
        self._writer, self._shards = writer, shards

    def expand(self, stretches: beam.PCollection) -> beam.PCollection:
        pipeline = stretches.pipeline
        stage = ThreadedMap(_stage, Any, writer=self._writer)
        fragments = beam.pvalue.AsList(stretches | "Format" >> stage)
        shards = pipeline | beam.Impulse() | beam.FlatMap(_deal, fragments, self._shards)
        if self._shards > 1:
            shards |= beam.Reshuffle()
        repeats = pipeline.options.view_as(DirectOptions).direct_runner_bundle_repeat
        never_retried = Workers.of(pipeline).local and not repeats
        join = ThreadedMap(_join, Part, writer=self._writer, never_retried=never_retried)
        return shards | "Join" >> join


def _stage(stretch: PendingRows, writer: PartWriter) -> Iterator[_Fragment]:
    rows, path = writer.encode(stretch), writer.destination.new_path()
    with storage.naming("write to", writer.destination.name), storage.create(path) as file:
        write_table(rows.table, file)
    yield _Fragment(stretch.number, path, range(len(rows.table)), rows.distinct, rows.total)


def _deal(_: bytes, fragments: Any, shards: int) -> Iterator[Any]:
    """Gives each shard the same number of rows, to within one."""
    waiting = sorted((fragment for fragment in fragments if fragment.rows), reverse=True)
    rows = sum(len(fragment.rows) for fragment in waiting)
    distinct = sum(fragment.distinct for fragment in fragments)
    total = max((fragment.total for fragment in fragments), default=0)
    for shard in range(shards):
        wanted, dealt = (rows + shards - 1 - shard) // shards, []
        while wanted:
            fragment = waiting.pop()
            dealt.append((fragment.path, fragment.rows[:wanted]))
            if left := fragment.rows[wanted:]:
                waiting.append(fragment._replace(rows=left))
            wanted -= len(dealt[-1][1])
        yield shard, dealt, 0 if shard else distinct, total


def _join(shard: Any, writer: PartWriter, never_retried: bool) -> Iterator[Part]:
    number, dealt, distinct, total = shard
    tables = (_read_fragment(path, rows, never_retried) for path, rows in dealt)
    yield Part(*writer.write(number, tables), distinct, total)


def _read_fragment(path: str, rows: range, never_retried: bool) -> Table:
    table = read_table(storage.read_whole(path))
    if never_retried and len(rows) == len(table):  # The part grows into the room that this frees.
        storage.delete([path])
    return table[rows.start : rows.stop]
