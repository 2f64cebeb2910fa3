from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import apache_beam as beam
import numpy as np

from ._engine.batches import elements_of
from ._engine.by_word import WordRows, by_word, gathered, summed_again
from ._engine.counts import ROW_TYPE, Contingency, RangeCounts
from ._engine.lineage import Fact, group_names, notes, require
from ._engine.panes import require_one_batch
from ._engine.ranges import SumRuns, summary_of, summed
from ._engine.runs import SortRows
from .base.errors import BeamcountError, require_range
from .io.results.manifest import require_alike
from .io.results.summary import Summary
from .kernels.compiler.jit import Ints
from .kernels.table.groups import depth_of, split_keys
from .kernels.table.interner import Interner
from .kernels.table.joining import concatenate
from .kernels.table.tables import Table, table_of
from .kernels.table.totals import Totals
from .kernels.text.spans import Strings

_CELLS_AT_ONCE = 2**17


@beam.typehints.with_input_types(ROW_TYPE)
class Compare(beam.PTransform):
    """Takes `(key, count)`, and gives a Contingency for each key that it or the `reference` has.

    A group meets the same group of a reference that is grouped alike, or else all of it, or, with
    no reference, all the other groups. `total` is the size of a reference that is cut short.
    With `absent`, a group needs only so many of the keys that it lacks: the rarest, whose `g2` is
    the highest. With `alike`, it refuses a reference whose keys were made in another way.
    """

    def __init__(
        self,
        reference: beam.PCollection | None = None,
        *,
        total: int | None = None,
        absent: int | None = None,
        alike: bool = False,
        memory: int | None = None,
    ):
        require_range("total", total or 0, 0)
        self._reference, self._total, self._absent = reference, total, absent
        self._alike, self._memory = alike, memory

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        reference, memory = self._reference, self._memory
        whole = reference is not None and _groups(reference) != _groups(rows)
        across = reference is None or (whole and _groups(rows) is not None)
        sides = [rows | "Count" >> _Side(partial(_in_column, "count", across, False), memory)]
        if reference is not None:
            side = _Side(
                partial(_in_column, "reference", across, whole), memory, self._total is None
            )
            sides.append(reference | "Reference" >> side)
        join = beam.Map(_both, self._total, self._alike, whole, *map(summary_of, sides))
        both, runs = rows.pipeline | beam.Impulse() | "Totals" >> join, sides | beam.Flatten()
        how = {"both": beam.pvalue.AsSingleton(both), "absent": self._absent}
        if across:
            joined = summed_again(gathered(runs), _across_groups, self._memory, **how)
        else:
            joined = runs | SumRuns() | beam.Map(_by_key, **how).with_output_types(RangeCounts)
        known = notes(joined)
        known.summary = both | "Summary" >> beam.Map(lambda both: both[0])
        known.groups, known.detached = group_names(rows), True
        return elements_of(joined, Contingency)


def _groups(rows: beam.PCollection) -> tuple[str, ...] | None:
    """Their names, if they have any. None if no groups are known of."""
    key = getattr(rows.element_type, "tuple_types", [None])[0]
    is_grouped = key is not str and (group_names(rows) or hasattr(key, "tuple_types"))
    return group_names(rows) if is_grouped else None


class _Side(beam.PTransform):
    """Gives Runs of the `rows` of each range."""

    def __init__(self, rows: Any, memory: int | None, needs_totals: bool = True) -> None:
        self._rows, self._memory, self._needs_totals = rows, memory, needs_totals

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        require_one_batch(rows, "Compare")
        counts = summed(rows, self._memory)
        if self._needs_totals:
            require(Fact.TOTALS, counts, "Compare")
        runs = counts | SortRows(self._rows, self._memory)
        notes(runs).summary = notes(counts).summary
        return runs


