"""Rows of zeros, for keys that must be in a result even if they never occur."""

from collections.abc import Iterable, Iterator

import apache_beam as beam
import numpy as np

from ..kernels.table.groups import any_grouped
from ..kernels.table.joining import concatenate, repeated
from ..kernels.table.tables import Table, table_of
from ..kernels.table.totals import Totals
from ..kernels.text.spans import Spans
from .keys import PendingKeys, key_batches
from .lineage import group_names, notes
from .runs import Run, SortRows

_ROWS_AT_ONCE = 2**16


class AddZeros(beam.PTransform):
    """Takes Runs, and adds a row for each of the `keys` in each group that the runs have read."""

    def __init__(self, keys: beam.PCollection, columns: list[str], memory: int | None) -> None:
        self._keys, self._columns, self._memory = keys, columns, memory

    def expand(self, runs: beam.PCollection) -> beam.PCollection:
        totals = beam.pvalue.AsIter(runs | beam.FlatMap(_totals))
        details = {"columns": self._columns, "grouped": bool(group_names(runs))}
        zeros = key_batches(self._keys) | SortRows(_zeros, self._memory, totals=totals, **details)
        notes(zeros).detached = True
        return (runs, zeros) | beam.Flatten()


def _totals(run: Run) -> list[Totals]:
    return [] if run.stored else [run.survey.summary.totals]


def _zeros(
    batch: PendingKeys, totals: Iterable[Totals], columns: list[str], grouped: bool
) -> Iterator[Table]:
    in_groups = Totals.add(totals).prefixes()
    for keys in batch.arrays():
        alone = any_grouped(keys) or not (grouped or in_groups.size)
        prefixes, words = repeated(b"", 1) if alone else in_groups, Spans.of(keys)
        for first in range(0, cells := prefixes.size * len(keys), _ROWS_AT_ONCE):
            group, word = np.divmod(np.arange(first, min(first + _ROWS_AT_ONCE, cells)), len(keys))
            rows = concatenate(prefixes.select(group), words.select(word)).strings()
            yield table_of(rows, **dict.fromkeys(columns, np.zeros(len(rows), np.int64)))
