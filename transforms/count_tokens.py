from collections.abc import Callable, Iterator
from typing import Any

import apache_beam as beam
import numpy as np

from beamcount.transforms.batches import elements_of
from beamcount.transforms.counts import row_type
from beamcount.transforms.errors import require_range
from beamcount.transforms.io.parcels import Parcel
from beamcount.transforms.io.workspace import Workspace
from beamcount.transforms.kernels.recipe import Recipe
from beamcount.transforms.kernels.summing import sort_table
from beamcount.transforms.kernels.table import Table, table_of
from beamcount.transforms.kernels.tally import start_tally
from beamcount.transforms.keys import Keys, key_batches
from beamcount.transforms.memory import table_budget
from beamcount.transforms.ranges import Accumulator, MakeRuns, Run, SumRuns
from beamcount.transforms.threads import ThreadedMap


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
        workspace = Workspace.of(strings.pipeline).token
        runs = key_batches(strings) | "Count" >> beam.ParDo(
            CountKeys(self._docs, self._memory, workspace)
        )
        if self._zeros is not None:
            zeros = self._zeros | _Zeros(self._docs, workspace)
            runs = (runs, zeros) | beam.Flatten()
        return elements_of(runs | SumRuns(), row_type(docs=self._docs))


class CountKeys(MakeRuns):
    """Takes Keys and gives Runs."""

    def __init__(self, docs: bool, memory: int | None, workspace: str) -> None:
        super().__init__(workspace)
        self._docs, self._memory = docs, memory

    def unpack(self, keys: Keys) -> tuple[Recipe, Any]:
        return keys.recipe, keys.source

    def accumulator(self, recipe: Recipe) -> Accumulator:
        return start_tally(recipe, self._docs, table_budget(self._memory), self._stow)

    def _stow(self, table: Table) -> Callable[[], Table]:
        return Parcel.of(table, self._workspace).load


class _Zeros(beam.PTransform):
    def __init__(self, docs: bool, workspace: str) -> None:
        self._columns, self._workspace = ["count", "docs"][: 1 + docs], workspace

    def expand(self, strings: beam.PCollection) -> beam.PCollection:
        runs = ThreadedMap(_zero_runs, Any, columns=self._columns, workspace=self._workspace)
        return key_batches(strings) | runs


def _zero_runs(batch: Keys, columns: Any, workspace: str) -> Iterator[Any]:
    for keys in filter(len, batch.arrays()):
        zeros = dict.fromkeys(columns, np.zeros(len(keys), np.int64))
        yield Run.of(sort_table(table_of(keys, **zeros)), workspace)
