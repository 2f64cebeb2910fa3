"""Reads earlier results, ours or Hadoop's."""

import functools
import json
import os
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.json

from ...base.errors import BeamcountError, UsageError
from ...base.progress import Progress
from ...kernels.table.tables import Table, table_of
from ...kernels.text.spans import split as split_block
from ...settings.reading import Reading
from ..files import compression, splits
from ..files.finding import File
from ..readers.formats import parquet
from ..readers.records import BadRecord, parse_lines
from ..readers.source import SplitReader
from ..stores import storage
from . import formats
from .destination import MARKER

_VERSION = 1
_SNIFFED_LINES = 1000


@dataclass(frozen=True)
class Marker:
    """What `_SUCCESS` says of a result. For every key with its count it is empty, as Hadoop's."""

    columns: tuple[str, ...] = ("count",)
    trimmed: bool = False  # By `top` or `min_count`.
    distinct: int = 0  # Before trimming.
    total: int = 0

    def to_bytes(self) -> bytes:
        if self.columns == ("count",) and not self.trimmed:
            return b""
        return json.dumps({"beamcount": _VERSION, **asdict(self)}).encode() + b"\n"

    @classmethod
    def read(cls, folder: str) -> Self | None:
        path = storage.join(folder, MARKER)
        with storage.naming("read", path):
            if not storage.exists(path):
                return None
            with storage.open_file(path) as file:
                content = file.read()
        if not content.startswith(b'{"beamcount"'):  # Hadoop's committers write their own.
            return cls()
        fields = json.loads(content)
        if fields.pop("beamcount") > _VERSION:
            raise UsageError(f"{folder} was written by a newer beamcount")
        return cls(**fields | {"columns": tuple(fields["columns"])})


def format_of(file: File) -> str:
    extension = compression.extensions(file.name)[0].replace(".ndjson", ".jsonl")
    return next((form for form, ours in formats.EXTENSIONS.items() if ours == extension), "tsv")


def is_part(file: File) -> bool:
    return os.path.basename(file.name).startswith("part-")


def is_splittable(file: File) -> bool:
    return not compression.extensions(file.name)[1]


@dataclass(frozen=True)
class ResultReader:
    wanted: tuple[str, ...]
    bare_columns: tuple[str, ...] | None  # Of a TSV file that no marker describes.
    progress: Progress

    def tables(self, split: splits.Split) -> Iterator[Table]:
        form = format_of(split.file)
        if form == "parquet":
            try:
                source = SplitReader(split, Reading(), self.progress)
                yield from map(self._checked, parquet.read(source, ["key", *self.wanted]))
            except (pa.ArrowException, KeyError, ValueError) as error:
                raise BeamcountError(f"{split.file.name} is not a result: {error}") from None
            return
        # In a part that we or Hadoop wrote, a leading U+FEFF belongs to the first key.
        reading = Reading(input_format="text", keep_bom=form == "tsv" and is_part(split.file))
        reader = SplitReader(splits.align(split, splits.AFTER_ANY_LINE), reading, self.progress)
        with reader.placing_faults(from_head=True):
            columns = self._columns(reader, form)
        with reader.placing_faults():
            parse = functools.partial(self._parse, form=form, columns=columns)
            yield from parse_lines(reader.lines(), parse)

    def _columns(self, reader: SplitReader, form: str) -> tuple[str, ...]:
        lines = reader.head().split(b"\n", _SNIFFED_LINES)[:_SNIFFED_LINES]
        if form == "jsonl" or not any(lines):
            return self.wanted
        if form == "csv":
            columns = tuple(lines[0].decode().replace('"', "").split(",")[1:])
        else:
            columns = self._tsv_columns(reader.split.file, lines)
        for name in set(self.wanted) - set(columns):
            raise BadRecord(0, f"the result has no {name} column")
        return columns

    def _tsv_columns(self, file: File, lines: list[bytes]) -> tuple[str, ...]:
        if is_part(file) and (marker := Marker.read(os.path.dirname(file.path))):
            return marker.columns
        if self.bare_columns is None and all(
            re.search(rb"(\t[\d.e+-]+){2}$", line) for line in lines if line
        ):
            raise BadRecord(0, "the rows have several numbers: name them with `columns`")
        return self.bare_columns or ("count",)

    def _parse(self, block: bytes, form: str, columns: tuple[str, ...]) -> Table:
        try:
            return self._checked(_PARSERS[form](block, columns))
        except (pa.ArrowException, ValueError):
            lines = block.splitlines(keepends=True)
            if len(lines) == 1:
                raise BadRecord(
                    0, f"this is not a {form} row of key, {', '.join(columns)}"
                ) from None
        # Halving finds the line at fault.
        half = len(lines) // 2
        first = self._parse(b"".join(lines[:half]), form, columns)
        try:
            return pa.concat_batches([first, self._parse(b"".join(lines[half:]), form, columns)])
        except BadRecord as bad:
            raise BadRecord(half + bad.line, bad.why) from None

    def _checked(self, rows: pa.RecordBatch | pa.Table) -> Table:
        columns = {
            name: pa.chunked_array(rows[name]).combine_chunks() for name in rows.column_names
        }
        if any(columns[name].null_count for name in ("key", *self.wanted)):
            raise ValueError("a value is missing")
        numbers = {name: columns[name].cast(pa.int64()).to_numpy() for name in self.wanted}
        if any(np.any(column < 0) for column in numbers.values()):
            raise ValueError("a count is negative")
        return table_of(columns["key"].cast(pa.large_string()), **numbers)


def _parse_tsv(block: bytes, columns: tuple[str, ...]) -> pa.RecordBatch:
    """Splits from the right, since a key may hold tabs."""
    lines = split_block(block, b"").strings()
    cells = pc.split_pattern(lines, "\t", max_splits=len(columns), reverse=True)
    names = ("key", *columns)
    return pa.record_batch({name: pc.list_element(cells, at) for at, name in enumerate(names)})


def _parse_csv(block: bytes, columns: tuple[str, ...]) -> pa.Table:
    names = ["key", *columns]
    rows = pyarrow.csv.read_csv(
        pa.BufferReader(b"\n" + block.removeprefix(",".join(names).encode() + b"\n")),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 2),
        convert_options=pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string())
        ),
    )
    return rows.set_column(0, "key", formats.unguarded(rows["key"]))


def _parse_jsonl(block: bytes, columns: tuple[str, ...]) -> pa.Table:
    schema = pa.schema({"key": pa.large_string(), **dict.fromkeys(columns, pa.int64())})
    if not block.strip():
        return schema.empty_table()
    if not block.lstrip().startswith(b"{"):
        raise ValueError("not an object")
    return pyarrow.json.read_json(
        pa.BufferReader(block),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
        pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore"),
    )


_PARSERS = {"tsv": _parse_tsv, "csv": _parse_csv, "jsonl": _parse_jsonl}
