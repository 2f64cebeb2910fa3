import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc

from ._engine.counts import RangeCounts
from ._engine.parts import PendingRows, Rows
from ._engine.ranges import SumRuns
from ._engine.threads import ThreadedMap
from ._engine.write_rows import WriteRows
from .base.errors import BeamcountError, UsageError, require_choice, require_range
from .io.results.reader import Marker
from .kernels.table.ranking import most_frequent, ranked, unranked
from .kernels.table.summing import add_tables
from .kernels.table.tables import Table
from .settings.writing import parse_columns
from .sum_counts import SortTables, summed_ranges

_COLUMN_TYPES = {"count": pa.int64(), "docs": pa.int64(), "per_million": pa.float64()}


class WriteCounts(beam.PTransform):
    """Takes `(string, count)` or `(string, count, docs)`, and writes a result folder.

    Rows are in key order, or by falling count with `order="count"` or `top`. The folder appears
    whole or not at all. Gives one element, the folder, once it is there.
    """

    def __init__(self, folder: str | os.PathLike[str], **options: Any):
        self._columns = parse_columns(options.pop("columns", "count"))
        self._top, self._min_count = options.pop("top", None), options.pop("min_count", 0)
        self._order = options.pop("order", None) or ("key" if self._top is None else "count")
        require_choice("order", self._order, ("key", "count"))
        require_range("min_count", self._min_count, 0)
        if self._top is not None:
            require_range("top", self._top, 1)
        schema = pa.schema(
            {"key": pa.large_string()} | {c: _COLUMN_TYPES[c] for c in self._columns}
        )
        marker = Marker(self._columns, trimmed=self._top is not None or self._min_count > 1)
        self._write = WriteRows(folder, schema, marker, **options)  # type: ignore[misc]

    def expand(self, pairs: beam.PCollection) -> beam.PCollection:
        if not (pairs.windowing.is_default() and pairs.is_bounded):
            raise UsageError("WriteCounts writes one result, so it takes the global window only")
        ranges = summed_ranges(pairs)
        if self._top:
            stretches = ranges | _Top(self._top, self._order, self._min_count)
        elif self._order == "count":
            stretches = ranges | _OrderByCount(self._min_count)
        else:
            stretches = ranges | "Order" >> beam.Map(_in_key_order, self._min_count)
        return stretches | "Columns" >> beam.Map(_with_columns, self._columns) | self._write


def _merged(counts: RangeCounts, min_count: int) -> Rows:
    table = counts.table()
    kept = table.filter(pc.greater_equal(table["count"], min_count)) if min_count else table
    return Rows(kept, len(table), counts.total)


def _in_key_order(counts: RangeCounts, min_count: int) -> PendingRows:
    return PendingRows(counts.number, partial(_merged, counts, min_count))


class _Top(beam.PTransform):
    def __init__(self, top: int, order: str, min_count: int) -> None:
        self._top, self._order, self._min_count = top, order, min_count

    def expand(self, ranges: beam.PCollection) -> beam.PCollection:
        candidates = ThreadedMap(_candidates, Rows, top=self._top, min_count=self._min_count)
        best = (
            ranges
            | "Candidates" >> candidates
            | "Best" >> beam.CombineGlobally(_best, self._top).without_defaults()
        )
        if self._order == "count":
            best |= "Rank" >> beam.Map(lambda r: replace(r, table=unranked(ranked(r.table))))
        return best | beam.Map(PendingRows.of_all)


def _candidates(counts: RangeCounts, top: int, min_count: int) -> Iterator[Rows]:
    yield _best([_merged(counts, min_count)], top)


def _best(several: Iterable[Rows], top: int) -> Rows:
    several = list(several)
    table = most_frequent(add_tables([most_frequent(rows.table, top) for rows in several]), top)
    return Rows(table, sum(rows.distinct for rows in several), several[0].total)


class _OrderByCount(beam.PTransform):
    """A second shuffle, in which each key starts with its rank."""

    def __init__(self, min_count: int) -> None:
        self._min_count = min_count

    def expand(self, ranges: beam.PCollection) -> beam.PCollection:
        rank = beam.ParDo(_Rank(self._min_count, ranges.pipeline))
        found = ranges | "Rank" >> rank.with_outputs("sizes", main="runs")
        order = beam.Map(_in_count_order, beam.pvalue.AsList(found.sizes))
        return found.runs | SumRuns() | "Order" >> order


class _Rank(SortTables):
    def __init__(self, min_count: int, pipeline: beam.Pipeline) -> None:
        super().__init__(pipeline)
        self._min_count = min_count

    def take(self, counts: RangeCounts, window: Any, /, **_: Any) -> Iterator[Any]:
        rows = _merged(counts, self._min_count)
        yield from super().take(rows, window)
        yield beam.pvalue.TaggedOutput("sizes", (rows.distinct, rows.total))

    def unpack(self, rows: Rows) -> tuple[None, Iterable[Table]]:
        return None, [ranked(rows.table)]


def _in_count_order(counts: RangeCounts, sizes: Any) -> PendingRows:
    distinct = sum(distinct for distinct, _ in sizes) if counts.number == 0 else 0
    return PendingRows(counts.number, partial(_unranked, counts, distinct, sizes[0][1]))


def _unranked(counts: RangeCounts, distinct: int, total: int) -> Rows:
    return Rows(unranked(counts.table()), distinct, total)


def _with_columns(stretch: PendingRows, names: Any) -> PendingRows:
    return replace(stretch, rows=partial(_columns_of, stretch, names))


def _columns_of(stretch: PendingRows, names: Sequence[str]) -> Rows:
    rows = stretch.rows()
    columns = {name: rows.table[name] for name in rows.table.schema.names}
    if "per_million" in names:
        columns["per_million"] = columns["count"].to_numpy() * 1e6 / max(rows.total, 1)
    if "docs" in names and "docs" not in columns:
        raise BeamcountError("the docs column needs rows from CountTokens(docs=True)")
    return replace(rows, table=pa.record_batch({name: columns[name] for name in ("key", *names)}))
