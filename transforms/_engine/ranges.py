"""The second half of the shuffle: runs are cut into ranges of keys, and summed by range."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa

from ..base.limits import MIB
from ..base.workers import Workers
from ..io.results.summary import Summary
from ..kernels.table.groups import split_keys
from ..kernels.table.interner import hashes_of
from ..kernels.table.tables import cut_at
from ..kernels.text.spans import Spans, Strings
from .batches import batches_behind
from .counts import Counts, RangeCounts, SummedCounts, count_batches
from .lineage import notes
from .panes import is_one_batch
from .runs import Run, SortRows, Survey
from .stored import StoredTable

# A worker's table is cut into this many pieces at most, so that they stay of a useful size. For
# more ranges it is cut twice: into wide ranges, and then, with other workers' pieces, into all.
MOST_PIECES = 1024
REGROUPED_BYTES = 128 * MIB  # Compressed.

_HASH_BITS = 8  # Windows give no one moment to take a sample at, so their keys are dealt by hash.


class SumRuns(beam.PTransform):
    """Takes Runs and gives RangeCounts. With `whole_groups`, no group is in two of them."""

    def __init__(self, *, whole_groups: bool = False) -> None:
        self._whole_groups = whole_groups

    def expand(self, runs: beam.PCollection) -> beam.PCollection:
        summary = None
        if is_one_batch(runs):
            surveys = runs | "Surveys" >> beam.Map(lambda run: run.survey).with_output_types(Survey)
            survey = surveys | "Survey" >> beam.CombineGlobally(sum).without_defaults()
            summary = survey | "Summary" >> beam.Map(lambda survey: survey.summary)
            pieces = runs | _CutInRanges(survey, self._whole_groups)
        else:
            pieces = runs | "Cut" >> beam.FlatMap(_cut_by_hash, self._whole_groups)
        sums = pieces | beam.CombinePerKey(sum)
        ranges = sums | "Values" >> beam.FlatMap(_unless_empty).with_output_types(RangeCounts)
        notes(ranges).summary = summary
        return ranges


def summed(
    rows: beam.PCollection, memory: int | None = None, kind: type[Counts] = RangeCounts
) -> beam.PCollection:
    """Batches of this kind. Rows that have been summed already are not shuffled again."""
    if (batches := batches_behind(rows, kind)) is not None:
        return batches
    sort = SortRows(lambda counts: counts.summarized(), memory)
    return count_batches(rows) | "Sort rows" >> sort | "Sum rows" >> SumRuns()


def summary_of(batches: beam.PCollection) -> Any:
    """As a side input."""
    return beam.pvalue.AsSingleton(notes(batches).summary, default_value=Summary())


@dataclass(frozen=True)
class Layout:
    boundaries: Strings

    @classmethod
    def choose(cls, survey: Survey, whole_groups: bool = False) -> "Layout":
        boundaries = survey.sample.boundaries()
        return cls(split_keys(boundaries)[0].strings().unique() if whole_groups else boundaries)

    @property
    def width(self) -> int:
        """The ranges in a wide range."""
        return 1 if len(self.boundaries) < MOST_PIECES else math.isqrt(len(self.boundaries)) + 1

    def wide(self) -> Strings:
        return self.boundaries[self.width - 1 :: self.width]


class _CutInRanges(beam.PTransform):
    def __init__(self, survey: beam.PCollection, whole_groups: bool) -> None:
        self._survey, self._whole_groups = survey, whole_groups

    def expand(self, runs: beam.PCollection) -> beam.PCollection:
        chosen = self._survey | "Choose" >> beam.Map(Layout.choose, self._whole_groups)
        layout = beam.pvalue.AsSingleton(chosen, Layout(pa.array([], pa.large_string())))
        if Workers.of(runs.pipeline).local:  # Here a piece only says where its rows are.
            return runs | "Cut" >> beam.FlatMap(
                lambda run, all: _cut(run.stored, all.boundaries), layout
            )
        cut = runs | "Cut" >> beam.FlatMap(_cut_once, layout).with_outputs("wide", main="final")
        again = cut.wide | beam.GroupByKey() | "Cut again" >> beam.FlatMap(_cut_again, layout)
        return (cut.final, again) | beam.Flatten()


def _cut(stored: StoredTable | None, boundaries: Strings) -> Iterator[tuple[int, RangeCounts]]:
    if stored:
        table = stored.load()
        for number, start, stop in cut_at(table["key"], boundaries):
            yield number, RangeCounts((stored.part(table, start, stop),), number)


def _cut_once(run: Run, layout: Layout) -> Iterator[Any]:
    for piece in _cut(run.stored, layout.wide()):
        yield piece if layout.width == 1 else beam.pvalue.TaggedOutput("wide", piece)


def _cut_again(wide: Any, layout: Layout) -> Iterator[tuple[int, RangeCounts]]:
    tables = (stored for piece in wide[1] for stored in piece.stored)
    for some in regrouped(tables):
        table = SummedCounts(tuple(some)).table()
        for number, start, stop in cut_at(table["key"], layout.boundaries):
            yield number, RangeCounts((StoredTable.of(table[start:stop]),), number)


def regrouped(tables: Iterable[StoredTable]) -> Iterator[list[StoredTable]]:
    some, size = [], 0
    for stored in tables:
        some.append(stored)
        if (size := size + stored.nbytes) >= REGROUPED_BYTES:
            yield some
            some, size = [], 0
    yield from filter(None, [some])


def _cut_by_hash(run: Run, whole_groups: bool) -> Iterator[tuple[int, RangeCounts]]:
    if run.stored:
        table = run.stored.load()
        hashed = split_keys(table["key"])[0] if whole_groups else Spans.of(table["key"])
        numbers = hashes_of(hashed) >> 32 - _HASH_BITS
        table = table.take(np.argsort(numbers, kind="stable"))
        edges = itertools.pairwise([0, *np.bincount(numbers).cumsum().tolist()])
        for number, (start, stop) in enumerate(edges):
            if start < stop:
                yield number, RangeCounts((StoredTable.of(table[start:stop]),), number)


def _unless_empty(sum_: tuple[int, Any]) -> list[RangeCounts]:
    return [sum_[1]] if sum_[1] else []  # The sum of an empty pane is 0.
