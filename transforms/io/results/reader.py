"""Reads the parts of earlier results, ours or Hadoop's."""

import functools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from isal import isal_zlib

from ...base.errors import BeamcountError, UsageError
from ...base.limits import MAX_RECORD_BYTES, too_long
from ...base.progress import Progress
from ...kernels.table.groups import prefixes_of
from ...kernels.table.joining import concatenate
from ...kernels.table.tables import Table, table_of
from ...kernels.text.blocks import Limit, take_whole
from ...kernels.text.spans import Spans, count_bytes
from ...settings.writing import OUTPUT_FORMATS
from ..files import compression, splits
from ..files.decoding import decode_lines
from ..files.finding import File
from . import formats
from .manifest import Manifest, PartFacts

_SNIFFED_LINES = 1000


def format_of(file: File) -> str:
    named = compression.extensions(file.name)[0].replace(".ndjson", ".jsonl")[1:]
    return named if named in OUTPUT_FORMATS else "tsv"


def is_part(file: File) -> bool:
    return os.path.basename(file.name).startswith("part-")


def verify(file: File, facts: PartFacts) -> None:
    whole = splits.read(splits.Split(file, 0, file.size or 0))
    if functools.reduce(lambda crc, chunk: isal_zlib.crc32(chunk, crc), whole, 0) != facts.crc32:
        raise BeamcountError(f"{file.name} has been changed since it was written")


class _Layout(NamedTuple):
    groups: tuple[str, ...]
    numbers: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [*self.groups, "key", *self.numbers]


class _BadRow(Exception):
    """Its argument is the line, from 0."""


