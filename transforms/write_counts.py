from dataclasses import dataclass, replace

import apache_beam as beam
import pyarrow as pa

from ._engine.by_word import AddHolders
from ._engine.counts import ROW_TYPE, RangeCounts, SummedCounts
from ._engine.lineage import Fact, group_names, require
from ._engine.ordering import Arrange, selected
from ._engine.panes import require_one_batch
from ._engine.ranges import summary_of, summed
from ._engine.write_rows import WriteRows, keyed_rows, keyed_shape
from .io.results.formats import Shape
from .io.results.summary import Summary
from .kernels import measures
from .kernels.table.ranking import unranked
from .kernels.table.tables import Table
from .settings.declaring import Path
from .settings.writing import Selecting, Writing


class _Settings(Selecting, Writing):
    pass


@beam.typehints.with_input_types(ROW_TYPE)
@beam.typehints.with_output_types(str)
class WriteCounts(beam.PTransform):
    """Takes `(key, count)` or any other rows of ours, and writes them as a folder or one file.

    The result appears whole or not at all. Gives one element, its name, once it is there. `by`
    names the columns of groups that did not come from ReadText.
    """

    def __init__(
        self,
        folder: Path,
        *,
        by: tuple[str, ...] = (),
        memory: int | None = None,
        **options: object,
    ):
        self._output, self._memory = folder, memory
        self._by = (by,) if isinstance(by, str) else tuple(by)
        self._settings = _Settings.parse(options, "WriteCounts")

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        require_one_batch(rows, "WriteCounts")
        settings, memory = self._settings, self._memory
        arranges = bool(settings.top) or settings.sorted_by != "key"
        counts = with_marginals(rows, settings, memory, SummedCounts if arranges else RangeCounts)
        summary = summary_of(counts)
        if arranges:
            counts |= Arrange(settings, memory)
            both = beam.Map(lambda _, one, other: one + other, summary, summary_of(counts))
            summary = beam.pvalue.AsSingleton(rows.pipeline | beam.Impulse() | "Summary" >> both)
        columns = _Columns(settings, self._by or group_names(rows))
        return counts | WriteRows(self._output, settings, columns, summary, trimmed=settings.trims)


def with_marginals(
    rows: beam.PCollection, selecting: Selecting, memory: int | None, kind: type[SummedCounts]
) -> beam.PCollection:
    """Batches that have, with their summary, all that the columns need."""
    counts = summed(rows, memory, kind)
    if "total" in selecting.needs:
        require(Fact.TOTALS, counts, "A rate")
    return counts | AddHolders(memory) if "holders" in selecting.needs else counts


@dataclass(frozen=True)
class _Columns:
    selecting: Selecting
    groups: tuple[str, ...]

    def shape(self, summary: Summary) -> Shape:
        kinds = {name: measures.type_of(name) for name in self.selecting.names}
        return replace(keyed_shape(self.groups, summary, kinds), ranked_by=self.selecting.ranked_by)

    def of(self, table: Table, shape: Shape) -> Table:
        table = table if self.selecting.sorted_by == "key" else unranked(table)
        table = selected(table, self.selecting, shape.summary)
        values = (measures.column(table, name) for name in self.selecting.names)
        numbers = [pa.array(column, from_pandas=True) for column in values]  # NaN becomes null.
        return keyed_rows(table, numbers, shape)
