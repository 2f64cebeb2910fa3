"""The shuffle: sorted runs from every worker are cut into ranges of keys, and summed by range."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import apache_beam as beam
from apache_beam.utils.windowed_value import WindowedValue

from ..base.limits import MIB
from ..base.progress import Progress
from ..base.workers import Workers
from ..io.scratch import Scratch
from ..kernels.table.tables import Table, key_at, stretches
from .counts import RangeCounts
from .stored import StoredTable
from .threads import ThreadedStep

# Enough ranges to keep a large machine busy. Smaller ones would leave workers waiting for the GIL.
RANGES = 256
MIN_RANGE_BYTES, MAX_RANGE_BYTES = 4 * MIB, 32 * MIB
SAMPLE_EVERY_BYTES = MIB // 8
_SAMPLE_KEY_BYTES = 1024

# Windows and triggers give no one moment to take a sample at. Any boundaries give the same sums.
_FIXED_BOUNDARIES = [b"A", b"a", b"d", b"i", b"p", b"t", b"\xc3", b"\xd1", b"\xe0", b"\xe5"]

_MAX_OPEN_WINDOWS = 64


class Accumulator(Protocol):
    @property
    def total(self) -> int: ...
    def add(self, source: Any) -> Iterator[Table]: ...
    def flush(self) -> Iterator[Table]: ...


class Sample(NamedTuple):
    keys: list[tuple[bytes, int]]  # Each with the number of bytes that it stands for.
    total: int


@dataclass(frozen=True)
class Run:
    """Sorted counts from one worker, or only the total of what it counted."""

    parcel: StoredTable | None
    sample: Sample

    @classmethod
    def of(cls, table: Table, scratch: Scratch) -> Self:
        rows = range(0, len(table), max(1, SAMPLE_EVERY_BYTES * len(table) // table.nbytes))
        weight = table.nbytes // len(rows)
        keys = [(key_at(table["key"], row)[:_SAMPLE_KEY_BYTES], weight) for row in rows]
        return cls(StoredTable.of(table, scratch), Sample(keys, 0))


class MakeRuns(ThreadedStep):
    """Unpacks each batch into a kind and a source, and feeds that to the accumulator for its kind.

    Nothing outlives a bundle, so a bundle that is retried counts nothing twice.
    """

    def __init__(self, pipeline: beam.Pipeline) -> None:
        super().__init__(Workers.of(pipeline))
        self._scratch, self._progress = Scratch.of(pipeline), Progress.of(pipeline)

    def unpack(self, batch: Any) -> tuple[Any, Any]:
        raise NotImplementedError

    def accumulator(self, kind: Any) -> Accumulator:
        raise NotImplementedError

    def begin(self) -> None:
        self._open: dict[tuple[Any, Any], Accumulator] = {}

    def take(self, batch: Any, window: Any, /, **_: Any) -> Iterator[Any]:
        kind, source = self.unpack(batch)
        if (window, kind) not in self._open:
            if len(self._open) == _MAX_OPEN_WINDOWS:
                yield from self.end()
            self._open[window, kind] = self.accumulator(kind)
        with self._progress.noting_failure():
            for table in self._open[window, kind].add(source):
                yield Run.of(table, self._scratch)

    def end(self) -> Iterator[WindowedValue]:
        while self._open:
            (window, _), accumulator = self._open.popitem()
            for table in accumulator.flush():
                yield WindowedValue(Run.of(table, self._scratch), window.max_timestamp(), [window])
            total = Run(None, Sample([], accumulator.total))
            yield WindowedValue(total, window.max_timestamp(), [window])


@dataclass(frozen=True)
class _Layout:
    boundaries: list[bytes]
    total: int = 0


class SumRuns(beam.PTransform):
    """Takes Runs and gives RangeCounts."""

    def expand(self, runs: beam.PCollection) -> beam.PCollection:
        if runs.windowing.windowfn.is_merging():
            cut = beam.FlatMap(_cut_at_every_key)
        elif runs.windowing.is_default() and runs.is_bounded:
            samples = beam.pvalue.AsIter(runs | "Sample" >> beam.Map(lambda run: run.sample))
            layout = runs.pipeline | beam.Impulse() | "Choose" >> beam.Map(_choose_ranges, samples)
            cut = beam.FlatMap(_cut, beam.pvalue.AsSingleton(layout))
        else:
            cut = beam.FlatMap(_cut, _Layout(_FIXED_BOUNDARIES))
        sums = runs | "Cut" >> cut | beam.CombinePerKey(sum)
        return sums | beam.Values().with_output_types(RangeCounts)


def _choose_ranges(_: bytes, samples: Iterable[Any]) -> _Layout:
    samples = list(samples)
    keys = sorted(key for sample in samples for key in sample.keys)
    size = min(max(sum(weight for _, weight in keys) // RANGES, MIN_RANGE_BYTES), MAX_RANGE_BYTES)
    boundaries, filled = [], 0
    for key, weight in keys:
        if filled >= size:
            boundaries.append(key)
            filled = 0
        filled += weight
    return _Layout(boundaries, sum(sample.total for sample in samples))


def _cut(run: Run, layout: _Layout) -> Iterator[tuple[int, RangeCounts]]:
    if run.parcel:
        table = run.parcel.load()
        for number, start, stop in stretches(table["key"], layout.boundaries):
            yield number, RangeCounts(number, (run.parcel.part(table, start, stop),), layout.total)


def _cut_at_every_key(run: Run) -> Iterator[tuple[str, RangeCounts]]:
    """Sessions merge by Beam's key, so one word must not keep another's session open."""
    if run.parcel:
        table = run.parcel.load()
        for row, key in enumerate(table["key"].to_pylist()):
            yield key, RangeCounts(0, (run.parcel.part(table, row, row + 1),), 0)