@dataclass(frozen=True)
class ResultReader:
    wanted: tuple[str, ...] = ("count",)
    bare_columns: tuple[str, ...] | None = None  # Of a TSV file that no manifest describes.
    progress: Progress = field(default_factory=Progress)

    def tables(self, split: splits.Split, manifest: Manifest | None = None) -> Iterator[Table]:
        """`manifest` is that of the part's folder."""
        file, form = split.file, format_of(split.file)
        if form == "html":
            raise UsageError(f"{file.name} is a report, which holds only some of the rows")
        try:
            if form == "parquet":
                yield from self._parquet(split)
            elif layout := self._layout(file, form, manifest):
                yield from self._text(splits.align(split, splits.AFTER_ANY_LINE), form, layout)
        except (pa.ArrowException, ValueError, OSError, KeyError) as error:
            if isinstance(error, BeamcountError):
                raise
            raise BeamcountError(f"{file.name} is not a result: {error}") from None

    def _parquet(self, split: splits.Split) -> Iterator[Table]:
        with splits.open_file(split.file) as stream:
            parquet = pq.ParquetFile(stream, page_checksum_verification=True)
            layout = self._named(split.file, parquet.schema_arrow.names)
            first, last = (
                parquet.num_row_groups * at // (split.file.size or 1) for at in split[1:]
            )
            columns = [*layout.groups, "key", *self.wanted]
            for rows in parquet.iter_batches(2**16, range(first, last), columns, False):
                yield self._checked(rows, layout)

    def _layout(self, file: File, form: str, manifest: Manifest | None) -> _Layout | None:
        if manifest and (form == "tsv" or manifest.parts):
            return self._named(file, [*manifest.groups, "key", *manifest.columns], form)
        head = next(self._blocks(splits.Split(file, 0, file.size or 0), form), b"")
        if not any(lines := head.split(b"\n", _SNIFFED_LINES)[:_SNIFFED_LINES]):
            return None
        if form != "tsv":
            return self._named(file, formats.module_of(form).names(next(filter(None, lines))), form)
        several = all(re.search(rb"(\t[\d.e+-]+){2}$", line) for line in lines if line)
        if several and self.bare_columns is None:
            raise BeamcountError(
                f"{file.name} has several numbers in a row: name them with `columns`"
            )
        return self._named(file, ["key", *(self.bare_columns or ["count"])], form)

    def _named(self, file: File, names: Sequence[str], form: str = "") -> _Layout:
        for name in ("key", *self.wanted):
            if name not in names:
                raise BeamcountError(f"{file.name} has no {name} column")
        at = names.index("key")
        return _Layout(
            tuple(names[:at]), self.wanted if form == "jsonl" else tuple(names[at + 1 :])
        )

    def _blocks(self, split: splits.Split, form: str, quoted_ends: bool = False) -> Iterator[bytes]:
        file = split.file
        chunks = splits.read(split, self.progress.note_read)
        if compression.extensions(file.name)[1]:
            chunks = compression.decompress(chunks, file.name, splits.BLOCK_BYTES)
        if quoted_ends:
            return chunks
        # In a part that we or Hadoop wrote, a leading U+FEFF belongs to the first key.
        keep_bom = form == "tsv" and is_part(file)
        return decode_lines(chunks, file.name, split.start, "utf-8", "strict", keep_bom=keep_bom)

    def _text(self, split: splits.Split, form: str, layout: _Layout) -> Iterator[Table]:
        file, lines = split.file, 0
        # A group in CSV may hold line ends, so one reader goes through such a file.
        if (quoted_ends := form == "csv" and bool(layout.groups)) and split.start:
            return
        split = splits.Split(file, 0, file.size or 0) if quoted_ends else split
        try:
            for block in _whole_rows(self._blocks(split, form, quoted_ends), file, quoted_ends):
                yield self._parse(block, form, layout)
                lines += count_bytes(block, b"\n")
        except _BadRow as bad:
            earlier = self._blocks(splits.Split(file, 0, split.start), form) if split.start else ()
            line = sum(count_bytes(block, b"\n") for block in earlier) + lines + bad.args[0] + 1
            what = f"{form} row of {', '.join(layout.names)}"
            raise BeamcountError(f"{file.name}, line {line}: this is not a {what}") from None

    def _parse(self, block: bytes, form: str, layout: _Layout) -> Table:
        try:
            rows = formats.module_of(form).parse(block, layout.names, len(layout.groups) + 1)
            return self._checked(rows, layout)
        except (pa.ArrowException, ValueError):
            if len(lines := block.splitlines(keepends=True)) == 1:
                raise _BadRow(0) from None
        half = len(lines) // 2  # Halving finds the line at fault.
        first = self._parse(b"".join(lines[:half]), form, layout)
        try:
            return pa.concat_batches([first, self._parse(b"".join(lines[half:]), form, layout)])
        except _BadRow as bad:
            raise _BadRow(half + bad.args[0]) from None

    def _checked(self, rows: pa.RecordBatch | pa.Table, layout: _Layout) -> Table:
        names = [*layout.groups, "key", *self.wanted]
        columns = {name: pa.chunked_array(rows[name]).combine_chunks() for name in names}
        if any(column.null_count for column in columns.values()):
            raise ValueError("a value is missing")
        numbers = {name: columns[name].cast(pa.int64()).to_numpy() for name in self.wanted}
        if any(np.any(column < 0) for column in numbers.values()):
            raise ValueError("a count is negative")
        keys = columns["key"].cast(pa.large_string())
        if layout.groups:
            prefixes = prefixes_of([columns[name] for name in layout.groups])
            keys = concatenate(prefixes, Spans.of(keys)).strings()
        return table_of(keys, **numbers)


def _whole_rows(blocks: Iterable[bytes], file: File, quoted_ends: bool) -> Iterator[bytes]:
    def take(data: bytes, is_last: bool) -> tuple[bytes, int]:
        cut = len(data) if is_last else data.rfind(b"\n") + 1
        quotes = data.count(b'"', 0, cut) if quoted_ends and not is_last else 0
        while quotes % 2:
            earlier = data.rfind(b"\n", 0, cut - 1) + 1
            quotes, cut = quotes - data.count(b'"', earlier, cut), earlier
        return data[:cut], cut

    limit = Limit(
        MAX_RECORD_BYTES, lambda size: BeamcountError(too_long(f"a row of {file.name}", size))
    )
    return filter(None, take_whole(blocks, take, limit))
