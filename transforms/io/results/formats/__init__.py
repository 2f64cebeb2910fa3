"""One module for each format in settings/writing.py. None knows a column by its name.

`encode(table, shape)`      does the work that can be done a range at a time, in any thread.
`write(file, tables, shape)` writes one part from what `encode` gave, in order.
`parse(block, names, texts)` reads whole rows back, of which the first `texts` columns are text.
`names(first_line)`         gives the columns of a file that has no manifest, if its rows say.
"""

import importlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from ....base.errors import BeamcountError
from ....kernels.compiler.jit import Bytes
from ....kernels.table.joining import join_rows
from ....kernels.table.tables import Table
from ....kernels.text.spans import Strings, buffers, count_bytes
from ..summary import Summary


@dataclass(frozen=True)
class Shape:
    """A result's columns are its groups, then other text such as the key, then numbers."""

    schema: pa.Schema
    groups: int
    summary: Summary = field(default_factory=Summary)
    ranked_by: str | None = None  # The column that says which rows matter most, if one does.
    trimmed: bool = False  # Whether rows were dropped for their numbers.
    command: str = ""  # That would repeat the run, if that is known.


def module_of(form: str) -> ModuleType:
    return importlib.import_module(f".{form}", __name__)


def changed(column: pa.Array, change: Callable[[Strings], Strings]) -> Strings:
    """A group's column is a dictionary, so that the change is made once for each value."""
    if pa.types.is_dictionary(column.type):
        return change(column.dictionary).take(column.indices)
    return change(column)


def text_rows(
    table: Table,
    cell: Callable[[int, Strings], Strings],
    around: Sequence[str],
    null: str = "",
) -> Table:
    """One column of whole rows. `around` has what goes before each cell, and after the last."""
    cells = [_as_cells(c, partial(cell, at), null) for at, c in enumerate(table.columns)]
    rows, opening = cells[0], around[0]
    for at in range(1, len(cells)):
        closing = around[-1] if at == len(cells) - 1 else ""
        rows, opening = join_rows(opening, rows, around[at], cells[at], closing), ""
    return pa.record_batch({"row": rows})


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_large_string(kind) or pa.types.is_dictionary(kind))


def write_text(file: BinaryIO, encoded: Iterable[Table]) -> None:
    for table in encoded:
        file.write(text_of(table[0]).data)


def refuse_line_ends(strings: Strings, form: str) -> Strings:
    if count_bytes(text_of(strings), b"\r\n"):
        raise BeamcountError(f"a key holds a line end, which {form} cannot: use jsonl or parquet")
    return strings


def text_of(strings: Strings) -> Bytes:
    data, offsets = buffers(strings)
    return data[offsets[0] : offsets[-1]]


def _as_cells(column: pa.Array, cell: Callable[[Strings], Strings], null: str) -> pa.Array:
    if is_text(column.type):
        return changed(column, cell)
    if column.type != pa.float64():  # A `string` has digits already.
        return column
    # Fractions are slow to write, and most of them repeat, as the counts do.
    fractions = pc.dictionary_encode(column, null_encoding="encode")
    return changed(fractions, lambda values: values.cast(pa.large_string()).fill_null(null))
