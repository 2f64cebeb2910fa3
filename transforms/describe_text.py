from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa

from ._engine.batches import batches_behind, elements_of
from ._engine.counts import RangeCounts
from ._engine.groups import KEY_TYPE
from ._engine.keys import PendingKeys, key_batches
from ._engine.lineage import Fact, group_names, notes, require
from ._engine.panes import has_panes, is_one_batch
from ._engine.ranges import SumRuns, summary_of
from ._engine.runs import Accumulator, Run, SortRows
from ._engine.statistics import Described, FigureColumns, condensed, figure_rows, file_rows
from ._engine.statistics import Statistics as Statistics
from ._engine.stored import StoredTable
from ._engine.write_rows import WriteRows
from ._engine.zeros import AddZeros
from .base.memory import table_budget
from .count_tokens import Counter, CountKeys
from .io.results.summary import Summary
from .kernels.keys.measuring import MeasuredText
from .kernels.table.groups import prefixes_of, split_keys
from .kernels.table.joining import repeated
from .kernels.table.summing import Pile, add_tables, sort_table
from .kernels.table.tables import Table, changes
from .kernels.text.spans import Spans
from .kernels.text.units import Documents
from .settings.writing import Writing
from .tokenize import Tokenize


@beam.typehints.with_input_types(KEY_TYPE)
class DescribeText(beam.PTransform):
    """Takes lines and gives one Statistics for each window, from one pass over the text.

    For `(group, line)` it gives `(group, Statistics)`. The options are those of Tokenize. Word
    lengths are in code points, and the deviation is that of the population.
    """

    def __init__(self, *, memory: int | None = None, **options: Any):
        self._tokenize, self._memory = Tokenize(**options), memory

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        batches, summary = key_batches(lines | self._tokenize), None
        require(Fact.FILES, batches, "DescribeText")
        if has_panes(lines):
            sums = batches | "Count" >> beam.FlatMap(_by_group) | beam.CombinePerKey(sum)
            figures = sums | "Condense" >> beam.FlatMapTuple(_condensed_pane)
        else:
            count = _MeasureAndCount(batches, self._memory, docs=False)
            runs = batches | "Count" >> beam.ParDo(count).with_output_types(Run)
            if is_one_batch(lines):
                runs |= AddZeros(lines.pipeline | beam.Create([""]), ["count"], None)
            words = runs | "Sum words" >> SumRuns()
            condense = SortRows(lambda counts: condensed(counts.table()), self._memory)
            figures = words | "Condense" >> condense | SumRuns(whole_groups=True)
            summary = notes(words).summary
        described = figures | beam.Map(lambda counts: Described(counts.stored, counts.number))
        described.element_type, notes(described).summary = Described, summary
        return elements_of(described, Statistics if lines.element_type is str else Any)


class WriteStatistics(beam.PTransform):
    """Follows DescribeText, and writes a row for each figure."""

    def __init__(self, output: str, writing: Writing) -> None:
        self._output, self._writing = output, writing

    def expand(self, statistics: beam.PCollection) -> beam.PCollection:
        described = batches_behind(statistics, Described)
        form = self._writing.file_format(self._output) or self._writing.format
        columns = FigureColumns(group_names(statistics), as_floats=form == "parquet")
        summary = summary_of(described)
        return described | WriteRows(self._output, self._writing, columns, summary, trimmed=False)


class _MeasureAndCount(CountKeys):
    def accumulator(self, keys: PendingKeys, memory: int) -> Accumulator:
        return _Describer(keys, memory)


class _Describer(Counter):
    def __init__(self, first: PendingKeys, memory: int) -> None:
        super().__init__(first, memory)
        self._figures = Pile()

    def count(self, keys: PendingKeys) -> Iterator[Table]:
        for documents in keys.source.documents():
            yield from self._tally.add(text := MeasuredText(documents))
            for rows in _figures_of(documents, text):
                self._figures.add(rows)

    def finish(self) -> Iterator[Table | Summary]:
        yield from super().finish()
        yield from self._figures.flush()


def _figures_of(documents: Documents, text: MeasuredText) -> Iterator[Table]:
    each = len(documents.first_units)
    prefixes = prefixes_of(documents.groups) if documents.groups else repeated(b"", each)
    lines, characters, sizes = text.sizes
    yield from figure_rows(prefixes.select(slice(len(lines))), lines=lines, characters=characters)
    if documents.files is None or documents.sizes is None:
        yield from figure_rows(prefixes.select(slice(len(lines))), bytes=sizes + lines)
        return
    yield file_rows(prefixes, Spans.of(documents.files))
    yield from figure_rows(
        prefixes, bytes=documents.sizes, documents=np.full(each, int(documents.records))
    )


def _by_group(keys: PendingKeys) -> Iterator[tuple[bytes, RangeCounts]]:
    describer = _Describer(keys, table_budget(None))
    made = [*describer.add(keys), *describer.finish()]
    table = add_tables([table for table in made if not isinstance(table, Summary)])
    prefixes = split_keys(table["key"])[0]
    firsts = changes(prefixes)
    for start, stop in zip(firsts, np.append(firsts[1:], len(table)), strict=True):
        group = prefixes.select(slice(start, start + 1)).joined()
        yield group, RangeCounts((StoredTable.of(table[start:stop]),), 0)


def _condensed_pane(group: bytes, counts: Any) -> Iterator[RangeCounts]:
    """The sum of an empty pane is 0."""
    nothing = figure_rows(repeated(group, 1), lines=np.zeros(1, np.int64))
    table = pa.concat_batches(condensed(counts.table()) if counts else nothing)
    yield RangeCounts((StoredTable.of(sort_table(table)),), 0)
