import apache_beam as beam

from ._engine.batches import elements_of
from ._engine.counts import ROW_TYPE
from ._engine.panes import SumEachKey, has_panes
from ._engine.ranges import summed


@beam.typehints.with_input_types(ROW_TYPE)
class SumCounts(beam.PTransform):
    """Takes `(key, count)` or `(key, count, docs)`, and gives one sum for each key."""

    def __init__(self, *, memory: int | None = None):
        self._memory = memory

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        if has_panes(rows):
            width = len(getattr(rows.element_type, "tuple_types", "..")) - 1
            return rows | SumEachKey(width, rows.element_type)
        return elements_of(summed(rows, self._memory), rows.element_type)
