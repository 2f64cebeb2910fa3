"""The formats that results are written in."""

import json
from collections.abc import Iterable
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...base.errors import BeamcountError
from ...kernels.compiler.jit import Bytes
from ...kernels.table.joining import join_rows
from ...kernels.table.tables import Table
from ...kernels.text.spans import Strings, buffers, count_bytes

EXTENSIONS = {"tsv": "", "csv": ".csv", "jsonl": ".jsonl", "parquet": ".parquet"}

# A spreadsheet takes these for formulas, so they get an apostrophe. Keys that only look as if
# they had been given one get it too, so that taking it off again is never wrong.
_FORMULA_STARTS = "-=+@\t"
_FORMULA = f"('*[{_FORMULA_STARTS}])"


def encode(table: Table, form: str) -> Table:
    """The work that can be done a range at a time. Text formats give a column of whole rows."""
    if form == "parquet":
        return table
    keys, *numbers = table.columns
    if form == "jsonl":
        opening, keys, after_key, closing = '{"key": "', _json_escaped(keys), '"', "}\n"
        labels = [f', "{name}": ' for name in table.schema.names[1:]]
    elif count_bytes(_text_of(keys), b"\r\n"):
        raise BeamcountError(f"a key holds a line end, which {form} cannot: use jsonl or parquet")
    elif form == "csv":
        keys = pc.replace_substring(_guarded(keys), '"', '""')
        opening, after_key, closing, labels = '"', '"', "\n", [","] * len(numbers)
    else:
        opening, after_key, closing, labels = "", "", "\n", ["\t"] * len(numbers)
    rows = keys
    for label, column in zip(labels, numbers, strict=True):
        is_last = column is numbers[-1]
        rows = join_rows(opening, rows, after_key + label, column, closing if is_last else "")
        opening = after_key = ""
    return pa.record_batch({"row": rows})


def write_part(file: BinaryIO, encoded: Iterable[Table], form: str, schema: pa.Schema) -> None:
    if form == "parquet":
        with pq.ParquetWriter(file, schema, use_dictionary=False) as writer:
            for table in encoded:
                writer.write_batch(table)
        return
    if form == "csv":  # Without the BOM, Excel reads UTF-8 as a legacy encoding.
        file.write(f"\ufeff{','.join(schema.names)}\n".encode())
    for table in encoded:
        file.write(_text_of(table[0]).data)


def _guarded(keys: Strings) -> Strings:
    data, offsets = buffers(keys)
    first_bytes = data.take(offsets[:-1], mode="clip") if len(data) else data
    if not count_bytes(first_bytes, f"'{_FORMULA_STARTS}".encode()):
        return keys  # Most ranges of keys have none, and the search is slow.
    return _replace_start(keys, _FORMULA, r"'\1")


def unguarded(csv_keys: Strings) -> Strings:
    """Takes off the apostrophes that keep a spreadsheet from running a key."""
    return _replace_start(csv_keys, f"'{_FORMULA}", r"\1")


def _replace_start(keys: Strings, pattern: str, replacement: str) -> Strings:
    return pc.replace_substring_regex(keys, f"^{pattern}", replacement)


def _json_escaped(keys: Strings) -> Strings:
    text = _text_of(keys).tobytes()
    for character in ["\\", '"', *map(chr, range(32))]:
        if character.encode() in text:
            keys = pc.replace_substring(keys, character, json.dumps(character)[1:-1])
    return keys


def _text_of(strings: Strings) -> Bytes:
    data, offsets = buffers(strings)
    return data[offsets[0] : offsets[-1]]
