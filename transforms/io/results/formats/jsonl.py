"""JSON Lines: an object for each row."""

import json
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from ....kernels.table.tables import Table
from ....kernels.text.spans import Strings
from . import Shape, is_text, text_of, text_rows, write_text


def encode(table: Table, _: Shape) -> Table:
    around, quote = list[str](), ""
    for column in table.schema:
        before, quote = f"{quote}, " if around else "{", '"' * is_text(column.type)
        around.append(f"{before}{json.dumps(column.name, ensure_ascii=False)}: {quote}")
    return text_rows(table, _escaped, [*around, quote + "}\n"], "null")


def write(file: BinaryIO, tables: Iterable[Table], _: Shape) -> None:
    write_text(file, tables)


def names(first_line: bytes) -> list[str]:
    row = json.loads(first_line)
    return list(row) if isinstance(row, dict) else []


def parse(block: bytes, names: Sequence[str], texts: int) -> pa.Table:
    kinds = [pa.large_string()] * texts + [pa.int64()] * (len(names) - texts)
    schema = pa.schema(zip(names, kinds, strict=True))
    if not block.strip():
        return schema.empty_table()
    if not block.lstrip().startswith(b"{"):
        raise ValueError("not an object")
    return pyarrow.json.read_json(
        pa.BufferReader(block),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
        pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore"),
    )


def _escaped(_: int, texts: Strings) -> Strings:
    text = text_of(texts).tobytes()
    for character in ["\\", '"', *map(chr, range(32))]:
        if character.encode() in text:
            texts = pc.replace_substring(texts, character, json.dumps(character)[1:-1])
    return texts