def _in_column(name: str, across: bool, whole: bool, counts: RangeCounts) -> Iterator[Table]:
    table = counts.table()
    zeros = dict.fromkeys(("count", "reference"), np.zeros(len(table), np.int64))
    keys = split_keys(table["key"])[1].strings() if whole else table["key"]
    table = table_of(keys, **zeros | {name: table["count"]})
    yield by_word(table) if across else table


def _both(
    _: bytes,
    total: int | None,
    alike: bool,
    whole: bool,
    ours: Summary,
    theirs: Summary | None = None,
) -> tuple[Summary, Totals | None]:
    """The result's summary, and the reference's totals."""
    totals = (theirs.totals.overall if whole else theirs.totals) if theirs else None
    totals = Totals.ungrouped([1], [total]) if theirs and total is not None else totals
    if theirs and alike:
        require_alike("the input", ours, "the reference", theirs)
    if len(keys := ours.totals.table["key"]) and not (theirs or depth_of(keys)):
        raise BeamcountError("Compare needs a reference, or groups to compare with each other")
    remarks = ours.remarks + theirs.remarks if theirs else ours.remarks
    return replace(ours, remarks=remarks, keys=ours.keys | {"kind": "comparison"}), totals


def _contingencies(keys: Strings, count: Ints, other: Ints, both: Any) -> Table:
    summary, theirs = both
    ours = summary.totals.of(keys)
    total = summary.totals.overall.of(keys) if theirs is None else ours + theirs.of(keys)
    if np.any(other > total - ours):
        raise BeamcountError("a count in the reference is larger than the reference's total")
    return table_of(keys, count=count, row_total=ours, column_total=count + other, total=total)


def _by_key(counts: RangeCounts, both: Any, absent: int | None) -> RangeCounts:
    return replace(counts, finish=partial(_finish, both=both, present_only=absent == 0))


def _finish(table: Table, both: Any, present_only: bool) -> Table:
    table = table.filter(table["count"].to_numpy() > 0) if present_only else table
    return _contingencies(
        table["key"], table["count"].to_numpy(), table["reference"].to_numpy(), both
    )


def _across_groups(rows: WordRows, both: Any, absent: int | None) -> Iterator[Table]:
    totals, against_rest = both[0].totals, both[1] is None
    counts, held = rows.columns["count"], rows.groups.lengths > 0
    elsewhere = rows.sums(counts if against_rest else rows.columns["reference"])
    other = rows.each_row(elsewhere) - counts * against_rest
    yield _contingencies(rows.keys().filter(held), counts[held], other[held], both)

    # Then the keys that each group lacks, the rarest first.
    groups, index = totals.prefixes(), Interner()
    group_ids = index.add(groups)
    by_rarity = np.argsort(elsewhere, kind="stable")
    rarity = rows.each_row(np.argsort(by_rarity))[held]
    holders = np.searchsorted(group_ids, index.find(rows.groups.select(held)))
    cells = np.sort(rarity * groups.size + holders)
    # With keys of several lengths, the rarest are not always the highest.
    all_needed = absent is None or (absent and len(totals.lengths) > 1)
    needed = np.full(groups.size, len(by_rarity) if all_needed else absent)
    step = _CELLS_AT_ONCE // max(groups.size, 1) + 1
    for first in range(np.count_nonzero(elsewhere == 0), len(by_rarity), step):
        if not needed.any():
            break
        words = by_rarity[first : first + step]
        lacks, start = np.ones((len(words), groups.size), np.bool_), first * groups.size
        held_here = cells[slice(*np.searchsorted(cells, [start, start + lacks.size]))]
        lacks.flat[held_here - start] = False
        lacks &= lacks.cumsum(axis=0) <= needed
        needed -= lacks.sum(axis=0)
        word, group = np.nonzero(lacks)
        keys = concatenate(groups.select(group), rows.words.select(rows.firsts[words[word]]))
        yield _contingencies(
            keys.strings(), np.zeros(len(word), np.int64), elsewhere[words[word]], both
        )
