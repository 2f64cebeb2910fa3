"""Brings each word's rows from all groups together, for the measures that look across groups."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import apache_beam as beam
import numpy as np
import pyarrow as pa

from ..base.errors import BeamcountError
from ..io.results.summary import Summary
from ..kernels.compiler.jit import Ints
from ..kernels.table.groups import any_grouped, as_values, depth_of, split_keys, texts_of
from ..kernels.table.joining import concatenate, repeated
from ..kernels.table.tables import Table, changes, numbers, table_of, with_keys
from ..kernels.text.spans import Spans
from .counts import RangeCounts
from .lineage import notes
from .ranges import SumRuns, summary_of
from .runs import SortRows


class WordRows(NamedTuple):
    """Rows in order of word."""

    outer: Spans  # The groups that `by_word` kept in front.
    groups: Spans  # Of each row, as a prefix.
    words: Spans  # Of each row.
    columns: dict[str, Ints]
    firsts: Ints  # The first row of each word.

    def sums(self, values: Ints) -> Ints:
        """For each word."""
        return np.add.reduceat(values, self.firsts)

    def each_row(self, values: Ints) -> Ints:
        return np.repeat(values, np.diff(self.firsts, append=self.words.size))

    def keys(self) -> pa.Array:
        return concatenate(self.groups, self.words).strings()


def by_word(table: Table, kept: int = 0) -> Table:
    """Makes each word the group, under the first `kept` of its groups. The others go behind it."""
    prefixes, words = split_keys(table["key"])
    outer = split_keys(table["key"], kept)[0]
    inner = Spans(prefixes.data, outer.ends, prefixes.ends)
    gap = repeated(b"\0", len(table))  # Or else `inner` would pass for more groups.
    return with_keys(table, concatenate(outer, as_values(words.strings()), gap, inner))


def word_rows(table: Table) -> WordRows:
    """From the rows of `by_word`, sorted."""
    heads, (data, starts, ends) = split_keys(table["key"])
    outer = split_keys(table["key"], depth_of(table["key"]) - 1)[0]
    words = texts_of(Spans(data, outer.ends, heads.ends))
    groups = concatenate(outer, Spans(data, starts + 1, ends))
    return WordRows(outer, groups, Spans.of(words), numbers(table), changes(heads))


def gathered(runs: beam.PCollection) -> beam.PCollection:
    return runs | "Gather words" >> SumRuns(whole_groups=True)


def summed_again(
    words: beam.PCollection,
    rows: Callable[..., Iterable[Table | Summary]],
    memory: int | None,
    **sides: object,
) -> beam.PCollection:
    """RangeCounts of what `rows(WordRows, **sides)` gives."""
    sort = SortRows(
        lambda counts, **given: rows(word_rows(counts.table()), **given), memory, **sides
    )
    return words | "Sort again" >> sort | "Sum again" >> SumRuns()


class AddHolders(beam.PTransform):
    """Takes and gives RangeCounts. Adds the groups that hold each key, and the groups in all."""

    def __init__(self, memory: int | None) -> None:
        self._memory = memory

    def expand(self, counts: beam.PCollection) -> beam.PCollection:
        words = gathered(counts | SortRows(_grouped_by_word, self._memory))
        held = summed_again(words, _with_holders, self._memory, summary=summary_of(counts))
        notes(held).summary = notes(counts).summary
        return held


def _grouped_by_word(counts: RangeCounts) -> Iterator[Table]:
    if len(table := counts.table()) and not any_grouped(table["key"]):
        raise BeamcountError("tf-idf compares groups, so it needs `by`")
    yield by_word(table)


def _with_holders(rows: WordRows, summary: Summary) -> Iterator[Table]:
    holders = rows.each_row(rows.sums((rows.columns["count"] > 0).astype(np.int64)))
    groups = np.full(len(holders), summary.totals.prefixes(with_text=True).size)
    yield table_of(rows.keys(), **rows.columns, holders=holders, groups=groups)
