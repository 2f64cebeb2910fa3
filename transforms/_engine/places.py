"""Rows that belong to a place in a file. It leads their keys, so they sort into reading order."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa

from ..io.results.summary import Summary
from ..kernels.compiler.jit import Ints
from ..kernels.keys.recipe import Recipe
from ..kernels.table.groups import columns_of, prefixes_of, split_keys
from ..kernels.table.joining import concatenate
from ..kernels.table.tables import Table
from ..kernels.text.spans import Spans, Strings, view
from ..kernels.text.units import Text
from ..settings.writing import Writing
from .batches import batches_behind
from .groups import as_elements
from .keys import PendingKeys, find_keys
from .parts import Columns
from .ranges import SumRuns, summary_of
from .runs import SortRows
from .write_rows import WriteRows

_NUMBERS_BYTES = 16  # The line, and what orders the rows of one line.


def with_recipe(lines: beam.PCollection, recipe: Recipe, **lists: Any) -> beam.PCollection:
    """PendingKeys, for a step that reads their text in a way of its own."""
    batches = batches_behind(lines | _Prepare(recipe, lists), PendingKeys)
    assert batches is not None
    return batches


class _Prepare(beam.PTransform):
    def __init__(self, recipe: Recipe, lists: dict[str, Any]) -> None:
        self._recipe, self._lists = recipe, lists

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        return find_keys(lines, self._recipe, **self._lists)


def place_keys(files: pa.Array, lines: Ints, turns: Ints, *rest: Spans) -> Strings:
    """`turns` orders the rows of one line. `rest` only rides along."""
    digits = np.column_stack([lines, turns]).astype(">u8").view(np.uint8).ravel()
    edges = _NUMBERS_BYTES * np.arange(len(lines) + 1)
    return concatenate(prefixes_of([files]), Spans(digits, edges[:-1], edges[1:]), *rest).strings()


def split_places(keys: Strings) -> tuple[pa.Array, Ints, Strings]:
    """The files, the lines and the rest."""
    files, (data, starts, ends) = split_keys(keys)
    lines = view(Spans(data, starts, starts + 8).joined()).view(">u8").astype(np.int64)
    return columns_of(files)[0], lines, Spans(data, starts + _NUMBERS_BYTES, ends).strings()


def with_groups(groups: Sequence[pa.Array], rows: Iterator[Any]) -> Iterator[Any]:
    """`(group, row)`, or the rows alone if there are no groups."""
    if not groups:
        return rows
    if pa.types.is_large_binary(groups[0].type):  # They came as Beam's elements.
        values = [key[0] for key in as_elements(groups[0].view(pa.large_string()))]
    else:
        columns = [column.to_pylist() for column in groups]
        values = list(zip(*columns, strict=True)) if columns[1:] else columns[0]
    return zip(values, rows, strict=True)


def summary_after(text: Text, recipe: Recipe, **how: object) -> Summary:
    """Once the text has been read."""
    return Summary(remarks=text.remarks(), keys=recipe.settings() | how, reading=text.settings())


def write_in_order(
    batches: beam.PCollection,
    rows: Callable[[Any], Iterator[Table | Summary]],
    columns: Columns,
    output: str,
    writing: Writing,
    memory: int | None,
) -> beam.PCollection:
    ranges = batches | SortRows(rows, memory) | SumRuns()
    return ranges | WriteRows(output, writing, columns, summary_of(ranges), trimmed=False)
