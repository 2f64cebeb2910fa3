"""Avro's container files, a block at a time."""

import lzma
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import cramjam
import fastavro
import pyarrow as pa
from fastavro.schema import SchemaParseException

from ...files.compression import zstd
from ...files.streams import ChunkStream
from ..records import batch_of
from ..source import Source
from ._columns import wanted
from ._common import refusing_damage

_ERRORS = (
    *(zlib.error, lzma.LZMAError, zstd.ZstdError, cramjam.DecompressionError),
    *(SchemaParseException, pa.ArrowException),
    *(LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError),
)
_ROWS_AT_ONCE, _STORED_AT_ONCE = 2**14, 2**20


def read(source: Source, fields: Sequence[str]) -> Iterator[pa.RecordBatch]:
    stream = ChunkStream(source.chunks())
    with refusing_damage(source.name, "Avro", *_ERRORS):
        if stream.peek(4) != b"Obj\x01":
            raise ValueError("it does not start as one")
        blocks = fastavro.block_reader(stream.file)
        schema: Any = blocks.writer_schema
        is_record = isinstance(schema, dict) and schema["type"] == "record"
        names = [field["name"] for field in schema["fields"]] if is_record else ["text"]
        rows: list[Any] = []
        start = 0
        for block in blocks:
            rows += block if is_record else ({"text": value} for value in block)
            if len(rows) >= _ROWS_AT_ONCE or stream.tell() - start >= _STORED_AT_ONCE:
                yield _batch(rows, names, fields)
                rows, start = [], stream.tell()
        yield _batch(rows, names, fields)


def _batch(rows: list[Any], names: list[str], fields: Sequence[str]) -> pa.RecordBatch:
    columns = {name: _array([row[name] for row in rows]) for name in wanted(names, fields)}
    return batch_of(columns, len(rows))


def _array(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):  # A union, such as of a number and a string.
        return pa.array(list(map(_as_text, values)))


def _as_text(value: object) -> object:
    if isinstance(value, dict):
        return {name: _as_text(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(_as_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return value if value is None or isinstance(value, bytes) else str(value)
