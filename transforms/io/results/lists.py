"""Reads a list as people save it: lines, a table, records or counts."""

import contextlib
import csv
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import UsageError
from ...kernels.keys.entries import mostly_single_words
from ...kernels.keys.wordlist import as_strings, pack
from ...kernels.table import groups
from ...kernels.text.spans import Spans, Strings, split
from ...settings.reading import Reading
from ..files.finding import File
from ..files.splits import Split
from ..readers import fields, kinds, remarks
from ..readers.archives import contents
from ..readers.formats import reader_of
from ..readers.selecting import batches_of
from ..readers.source import Source, SplitReader
from .formats import csv as result_csv
from .manifest import Manifest
from .reader import ResultReader, is_part

Say: TypeAlias = Callable[[str], None]  # Takes a notice.

HEADERS = ("text", "word", "term", "form", "key", "token", "phrase", "entry")
PAIRS = ("map", "categories")

_SNIFFED_ROWS = 50
_COMMENT = r"(^|[\s\pZ])(\||#[\s\pZ]).*\pL.*"
_COMMENT_LINE = r"^\s*(\||#\s).*\pL"
_COUNTS = r"^([^\t]*)(\t-?\d[\d.e+-]*)+$"
_COMMAS = r"\pL, ?\pL"
_COMMA = re.compile(r"(?<!\d),|,(?!\d)|[\uff0c\u3001\u060c]")


@dataclass(frozen=True)
class ListReader:
    role: str  # The name of the list's option.
    reading: Reading
    delimiter: str | None = None  # If the entries are keywords, which part their own lines.

    def read(self, file: File, say: Say) -> Iterator[bytes]:
        """As the packs of a WordList."""
        manifest = Manifest.read(os.path.dirname(file.path)) if is_part(file) else None
        if manifest and manifest.parts and self.role not in PAIRS:
            listed = os.path.basename(file.path) in manifest.parts
            tables = ResultReader(wanted=()).tables(Split(file, 0, file.size or 0), manifest)
            for table in tables if listed else ():
                yield _entries(groups.split_keys(table["key"])[1].strings())
            return
        # Hadoop's job reads its list with Java's `Files.readString`, which keeps a BOM.
        reading = replace(self.reading, keep_bom=self.reading.hadoop and self.role not in PAIRS)
        [file] = kinds.with_formats(reading, [file])
        whole = SplitReader(Split(file, 0, file.size or 0), reading)
        for source in contents(whole):
            yield from self._packs(source, say)
        for sentence in remarks.sentences(whole.remarks):
            say(sentence)

    def _packs(self, source: Source, say: Say) -> Iterator[bytes]:
        form = source.split.file.format or "text"
        if form in ("csv", "tsv"):
            yield self._delimited(source.name, _filled_lines(source.lines()), form, say)
        elif form == "json" and (rows := self._json_rows(source)):
            yield self._table(source.name, rows, say)
        elif form == "xlsx":
            yield self._headed(source.name, _sheet_rows(source), say)
        elif kinds.gives(source.split.file) == "records":
            yield from (
                self._records(source.name, batch) for batch in batches_of(source, ()) if len(batch)
            )
        elif self.role in PAIRS:
            yield self._delimited(source.name, _filled_lines(reader_of(form).read(source)), "", say)
        else:
            lines = _filled_lines(reader_of(form).read(source))
            yield pack(lines) if self.reading.hadoop else self._lines(source.name, lines, say)

    def _json_rows(self, source: Source) -> list[list[str]]:
        """Of an array of strings, or of an object that pairs them. Neither is records."""
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(b"".join(source.first_lines()))
            if isinstance(value, list) and all(isinstance(item, str) for item in value):
                return [[item] for item in value]
            pairs = isinstance(value, dict) and self.role in PAIRS and not value.keys() & HEADERS
            if pairs and all(isinstance(item, str) for item in value.values()):
                return [list(pair) for pair in value.items()]
        return []

    def _records(self, name: str, batch: pa.RecordBatch) -> bytes:
        names = batch.schema.names
        named = [field for header in HEADERS for field in names if field.strip().lower() == header]
        width = 2 if self.role in PAIRS else 1
        if len(names) < width or (not named and len(names) > width):
            wanted = "a second field, and one" if width == 2 else "a field"
            known, has = ", ".join(HEADERS), ", ".join(names)
            raise UsageError(f"the list {name} needs {wanted} named one of {known}; it has {has}")
        columns = [fields.follow(batch, field)[0] for field in dict.fromkeys(named[:1] + names)]
        values = fields.flattened(columns[width - 1])
        texts = fields.as_text(values.array)[0]
        if width == 1:
            return _entries(texts)
        return pack(fields.as_text(columns[0].array)[0].take(values.records), texts)

    def _lines(self, name: str, lines: Strings, say: Say) -> bytes:
        if _are_counts(lines):
            return _entries(pc.replace_substring_regex(lines, _COUNTS, r"\1"))
        if self.role == "phrases":
            return pack(lines)
        lines = _without_comments(lines)
        if len(lines) == 1 and self.delimiter != ",":
            line = lines[0].as_py()
            if items := [item for item in _COMMA.split(line) if item.strip()]:
                # With another delimiter, the line may also be one keyword that has a comma.
                lines = as_strings([line, *items] if self.delimiter else items)
        elif not self.delimiter and _mostly_have_commas(lines):
            say(f"commas part entries only in a list of one line, and {name} has more lines")
        is_whole = self.delimiter is None and mostly_single_words(lines)
        return _entries(lines) if is_whole else pack(lines)

    def _delimited(self, name: str, lines: Strings, form: str, say: Say) -> bytes:
        if self.role not in PAIRS and _are_counts(lines):
            return self._lines(name, lines, say)
        names = lines[0].as_py().split(",") if len(lines) else []
        if self.role not in PAIRS and "key" in names and "count" in names:
            with contextlib.suppress(pa.ArrowInvalid):  # Then it is not a result of ours.
                rows = result_csv.parse(Spans.of(lines).joined(b"\n"), names, len(names))
                say(_header_notice(name, names))
                return _entries(rows["key"].combine_chunks())
        if self.role != "phrases":
            lines = lines.filter(pc.invert(pc.match_substring_regex(lines, _COMMENT_LINE)))
        return self._headed(name, _rows(name, lines, form), say)

    def _headed(self, name: str, rows: list[list[str]], say: Say) -> bytes:
        first = rows[0] if rows else [""]
        if first[0].lower() in HEADERS:
            say(_header_notice(name, rows.pop(0)))
        elif len(rows) == 1 and self.role not in PAIRS:
            rows = [[cell] for cell in first]
        return self._table(name, rows, say)

    def _table(self, name: str, rows: list[list[str]], say: Say) -> bytes:
        width = 2 if self.role in PAIRS else 1
        if any(any(row[width:]) for row in rows):
            say(f"read only the first {'column' if width == 1 else 'two columns'} of {name}")
        firsts = as_strings([row[0] for row in rows])
        if width == 1:
            return _entries(firsts if self.role == "phrases" else _without_comments(firsts))
        for row in rows:
            if len(row) < 2 or not (row[0] and row[1]):
                shown = next(filter(None, row), "")
                raise UsageError(f"`{self.role}` needs two columns, but {name} has {shown!r} alone")
        return pack(firsts, as_strings([" ".join(row[1].split()) for row in rows]))


