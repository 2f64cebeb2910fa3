from collections.abc import Iterator
from dataclasses import replace

import apache_beam as beam
import numpy as np
import pyarrow as pa

from ._engine.batches import elements_of
from ._engine.by_word import WordRows, by_word, gathered, summed_again
from ._engine.counts import ROW_TYPE, Dispersion, RangeCounts
from ._engine.lineage import Fact, group_names, notes, require
from ._engine.panes import require_one_batch
from ._engine.ranges import summary_of, summed
from ._engine.runs import SortRows
from .base.errors import BeamcountError, require_range
from .io.results.summary import Summary
from .kernels.measures.association import determinant
from .kernels.table.groups import depth_of
from .kernels.table.joining import concatenate
from .kernels.table.tables import Table, table_of


@beam.typehints.with_input_types(ROW_TYPE)
class CountAcross(beam.PTransform):
    """Takes `((group, string), count)`, and gives a Dispersion for each string over the groups.

    If a group is a tuple, it goes over its last `values` items, and the others stay as the group.
    """

    def __init__(self, values: int = 1, *, memory: int | None = None):
        require_range("values", values, 1)
        self._values, self._memory = values, memory

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        require_one_batch(rows, "CountAcross")
        counts = summed(rows, self._memory)
        require(Fact.TOTALS, counts, "CountAcross")
        summary = notes(counts).summary | "Collapse" >> beam.Map(_collapsed, self._values)
        sort = SortRows(_by_word, self._memory, summary=summary_of(counts), values=self._values)
        whole = beam.pvalue.AsSingleton(summary, Summary())
        spread = summed_again(gathered(counts | sort), _dispersions, self._memory, whole=whole)
        known = notes(spread)
        known.summary, known.groups, known.detached = (
            summary,
            group_names(rows)[: -self._values],
            True,
        )
        return elements_of(spread, Dispersion)


def _kept(keys: pa.Array, values: int) -> int:
    if (depth := depth_of(keys)) < values and len(keys):
        raise BeamcountError(f"CountAcross needs keys with {values} groups, and these have {depth}")
    return max(depth - values, 0)


def _collapsed(summary: Summary, values: int) -> Summary:
    totals = summary.totals
    return replace(summary, totals=totals.collapsed(_kept(totals.table["key"], values)))


def _by_word(counts: RangeCounts, summary: Summary, values: int) -> Iterator[Table]:
    keys = (table := counts.table())["key"]
    yield by_word(
        table.append_column("size", pa.array(summary.totals.of(keys))), _kept(keys, values)
    )


def _dispersions(rows: WordRows, whole: Summary) -> Iterator[Table]:
    keys = concatenate(rows.outer.select(rows.firsts), rows.words.select(rows.firsts)).strings()
    counts, sizes = rows.columns["count"], rows.columns["size"]
    count, total = rows.sums(counts), whole.totals.of(keys)
    is_dense = determinant(counts, sizes, rows.each_row(count), rows.each_row(total)) > 0
    yield table_of(
        keys,
        count=count,
        range=rows.sums((counts > 0).astype(np.int64)),
        dense_count=rows.sums(counts * is_dense),
        dense_total=rows.sums(sizes * is_dense),
        total=total,
        **({"docs": rows.sums(rows.columns["docs"])} if "docs" in rows.columns else {}),
    )
