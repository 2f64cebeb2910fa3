from collections.abc import Iterator, Sequence
from typing import Any

import apache_beam as beam

from ._engine.counts import ROW_TYPE, SummedCounts
from ._engine.groups import as_elements
from ._engine.ordering import selected
from ._engine.panes import require_one_batch
from ._engine.ranges import summary_of
from .io.results.summary import Summary
from .kernels import measures
from .settings.writing import Selecting
from .write_counts import with_marginals


@beam.typehints.with_input_types(ROW_TYPE)
class Score(beam.PTransform):
    """Takes the rows that WriteCounts does, and gives `(key, value, ...)` with these columns."""

    def __init__(self, columns: Sequence[str] | str):
        self._selecting = Selecting(columns=columns)

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        require_one_batch(rows, "Score")
        counts = with_marginals(rows, self._selecting, None, SummedCounts)
        return counts | beam.FlatMap(_scored, self._selecting, summary_of(counts))


def _scored(counts: SummedCounts, selecting: Selecting, summary: Summary) -> Iterator[Any]:
    table = selected(counts.table(), selecting, summary)
    columns = (measures.column(table, name).tolist() for name in selecting.names)
    return zip(as_elements(table["key"]), *columns, strict=True)
