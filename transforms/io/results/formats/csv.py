"""CSV that a spreadsheet opens rightly and safely."""

import codecs
import csv
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ....kernels.table.tables import Table
from ....kernels.text.spans import Strings, buffers, count_bytes
from . import Shape, is_text, refuse_line_ends, text_rows, write_text

# A spreadsheet takes these for formulas, so they get an apostrophe. Texts that only look as if
# they had been given one get it too, so that taking it off again is never wrong.
_FORMULA_STARTS = "-=+@\t\r"
_FORMULA = f"('*[{_FORMULA_STARTS}])"


def encode(table: Table, shape: Shape) -> Table:
    def cell(at: int, texts: Strings) -> Strings:
        return _quotable(texts if at < shape.groups else refuse_line_ends(texts, "csv"))

    quotes = ['"' * is_text(kind) for kind in table.schema.types]
    between = map(",".join, zip(quotes, quotes[1:], strict=False))  # noqa: RUF007
    return text_rows(table, cell, [quotes[0], *between, quotes[-1] + "\n"])


def write(file: BinaryIO, tables: Iterable[Table], shape: Shape) -> None:
    # Without the BOM, Excel reads UTF-8 as a legacy encoding.
    file.write(codecs.BOM_UTF8 + header(shape.schema.names))
    write_text(file, tables)


def header(names: Sequence[str]) -> bytes:
    quotable = _quotable(pa.array(names, pa.large_string())).to_pylist()
    cells = (name if name.isidentifier() else f'"{name}"' for name in quotable)
    return f"{','.join(cells)}\n".encode()


def names(first_line: bytes) -> list[str]:
    return next(csv.reader([first_line.decode()]))


def parse(block: bytes, names: Sequence[str], texts: int) -> pa.Table:
    rows = pyarrow.csv.read_csv(
        pa.BufferReader(b"\n" + block.removeprefix(codecs.BOM_UTF8).removeprefix(header(names))),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 2),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    for at in range(texts):
        rows = rows.set_column(at, names[at], _replace_start(rows[at], f"'{_FORMULA}", r"\1"))
    return rows


def _quotable(texts: Strings) -> Strings:
    data, offsets = buffers(texts)
    first_bytes = data.take(offsets[:-1], mode="clip") if len(data) else data
    # The search is slow, and seldom needed.
    if count_bytes(first_bytes, f"'{_FORMULA_STARTS}".encode()):
        texts = _replace_start(texts, _FORMULA, r"'\1")
    return pc.replace_substring(texts, '"', '""')


def _replace_start(texts: Strings, pattern: str, replacement: str) -> Strings:
    return pc.replace_substring_regex(texts, f"^{pattern}", replacement)
