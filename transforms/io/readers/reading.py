"""Reads splits of files as Text."""

import contextlib
import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ...base.errors import BeamcountError
from ...base.progress import Progress
from ...kernels.text.spans import Strings, buffers
from ...kernels.text.unicode import count_line_ends
from ...kernels.text.units import Text, as_paragraphs, join_units, split_units
from ...settings.reading import Reading, is_utf8
from ..files import compression, splits
from ..files.decoding import decode_lines, whole_lines
from ..files.finding import File
from ..files.splits import Split
from . import delimited, jsonl, parquet
from .records import BadRecord, parse_lines

_BY_EXTENSION = {".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
_DELIMITERS = {"csv": ",;\t|", "tsv": "\t"}


def format_of(reading: Reading, file: File) -> str:
    extension = compression.extensions(file.name)[0]
    if reading.input_format or reading.hadoop:
        return reading.input_format or "text"
    if reading.field and extension[1:] in _DELIMITERS:
        return extension[1:]
    return _BY_EXTENSION.get(extension, "text")


def scope_of(reading: Reading, file: File) -> str:
    return reading.scope or ("line" if format_of(reading, file) == "text" else "document")


def can_split(reading: Reading, file: File) -> bool:
    return boundary(reading, file) is not None


def boundary(reading: Reading, file: File) -> re.Pattern[bytes] | None:
    """What a split of this file may end after. None if the file must be read whole."""
    if compression.extensions(file.name)[1] or not is_utf8(reading.encoding):
        return None
    if (form := format_of(reading, file)) != "text":
        by_format = {"csv": splits.AFTER_CSV_ROW, "tsv": splits.AFTER_LINE}
        return by_format.get(form, splits.AFTER_ANY_LINE)
    by_scope = {"line": splits.AFTER_LINE, "paragraph": splits.AFTER_PARAGRAPH}
    return by_scope.get(scope_of(reading, file))


@dataclass
class SplitReader:
    """Reads the lines of one split, and knows where in its file a fault is."""

    split: Split
    reading: Reading
    progress: Progress = field(default_factory=Progress)
    bytes_read: int = 0  # After decompression.

    def lines(self, *, raw: bool = False, peeking: bool = False) -> Iterator[bytes]:
        file, reading = self.split.file, self.reading
        progress = self.progress.note_read
        chunks = splits.read(self.split, progress, delimited.HEAD_BYTES if peeking else None)
        if compression.extensions(file.name)[1]:
            chunks = compression.decompress(chunks, file.name, splits.BLOCK_BYTES)
        errors = ("keep" if raw else "java") if reading.hadoop else reading.errors
        if peeking and errors == "replace":  # These bytes are replaced, and counted, when read.
            errors = "ignore"
        place = file.name, self.split.start
        return decode_lines(
            self._measured(chunks), *place, reading.encoding, errors, keep_bom=reading.keep_bom
        )

    def head(self) -> bytes:
        """The first lines of the file."""
        whole = Split(self.split.file, 0, self.split.file.size or 0)
        head = b""
        for block in SplitReader(whole, self.reading).lines(peeking=True):
            if len(head := head + block) >= delimited.HEAD_BYTES:
                break
        return head

    @contextlib.contextmanager
    def placing_faults(self, *, from_head: bool = False) -> Iterator[None]:
        try:
            yield
        except BadRecord as bad:
            file, start, _ = self.split
            earlier = SplitReader(Split(file, 0, start), replace(self.reading, errors="replace"))
            before = 0 if from_head or not start else sum(map(count_line_ends, earlier.lines()))
            raise BeamcountError(f"{file.name}, line {before + bad.line + 1}: {bad.why}") from None

    def _measured(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.bytes_read += len(chunk)
            yield chunk


@dataclass
class FileText(Text):
    """Says what to read and holds no text, so it costs nothing to send to another worker."""

    splits: tuple[Split, ...]
    reading: Reading
    progress: Progress = field(default_factory=Progress)
    bytes_read: int = 0  # Of plain files after decompression, and of the field in records.

    def __post_init__(self) -> None:
        first = self.splits[0]
        self.wraps = len(self.splits) == 1 and format_of(self.reading, first.file) == "text"
        self.name = first.file.name if len(self.splits) == 1 and first.start == 0 else None

    def parts(self) -> Iterable[Text]:
        return (replace(self, splits=(split,)) for split in self.splits)

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        self.bytes_read = 0
        blocks = splits.coalesce(
            block for split in self.splits for block in self._units(split, raw)
        )
        compressed = any(compression.extensions(split.file.name)[1] for split in self.splits)
        return compression.read_ahead(blocks) if compressed else blocks

    def __iter__(self) -> Iterator[str]:
        units = split_units(self.blocks())
        if self.reading.scope != "paragraph":
            return units
        return (unit.rpartition("\n")[0] for unit in units if "\n" in unit)

    def _units(self, split: Split, raw: bool) -> Iterator[bytes]:
        form, scope = format_of(self.reading, split.file), scope_of(self.reading, split.file)
        self.whereabouts = f" in {split.file.name}"
        if form != "parquet" and not split.is_whole:
            split = splits.align(split, boundary(self.reading, split.file))
        reader = SplitReader(split, self.reading, self.progress)
        if form != "text":
            for values in self._records(reader, form):
                offsets = buffers(values)[1]
                self.bytes_read += int(offsets[-1] - offsets[0])
                yield from _rescoped(join_units(values), scope)
            return
        if scope == "document":
            yield from (block.replace(b"\n", b"\r") for block in reader.lines())
            yield b"\n"
        else:
            yield from (as_paragraphs if scope == "paragraph" else iter)(reader.lines(raw=raw))
        self.bytes_read += reader.bytes_read

    def _records(self, reader: SplitReader, form: str) -> Iterator[Strings]:
        field, errors = self.reading.field or "text", self.reading.errors
        if form == "parquet":
            yield from parquet.field_values(reader.split, field, errors)
            self.progress.note_read(reader.split.end - reader.split.start)
        elif form == "jsonl":
            with reader.placing_faults():
                parse = functools.partial(jsonl.field_values, field=field, errors=errors)
                yield from parse_lines(reader.lines(), parse)
        elif (head := reader.head()).strip():
            with reader.placing_faults(from_head=True):
                layout, header_lines = delimited.find_header(head, field, _DELIMITERS[form])
            with reader.placing_faults():
                skip = 0 if reader.split.start else header_lines
                yield from delimited.column_values(reader.lines(), layout, skip)


def _rescoped(documents: bytes, scope: str) -> Iterable[bytes]:
    if scope == "paragraph":
        documents = documents.replace(b"\n", b"\n\n").replace(b"\r", b"\n")
    if scope == "line":
        documents = documents.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # A very long record goes on in blocks, as a very long line does.
    step = 4 * splits.BLOCK_BYTES
    blocks: Iterable[bytes] = [documents]
    if len(documents) > step:
        blocks = whole_lines(documents[at : at + step] for at in range(0, len(documents), step))
    return as_paragraphs(blocks) if scope == "paragraph" else blocks
