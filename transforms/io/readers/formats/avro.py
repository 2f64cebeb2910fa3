"""Avro's container files, a block at a time."""

import json
import lzma
import uuid
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import cramjam
import fastavro
import pyarrow as pa
from fastavro.schema import SchemaParseException

from ...files import splits
from ...files.compression import zstd
from ...files.streams import ChunkStream
from ..fields import JSON
from ..records import batch_of
from ..source import Source
from ._columns import wanted
from ._common import refusing_damage

_ERRORS = (
    *(zlib.error, lzma.LZMAError, zstd.ZstdError, cramjam.DecompressionError),
    *(SchemaParseException, pa.ArrowException),
    *(LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError),
)
_AS_JSON = json.JSONEncoder(
    default=lambda value: value.decode(errors="replace") if isinstance(value, bytes) else str(value)
)


def read(source: Source, fields: Sequence[str]) -> Iterator[pa.RecordBatch]:
    stream = ChunkStream(source.chunks())
    with refusing_damage(source.name, "Avro", *_ERRORS):
        if stream.peek(4) != b"Obj\x01":
            raise ValueError("it does not start as one")
        blocks: Any = fastavro.block_reader(stream.file)
        schema = blocks.writer_schema
        is_record = isinstance(schema, dict) and schema["type"] == "record"
        names = [field["name"] for field in schema["fields"]] if is_record else ["text"]
        rows: list[Any] = []
        size = 0
        for block in blocks:
            rows += block if is_record else ({"text": value} for value in block)
            if (size := size + block.bytes_.tell()) >= splits.BLOCK_BYTES:
                yield _batch(rows, names, fields)
                rows, size = [], 0
        yield _batch(rows, names, fields)


def _batch(rows: list[Any], names: list[str], fields: Sequence[str]) -> pa.RecordBatch:
    columns = {name: _array([row[name] for row in rows]) for name in wanted(names, fields)}
    return batch_of(columns, len(rows))


def _array(values: list[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) <= 1 and kinds.isdisjoint([dict, list, uuid.UUID]):
        return pa.array(values)
    # Arrow has no plain type for a union, which may be anywhere in a nested value.
    written = pa.array(map(_AS_JSON.encode, values), JSON.storage_type)
    return pa.ExtensionArray.from_storage(JSON, written)
