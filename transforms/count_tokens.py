from collections.abc import Callable, Hashable, Iterator
from typing import Any

import apache_beam as beam

from ._engine.batches import elements_of
from ._engine.counts import row_type
from ._engine.groups import KEY_TYPE, Key, as_elements, key_type
from ._engine.keys import PendingKeys, key_batches
from ._engine.lineage import Fact, require
from ._engine.panes import SumEachKey, has_panes
from ._engine.ranges import SumRuns
from ._engine.runs import Accumulator, MakeRuns, Run
from ._engine.stored import StoredTable
from ._engine.zeros import AddZeros
from .base.errors import require_range
from .io.results.summary import Summary
from .kernels.keys.tally import Stow, start_tally
from .kernels.table.tables import Table


@beam.typehints.with_input_types(KEY_TYPE)
class CountTokens(beam.PTransform):
    """Takes keys and gives `(key, count)` for each window, through `CombinePerKey(sum)`.

    A key is a string, or `(group, string)`. With `docs` it gives `(key, count, docs)`: in how many
    lines, or other units, the key was found. `zeros` is a PCollection of strings to give in each
    group even if they never occur. `memory` is the bytes that each worker's tables may take.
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

    def expand(self, keys: beam.PCollection) -> beam.PCollection:
        batches, columns = key_batches(keys), ["count", "docs"][: 1 + self._docs]
        gives = row_type(key_type(keys.element_type), docs=self._docs)
        if self._docs:
            require(Fact.UNITS, batches, "`docs`")
        if has_panes(keys):
            rows = batches | "Rows" >> beam.FlatMap(_rows, self._docs)
            if self._zeros is not None:
                rows = (rows, self._zeros | beam.Map(lambda key: (key, 0))) | beam.Flatten()
            return rows | SumEachKey(len(columns), gives)
        count = CountKeys(batches, self._memory, docs=self._docs)
        runs = batches | "Count" >> beam.ParDo(count).with_output_types(Run)
        if self._zeros is not None:
            runs |= AddZeros(self._zeros, columns, self._memory)
        return elements_of(runs | SumRuns(), gives)


class CountKeys(MakeRuns):
    """Takes PendingKeys and gives Runs."""

    def __init__(self, batches: beam.PCollection, memory: int | None, *, docs: bool) -> None:
        super().__init__(batches, memory)
        self._docs = docs

    def kind(self, keys: PendingKeys) -> Hashable:
        return keys.recipe, keys.source.is_grouped

    def accumulator(self, keys: PendingKeys, memory: int) -> Accumulator:
        return Counter(keys, memory, self._stow if self._docs else None)

    def _stow(self, table: Table) -> Callable[[], Table]:
        return StoredTable.of(table, self._scratch).load


class Counter:
    """Counts batches that are like the first."""

    def __init__(self, first: PendingKeys, memory: int, docs: Stow | None = None) -> None:
        recipe, grouped = first.recipe, first.source.is_grouped
        self._tally = start_tally(recipe, grouped=grouped, memory=memory, docs=docs)
        self._summary = Summary(keys=recipe.settings() if recipe.splitter else {})

    def count(self, keys: PendingKeys) -> Iterator[Table]:
        return self._tally.add(keys.source)

    def add(self, keys: PendingKeys, /, **_: Any) -> Iterator[Table]:
        yield from self.count(keys)
        self._summary += Summary(remarks=keys.source.remarks(), reading=keys.source.settings())

    def finish(self) -> Iterator[Table | Summary]:
        yield from self._tally.flush()
        yield self._summary + Summary(self._tally.totals())


def _rows(batch: PendingKeys, docs: bool) -> Iterator[Any]:
    """One for each occurrence, as a trigger that counts elements expects."""
    last_unit: dict[Key, int] = {}
    for keys, units in batch.with_units(docs):
        for at, key in enumerate(as_elements(keys)):
            if docs:
                yield key, 1, int(last_unit.get(key) != units[at])
                last_unit[key] = units[at]
            else:
                yield key, 1
