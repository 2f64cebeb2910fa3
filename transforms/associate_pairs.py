from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import apache_beam as beam
import numpy as np

from ._engine.batches import elements_of
from ._engine.counts import ROW_TYPE, Contingency, RangeCounts, SummedCounts
from ._engine.lineage import notes
from ._engine.panes import require_one_batch
from ._engine.ranges import SumRuns, summary_of, summed
from ._engine.runs import SortRows
from .io.results.summary import Summary
from .kernels.compiler.jit import Ints
from .kernels.table.pairs import heads_of, swapped
from .kernels.table.tables import Table, changes, numbers, rows_starting, table_of
from .kernels.table.totals import Totals


@beam.typehints.with_input_types(ROW_TYPE)
class AssociatePairs(beam.PTransform):
    """Takes the counts of all pairs of words, and gives a Contingency for each pair.

    With `only`, the counts of fewer pairs, it gives just those, and their figures do not change.
    """

    def __init__(self, *, only: beam.PCollection | None = None, memory: int | None = None):
        self._only, self._memory = only, memory

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        require_one_batch(rows, "AssociatePairs")
        counts = by_first = summed(rows, self._memory)
        if self._only is not None:
            only = self._only | "Only" >> beam.ptransform_fn(summed)(self._memory)
            runs = (
                counts | "All pairs" >> SortRows(_marked, self._memory, wanted=False),
                only | "Wanted pairs" >> SortRows(_marked, self._memory, wanted=True),
            )
            by_first = runs | beam.Flatten() | "Mark" >> SumRuns()
        turn = SortRows(_by_second_word, self._memory, shared=_shared_sums(by_first, "First words"))
        by_second = by_first | "Turn" >> turn | SumRuns()
        sides = _shared_sums(by_second, "Second words"), summary_of(by_second)
        pairs = by_second | beam.Map(_turned_back, *sides).with_output_types(SummedCounts)
        named = beam.Map(lambda summary: replace(summary, keys=summary.keys | {"kind": "pairs"}))
        notes(pairs).summary, notes(pairs).detached = notes(counts).summary | named, True
        return elements_of(pairs, Contingency)


def _marked(counts: RangeCounts, wanted: bool) -> Iterator[Table]:
    table = counts.table()
    count = table["count"].to_numpy()
    yield table_of(table["key"], count=count * (not wanted), wanted=count * wanted)


def _shared_sums(ranges: beam.PCollection, label: str) -> Any:
    """Only a range's first and last word can have pairs in other ranges too."""
    edges = ranges | f"{label} at edges" >> beam.FlatMap(_edges)
    return beam.pvalue.AsDict(edges | label >> beam.CombinePerKey(sum))


def _edges(counts: RangeCounts) -> Iterator[tuple[bytes, int]]:
    """From the tables as they are stored, since merging them would take far longer."""
    ends = (stored.load()["key"] for stored in counts.stored)
    heads = [heads_of(key).joined() for keys in ends if len(keys) for key in (keys[:1], keys[-1:])]
    for head in {min(heads), max(heads)} if heads else ():
        tables = (stored.load() for stored in counts.stored)
        yield (
            head,
            sum(int(t["count"].to_numpy()[rows_starting(t["key"], head)].sum()) for t in tables),
        )


def _head_sums(table: Table, shared: Mapping[bytes, int]) -> Ints:
    """For each row, the count of all pairs that start with the same word."""
    heads = heads_of(table["key"])
    firsts = changes(heads)
    sums = np.add.reduceat(table["count"].to_numpy(), firsts)
    for edge in (0, -1) if len(table) else ():
        sums[edge] = shared[heads.select(firsts[[edge]]).joined()]
    return np.repeat(sums, np.diff(firsts, append=len(table)))


def _by_second_word(counts: RangeCounts, shared: Mapping[bytes, int]) -> Iterator[Table | Summary]:
    table = counts.table()
    kept = {name: values for name, values in numbers(table).items() if name != "docs"}
    yield table_of(swapped(table["key"]), **kept, row_total=_head_sums(table, shared))
    yield Summary(Totals.of_rows(table, [2]))


def _turned_back(
    counts: RangeCounts, shared: Mapping[bytes, int], summary: Summary
) -> SummedCounts:
    edges = {head: shared[head] for head, _ in _edges(counts)}
    return SummedCounts(counts.stored, finish=partial(_finish, shared=edges, totals=summary.totals))


def _finish(table: Table, shared: Mapping[bytes, int], totals: Totals) -> Table:
    rows = table_of(
        swapped(table["key"]),
        count=table["count"],
        row_total=table["row_total"],
        column_total=_head_sums(table, shared),
        total=totals.of(table["key"]),
    )
    return rows.filter(table["wanted"].to_numpy() > 0) if "wanted" in table.schema.names else rows
