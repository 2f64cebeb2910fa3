"""A line for each of the top keys, over groups that have an order."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import IO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ....kernels.table.groups import columns_of, prefixes_of
from ....kernels.table.joining import concatenate
from ....kernels.table.tables import Table
from ....kernels.text.spans import Spans
from ..formats import Shape
from .holding import kind_of

MAX_POINTS, MAX_LINES = 2_000, 16
_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]+)?")

Group = tuple[str, ...]


class Lines(NamedTuple):
    places: dict[Group, float]  # Along the axis, in order.
    values: dict[str, list[float | None]]  # For each key. None where it has no row.
    are_rates: bool
    unplaced: int  # Groups with no value or no text.


def places_of(shape: Shape) -> dict[Group, float]:
    """Empty unless the groups have an order. One with an empty value has no place in it."""
    prefixes = shape.summary.totals.prefixes(with_text=True)
    if not (shape.groups and 1 < prefixes.size <= MAX_POINTS):
        return {}
    columns = (column.to_pylist() for column in columns_of(prefixes))
    groups: list[Group] = [group for group in zip(*columns, strict=True) if all(group)]
    if len(groups) < 2 or not all(map(_are_numbered, zip(*groups, strict=True))):
        return {}
    groups.sort(key=in_natural_order)
    if shape.groups == 1:
        with contextlib.suppress(ValueError):
            places = sorted((_place(value), value) for (value,) in groups)
            if places[0][0] < places[-1][0]:
                return {(value,): place for place, value in places}
    return {group: place for place, group in enumerate(groups)}


def _are_numbered(values: Sequence[str]) -> bool:
    """As in 2024, 2024-03, Q1 and speeches/1789-Washington.txt."""
    shared = os.path.commonprefix(list(values)).rstrip("0123456789-.:T")  # noqa: RUF071
    return all(re.match("[-.:T]*[0-9]", value[len(shared) :]) for value in values)


def in_natural_order(group: Group) -> list[list[tuple[int, str]]]:
    parts = (re.findall("0*([0-9]+)|([^0-9]+)", value) for value in group)
    return [[(len(digits), digits or text) for digits, text in found] for found in parts]


def _place(value: str) -> float:
    if _NUMBER.fullmatch(value):
        return float(value)
    moment = datetime.fromisoformat(f"{value}-01" if len(value) == len("2024-03") else value)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _needs_rates(shape: Shape) -> bool:
    totals = shape.summary.totals
    if kind_of(shape) == "size":  # A group's one row is its total.
        return False
    can_divide = not (totals.spaces_in_tokens and len(totals.lengths) > 1)
    return can_divide and len(totals.table["count"].unique()) > 1


class Trends:
    """The top keys are known only after the last row, so the rows wait in a file until then."""

    def __init__(
        self, shape: Shape, column: str, places: dict[Group, float], file: IO[bytes]
    ) -> None:
        self._totals, self._column, self._places = shape.summary.totals, column, places
        self._are_rates = column == "count" and _needs_rates(shape)
        self._names, self._file = [*shape.schema.names[: shape.groups + 1], column], file
        schema = pa.schema(map(shape.schema.field, self._names))
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        self._writer = pa.ipc.new_stream(file, schema, options=options)

    def add(self, table: Table) -> None:
        self._writer.write_batch(table.select(self._names))

    def lines(self, top_rows: Table) -> Lines:
        sums: Counter[str] = Counter()
        for row in top_rows.to_pylist():
            sums[row["key"]] += row[self._column] or 0
        keys = [key for key, _ in sums.most_common(MAX_LINES)]
        self._writer.close()
        self._file.seek(0)
        wanted, are_rates = pa.array(keys, pa.large_string()), self._are_rates
        found: dict[Group, float | None] = {}
        for table in pa.ipc.open_stream(self._file):
            if len(table := table.filter(pc.is_in(table["key"], wanted))):
                *texts, values = table.to_pydict().values()
                values = self._rates(table) if are_rates else values
                found.update(zip(zip(*texts, strict=True), values, strict=True))
        lines = {key: [found.get((*group, key)) for group in self._places] for key in keys}
        unplaced = self._totals.prefixes().size - len(self._places)
        return Lines(self._places, lines, are_rates, unplaced)

    def _rates(self, table: Table) -> list[float]:
        keys = concatenate(prefixes_of(table.columns[:-2]), Spans.of(table["key"])).strings()
        return (table["count"].to_numpy() * 1e6 / self._totals.of(keys).clip(1)).tolist()
