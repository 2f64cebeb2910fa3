"""Which rows a result keeps, and the shuffle that puts them in order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import apache_beam as beam
import numpy as np
import pyarrow as pa

from ..io.results.summary import Summary
from ..io.scratch import Scratch
from ..kernels import measures
from ..kernels.compiler.jit import Ints
from ..kernels.table import ranking
from ..kernels.table.groups import split_keys
from ..kernels.table.summing import add_tables, is_sorted, sort_table
from ..kernels.table.tables import Table, changes
from ..settings.writing import Selecting
from .batches import leave_unmeasured
from .counts import SummedCounts
from .ranges import SumRuns, summary_of
from .runs import SortRows
from .stored import StoredTable
from .threads import ThreadedMap


def selected(table: Table, selecting: Selecting, summary: Summary) -> Table:
    """The rows that are frequent enough, with their total if a measure needs it."""
    for name, least in (("count", selecting.min_count), ("docs", selecting.min_docs)):
        if least:
            table = table.filter(measures.column(table, name) >= least)
    if "total" in selecting.needs and "total" not in table.schema.names:
        table = table.append_column("total", pa.array(summary.totals.of(table["key"])))
    return table


class Arrange(beam.PTransform):
    """From SummedCounts to RangeCounts of the selected rows, ranked unless in key order."""

    def __init__(self, selecting: Selecting, memory: int | None) -> None:
        self._selecting, self._memory = selecting, memory

    def expand(self, counts: beam.PCollection) -> beam.PCollection:
        sides = {"selecting": self._selecting, "summary": summary_of(counts)}
        if self._selecting.top:
            scratch = Scratch.of(counts.pipeline)
            best = counts | "Best" >> ThreadedMap(
                _best, tuple[bytes, _Best], scratch=scratch, **sides
            )
            tops = best | beam.CombinePerKey(sum) | beam.Values().with_output_types(_Best)
            return tops | "Rank" >> SortRows(_Best.arranged, self._memory) | SumRuns()
        return counts | "Rank" >> SortRows(_arranged, self._memory, **sides) | SumRuns()


def _arranged(
    counts: SummedCounts, selecting: Selecting, summary: Summary
) -> Iterator[Table | Summary]:
    table = counts.table()
    yield Summary(distinct=len(table))
    yield _in_order(selected(table, selecting, summary), selecting)


def _in_order(table: Table, selecting: Selecting) -> Table:
    if selecting.sorted_by == "key":
        return table
    return ranking.ranked(table, _standings(table, selecting.sorted_by))


def _standings(table: Table, name: str) -> Ints:
    return ranking.standing(measures.column(table, name))


@dataclass(frozen=True)
class _Best:
    """The top rows of some groups, in key order."""

    stored: StoredTable
    selecting: Selecting
    distinct: int  # The keys that these were chosen from.

    def __add__(self, other: "_Best | int") -> "_Best":
        if isinstance(other, int):
            return self
        table = _top(add_tables([self.stored.load(), other.stored.load()]), self.selecting)
        return replace(self, stored=StoredTable.of(table), distinct=self.distinct + other.distinct)

    __radd__ = __add__

    def arranged(self) -> Iterator[Table | Summary]:
        yield Summary(distinct=self.distinct)
        yield _in_order(self.stored.load(), self.selecting)


leave_unmeasured(_Best)


def _best(
    counts: SummedCounts, selecting: Selecting, summary: Summary, scratch: Scratch
) -> Iterator[tuple[bytes, _Best]]:
    """Only the first and the last group can have rows in other batches too."""
    table = counts.table()
    best, distinct = _top(selected(table, selecting, summary), selecting), len(table)
    prefixes = split_keys(best["key"])[0]
    firsts = [*changes(prefixes).tolist(), len(best)]
    edges = sorted({0, *firsts[1:2], *firsts[-2:]}) if len(best) else [0, 0]
    for start, stop in zip(edges, edges[1:], strict=False):  # noqa: RUF007
        group = prefixes.select(slice(start, start + 1)).joined()
        yield group, _Best(StoredTable.of(best[start:stop], scratch), selecting, distinct)
        distinct = 0


def _top(table: Table, selecting: Selecting) -> Table:
    if len(table) <= (top := selecting.top or 0):
        return table if not len(table) or is_sorted(table) else sort_table(table)
    standings = _standings(table, selecting.ranked_by)
    table = table.filter(kept := np.asarray(ranking.contenders(table, standings, top)))
    if is_sorted(table):
        return ranking.highest(table, standings[kept], top)
    table = sort_table(table)
    return ranking.highest(table, _standings(table, selecting.ranked_by), top)
