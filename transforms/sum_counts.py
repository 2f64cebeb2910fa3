from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
import pyarrow as pa

from ._engine.batches import batches_behind, elements_of
from ._engine.counts import RangeCounts, count_batches
from ._engine.ranges import MakeRuns, SumRuns
from .kernels.table.summing import is_sorted, sort_table
from .kernels.table.tables import TABLE_BYTES, Table


class SumCounts(beam.PTransform):
    """Takes `(string, count)` or `(string, count, docs)`, and gives one sum for each string."""

    def expand(self, pairs: beam.PCollection) -> beam.PCollection:
        return elements_of(summed_ranges(pairs), pairs.element_type)


def summed_ranges(pairs: beam.PCollection) -> beam.PCollection:
    """RangeCounts for these pairs. Those that have been summed already are not shuffled again."""
    if (ranges := batches_behind(pairs, RangeCounts)) is not None:
        return ranges
    sort = beam.ParDo(SortTables(pairs.pipeline))
    return count_batches(pairs) | "Sort" >> sort | SumRuns()


class SortTables(MakeRuns):
    """Takes Counts, whose tables may be in any order, and gives Runs."""

    def unpack(self, counts: Any) -> tuple[None, Iterable[Table]]:
        return None, counts.tables()

    def accumulator(self, _: None) -> "_Pile":
        return _Pile()


class _Pile:
    """Gathers small tables into sorted ones, as a tally gathers keys."""

    def __init__(self) -> None:
        self._tables: list[Table] = []
        self._bytes = self.total = 0

    def add(self, tables: Iterable[Table]) -> Iterator[Table]:
        for table in tables:
            self.total += int(table["count"].to_numpy().sum())
            if table.nbytes > TABLE_BYTES // 16 and is_sorted(table):  # Most earlier results are.
                yield table
                continue
            self._tables.append(table)
            self._bytes += table.nbytes
            if self._bytes > TABLE_BYTES:
                yield from self.flush()

    def flush(self) -> Iterator[Table]:
        tables, self._tables, self._bytes = self._tables, [], 0
        if any(map(len, tables)):
            yield sort_table(pa.concat_batches(tables))
