"""One field of each record in JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from ...kernels.text.spans import Strings, buffers, count_bytes, split
from ..files.decoding import REPLACED, is_valid
from .records import BadRecord, missing_field

# Numbers keep the digits that they were written with.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_SURROGATE = re.compile("[\ud800-\udfff]")


def field_values(block: bytes, field: str, errors: str) -> Strings:
    """Arrow reads the plain records. Python takes a second look at any that it leaves null."""
    lines = split(block, b"")
    if (lines.data[lines.starts] == ord("{")).all():
        values = _read_with_arrow(block, field, lines.size)
    else:
        values = pa.nulls(lines.size, pa.large_string())
    if not values.null_count:
        return values

    unread = values.is_null()
    rows = unread.to_numpy(zero_copy_only=False)
    second_look = []
    for start, end in zip(lines.starts[rows].tolist(), lines.ends[rows].tolist(), strict=True):
        try:
            second_look.append(_read_record(block[start:end].decode(), field, errors))
        except (ValueError, RecursionError) as error:
            why = f"broken JSON: {error.msg}" if isinstance(error, json.JSONDecodeError) else error
            raise BadRecord(block.count(b"\n", 0, start), str(why)) from None
    mended = pc.replace_with_mask(values, unread, pa.array(second_look, values.type))
    return mended.drop_null()


def _read_with_arrow(block: bytes, field: str, rows: int) -> Strings:
    kind = pa.large_string()
    for name in reversed(field.split(".")):
        kind = pa.struct({name: kind})
    try:
        values = pyarrow.json.read_json(
            pa.BufferReader(block),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            pyarrow.json.ParseOptions(pa.schema(kind), unexpected_field_behavior="ignore"),
        )[0].chunk(0)
        while pa.types.is_struct(values.type):
            values = values.flatten()[0]
        # The block is valid, so only an escape for half a character can spoil a value.
        may_have_halves = count_bytes(buffers(values)[0], b"\xed")
        if len(values) == rows and (not may_have_halves or is_valid(values)):
            return values
    except pa.ArrowInvalid:
        pass
    return pa.nulls(rows, pa.large_string())


def _read_record(line: str, field: str, errors: str) -> str | None:
    if not line.strip():
        return None
    if not line.lstrip().startswith("{"):
        raise ValueError("a record must be a JSON object, one to a line")
    value = _field_of(_DECODER.decode(line), field)
    if isinstance(value, dict | list):
        raise ValueError(f"the field {field} holds an object or a list, not text")
    text = json.dumps(value) if isinstance(value, bool) else value or ""
    text, halves = _SURROGATE.subn("\ufffd", text)
    if halves and errors == "strict":
        raise ValueError("a \\u escape is half of a character: go on with `errors='replace'`")
    REPLACED.inc(halves)
    return text


def _field_of(record: dict[str, Any], field: str) -> Any:
    """A nested value wins over a key that has dots in it, since that is the one Arrow reads."""
    value: Any = record
    for name in field.split("."):
        if isinstance(value, dict) and name in value:
            value = value[name]
        elif value is not None:
            if field not in record:
                raise ValueError(missing_field(field, _field_names(record)))
            value = None
    return record.get(field) if value is None else value


def _field_names(record: dict[str, Any]) -> Iterator[str]:
    for name, value in record.items():
        if isinstance(value, dict) and value:
            yield from (f"{name}.{inner}" for inner in _field_names(value))
        else:
            yield name
