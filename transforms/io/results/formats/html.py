"""A report: one page that needs no network, with the top rows and charts of them."""

import tempfile
from collections.abc import Iterable
from typing import BinaryIO

from ....kernels.table.tables import Table
from ..report import charts
from ..report.holding import Spectrum, TopRows
from ..report.page import are_counts, page
from ..report.trends import Trends, places_of
from . import Shape

_ROWS_AT_ONCE = 2**17  # Ranking them takes several times their own memory.


def encode(table: Table, shape: Shape) -> Table:
    return table.cast(shape.schema)


def write(file: BinaryIO, tables: Iterable[Table], shape: Shape) -> None:
    top, groups = TopRows(shape), shape.schema.names[: shape.groups]
    column = top.ranking.column or ""
    has_ranks = are_counts(shape) and not groups and "count" in shape.schema.names
    spectrum = Spectrum() if has_ranks else None
    places = places_of(shape) if are_counts(shape) else {}
    with tempfile.SpooledTemporaryFile(2**24) as waiting:
        trends = Trends(shape, column, places, waiting) if places else None
        holders = [holder.add for holder in (top, spectrum, trends) if holder is not None]
        for table in tables:
            for start in range(0, len(table), _ROWS_AT_ONCE):
                for hold in holders:
                    hold(table[start : start + _ROWS_AT_ONCE])
        held = top.rows()
        lines = trends and trends.lines(held)
    rows, drawn = held.to_pylist(), []
    if rows and lines:
        has_gaps = shape.trimmed or column == "dp"
        drawn.append(charts.trend_lines(lines, groups, column, has_gaps=has_gaps))
    if rows and shape.ranked_by:
        drawn.append(charts.bars(rows, groups, top.ranking))
    if spectrum and len(curve := spectrum.curve()) > 1:
        drawn.append(charts.rank_curve(curve))
    file.write(page(shape, top, rows, "".join(drawn)).encode())
