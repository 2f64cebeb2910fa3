from collections.abc import Callable, Iterator
from typing import Any

import apache_beam as beam
import numpy as np

from ._engine.batches import elements_of
from ._engine.counts import row_type
from ._engine.keys import PendingKeys, key_batches
from ._engine.ranges import Accumulator, MakeRuns, Run, SumRuns
from ._engine.stored import StoredTable
from ._engine.threads import ThreadedMap
from .base.errors import require_range
from .base.memory import table_budget
from .io.scratch import Scratch
from .kernels.keys.recipe import Recipe
from .kernels.keys.tally import start_tally
from .kernels.table.summing import sort_table
from .kernels.table.tables import Table, table_of


class CountTokens(beam.PTransform):
    """Takes strings and gives `(string, count)` for each window, through `CombinePerKey(sum)`.

    With `docs` it gives `(string, count, docs)`: in how many lines, or other elements, the string
    was found. `zeros` is a PCollection of strings to give even if they never occur. `memory` is
    the bytes that each worker's tables may take before they are sent on.
    """

    def __init__(
        self,
        *,
        docs: bool = False,
        zeros: beam.PCollection | None = None,
        memory: int | None = None,
    ):
        if memory is not None:
            require_range("memory", memory, 1)
        self._docs, self._zeros, self._memory = docs, zeros, memory

    def expand(self, strings: beam.PCollection) -> beam.PCollection:
        runs = key_batches(strings) | "Count" >> beam.ParDo(
            CountKeys(self._docs, self._memory, strings.pipeline)
        )
        if self._zeros is not None:
            zeros = self._zeros | _Zeros(self._docs, Scratch.of(strings.pipeline))
            runs = (runs, zeros) | beam.Flatten()
        return elements_of(runs | SumRuns(), row_type(docs=self._docs))


class CountKeys(MakeRuns):
    """Takes PendingKeys and gives Runs."""

    def __init__(self, docs: bool, memory: int | None, pipeline: beam.Pipeline) -> None:
        super().__init__(pipeline)
        self._docs, self._memory = docs, memory

    def unpack(self, keys: PendingKeys) -> tuple[Recipe, Any]:
        return keys.recipe, keys.source

    def accumulator(self, recipe: Recipe) -> Accumulator:
        return start_tally(recipe, self._docs, table_budget(self._memory), self._stow)

    def _stow(self, table: Table) -> Callable[[], Table]:
        return StoredTable.of(table, self._scratch).load


class _Zeros(beam.PTransform):
    def __init__(self, docs: bool, scratch: Scratch) -> None:
        self._columns, self._scratch = ["count", "docs"][: 1 + docs], scratch

    def expand(self, strings: beam.PCollection) -> beam.PCollection:
        runs = ThreadedMap(_zero_runs, Any, columns=self._columns, scratch=self._scratch)
        return key_batches(strings) | runs


def _zero_runs(batch: PendingKeys, columns: Any, scratch: Scratch) -> Iterator[Any]:
    for keys in filter(len, batch.arrays()):
        zeros = dict.fromkeys(columns, np.zeros(len(keys), np.int64))
        yield Run.of(sort_table(table_of(keys, **zeros)), scratch)