def _header_notice(name: str, cells: list[str]) -> str:
    return f"took the first row of {name} for a header: {', '.join(cells)}"


def _sheet_rows(source: Source) -> list[list[str]]:
    """A list need not have a header, so what was taken for one is a row too."""
    batches = list(batches_of(source, ()))
    columns = ([column.to_pylist() for column in batch.columns] for batch in batches)
    rows = [list(row) for some in columns for row in zip(*some, strict=True)]
    return [row for row in [*(batch.schema.names for batch in batches[:1]), *rows] if any(row)]


def _filled_lines(blocks: Iterable[bytes]) -> Strings:
    lines = split(b"".join(blocks), b"").strings()
    return lines.filter(pc.match_substring_regex(lines, r"[^ \t]"))


def _entries(entries: Strings) -> bytes:
    return pack(entries, pa.repeat(as_strings([""])[0], len(entries)))


def _are_counts(lines: Strings) -> bool:
    """As we and Hadoop print them."""
    return bool(pc.all(pc.match_substring_regex(lines, _COUNTS)).as_py())


def _mostly_have_commas(lines: Strings) -> bool:
    return bool(2 * pc.match_substring_regex(lines, _COMMAS).true_count > len(lines))


def _without_comments(lines: Strings) -> Strings:
    lines = pc.replace_substring_regex(lines, _COMMENT, "")
    return lines.filter(pc.match_substring_regex(lines, r"[^\s\pZ]"))


def _rows(name: str, lines: Strings, form: str) -> list[list[str]]:
    """Cut at the first delimiter that all the first rows have. Empty rows are left out."""
    texts = lines.to_pylist()
    delimiters = {"csv": ",;\t", "tsv": "\t"}.get(form, "\t,; ")
    if texts and re.fullmatch("sep=.", texts[0]):  # As Excel writes.
        delimiters = texts.pop(0)[-1]
    fitting = (mark for mark in delimiters if all(mark in line for line in texts[:_SNIFFED_ROWS]))
    delimiter = next(
        fitting, delimiters[0] if form else max(delimiters, key="".join(texts[:1]).count)
    )
    rows: Iterable[list[str]]
    if delimiter == " ":
        rows = (line.rsplit(None, 1) for line in texts)
    elif delimiter == "\t":
        rows = (list(map(_unquoted, line.split("\t"))) for line in texts)
    else:
        texts = [f"{line.strip()}\n" for line in texts]
        rows = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return [cells for row in rows if any(cells := list(map(str.strip, row)))]
    except csv.Error as error:
        raise UsageError(f"{name} has a stray quote, or is not CSV: {error}") from None


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell
