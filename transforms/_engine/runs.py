"""The first half of the shuffle: workers gather rows in memory, and send them on as sorted runs."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import apache_beam as beam
from apache_beam.utils.windowed_value import WindowedValue

from ..base.limits import MIB
from ..base.memory import table_budget
from ..base.progress import Progress
from ..base.workers import Workers
from ..io.files.inputs import Inputs
from ..io.results.summary import Summary
from ..io.scratch import Scratch
from ..kernels.table.sampling import Sample
from ..kernels.table.summing import Pile, is_sorted
from ..kernels.table.tables import TABLE_BYTES, Table
from .batches import leave_unmeasured
from .stored import StoredTable
from .threads import ThreadedStep

# A larger table costs new memory and cache misses, and saves storing, sorting and merging the
# frequent keys once more after each flush. That pays only if much text is still to come.
USUAL_TABLE_BYTES = 640 * MIB
_TEXT_BYTES_PER_TABLE_BYTE = 2

_MAX_OPEN_WINDOWS = 64


@dataclass(frozen=True)
class Survey:
    """What has to be known of all runs together."""

    sample: Sample = field(default_factory=Sample)
    summary: Summary = field(default_factory=Summary)

    def __add__(self, other: "Survey | int") -> "Survey":
        if isinstance(other, int):
            return self
        return Survey(self.sample + other.sample, self.summary + other.summary)

    __radd__ = __add__


@dataclass(frozen=True)
class Run:
    """A sorted table from one worker, or only a summary of what it read."""

    stored: StoredTable | None
    survey: Survey


leave_unmeasured(Survey)


class Accumulator(Protocol):
    def add(self, batch: Any, /, **sides: Any) -> Iterable[Table]:
        """Gives sorted tables only when memory runs short."""

    def finish(self) -> Iterable[Table | Summary]: ...


class MakeRuns(ThreadedStep):
    """Feeds each batch to the accumulator for its window and kind.

    Nothing outlives a bundle, so a bundle that is retried counts nothing twice.
    """

    def __init__(self, batches: beam.PCollection, memory: int | None) -> None:
        pipeline = batches.pipeline
        super().__init__(Workers.of(pipeline))
        self._progress, self._memory = Progress.of(pipeline), memory
        self._inputs = Inputs.of(pipeline)
        # Spilled tables stay on disk until the pipeline ends, and a stream has no end.
        self._scratch = Scratch.of(pipeline) if batches.is_bounded else None

    def kind(self, batch: Any) -> Hashable:
        return None

    def accumulator(self, batch: Any, memory: int) -> Accumulator:
        raise NotImplementedError

    def start_bundle(self) -> None:
        # Only the process that built the pipeline knows its files.
        share = sum(file.size or 0 for file in self._inputs.files) // self._workers.count
        useful = max(USUAL_TABLE_BYTES, share // _TEXT_BYTES_PER_TABLE_BYTE)
        self._table_bytes = min(table_budget(self._memory), useful)
        super().start_bundle()

    def begin(self) -> None:
        self._open: dict[tuple[Any, Hashable], Accumulator] = {}

    def take(self, batch: Any, window: Any, /, **sides: Any) -> Iterator[Any]:
        if (place := (window, self.kind(batch))) not in self._open:
            if len(self._open) == _MAX_OPEN_WINDOWS:
                yield from self.end()
            self._open[place] = self.accumulator(batch, self._table_bytes)
        with self._progress.noting_failure():
            yield from map(self._run, filter(len, self._open[place].add(batch, **sides)))

    def end(self) -> Iterator[WindowedValue]:
        while self._open:
            (window, _), accumulator = self._open.popitem()
            for made in accumulator.finish():
                if isinstance(made, Summary) or len(made):
                    yield WindowedValue(self._run(made), window.max_timestamp(), [window])

    def _run(self, made: Table | Summary) -> Run:
        if isinstance(made, Summary):
            return Run(None, Survey(summary=made))
        return Run(StoredTable.of(made, self._scratch), Survey(Sample.of(made)))


class SortRows(beam.PTransform):
    """Takes batches and gives Runs of `rows(batch, **sides)`: unsorted tables, and summaries."""

    def __init__(self, rows: Any, memory: int | None = None, **sides: object) -> None:
        self._rows, self._memory, self._sides = rows, memory, sides

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        sort = _Sort(batches, self._memory, self._rows)
        return batches | beam.ParDo(sort, **self._sides).with_output_types(Run)


class _Sort(MakeRuns):
    def __init__(self, batches: beam.PCollection, memory: int | None, rows: Any) -> None:
        super().__init__(batches, memory)
        self._rows = rows

    def accumulator(self, batch: Any, memory: int) -> Accumulator:
        return _Sorter(self._rows, min(memory, USUAL_TABLE_BYTES // 2))


class _Sorter:
    def __init__(self, rows: Any, memory: int) -> None:
        self._rows, self._memory, self._pile, self._summary = rows, memory, Pile(memory), Summary()

    def add(self, batch: Any, /, **sides: Any) -> Iterator[Table]:
        for made in self._rows(batch, **sides):
            if isinstance(made, Summary):
                self._summary += made
            elif made.nbytes > TABLE_BYTES // 16 and is_sorted(made):  # Most earlier results are.
                yield made
            elif len(made):
                self._pile.add(made)
                if self._pile.nbytes > self._memory:
                    yield from self._pile.flush()

    def finish(self) -> Iterator[Table | Summary]:
        yield from self._pile.flush()
        yield self._summary
