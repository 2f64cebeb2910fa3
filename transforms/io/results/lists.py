"""Reads a list as people save it: lines, a table, records or counts."""

import csv
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import BeamcountError, UsageError
from ...kernels.keys.entries import mostly_single_words
from ...kernels.keys.wordlist import as_strings, pack
from ...kernels.text.spans import Strings, split
from ...settings.reading import Reading
from ..files import compression
from ..files.finding import File
from ..files.splits import Split
from ..readers.reading import FileText, format_of
from . import formats

HEADERS = ("word", "term", "form", "key", "token", "text", "phrase", "entry")
PAIRS = ("map", "categories")

_SNIFFED_ROWS = 50
_COMMENT = r"(^|[\s\pZ])(\||#[\s\pZ]).*\pL.*"
_COUNTS = r"(\t-?\d[\d.e+-]*)+$"
_COMMA = re.compile(r"(?<!\d),|,(?!\d)|[\uff0c\u3001\u060c]")


@dataclass(frozen=True)
class ListReader:
    role: str  # The name of the list's option.
    reading: Reading
    delimiter: str | None = None  # If the entries are keywords, which part their own lines.

    def read(self, file: File, say: Callable[[str], None]) -> bytes:
        """As a pack of a WordList."""
        if self.reading.hadoop and self.role not in PAIRS:
            # Hadoop's job reads its list with Java's `Files.readString`, which keeps a BOM.
            return pack(self._units(file, input_format="text", keep_bom=True))
        form = format_of(self.reading, file)
        if (suffix := compression.extensions(file.name)[0]) in (".csv", ".tsv"):
            return self._table(file, self._units(file, input_format="text"), suffix, say)
        if form != "text":
            return _entries(self._records(file))
        lines = self._units(file)
        return self._table(file, lines, "", say) if self.role in PAIRS else self._lines(lines)

    def _units(self, file: File, **changes: object) -> Strings:
        """Those that are not blank."""
        text = FileText((Split(file, 0, file.size or 0),), replace(self.reading, **changes))
        units = split(b"".join(text.blocks()), b"").strings()
        return units.filter(pc.match_substring_regex(units, r"[^\s\pZ]"))

    def _records(self, file: File) -> Strings:
        for field in HEADERS:
            try:
                return self._units(file, field=field)
            except BeamcountError:
                continue
        return self._units(file)

    def _lines(self, lines: Strings) -> bytes:
        if _are_counts(lines):
            return _entries(pc.replace_substring_regex(lines, _COUNTS, ""))
        if self.role == "phrases":
            return pack(lines)
        lines = _without_comments(lines)
        if len(lines) == 1 and self.delimiter != ",":
            line = lines[0].as_py()
            if items := [item for item in _COMMA.split(line) if item.strip()]:
                # With another delimiter, the line may also be one keyword that has a comma.
                lines = as_strings([line, *items] if self.delimiter else items)
        is_whole = self.delimiter is None and mostly_single_words(lines)
        return _entries(lines) if is_whole else pack(lines)

    def _table(self, file: File, lines: Strings, suffix: str, say: Callable[[str], None]) -> bytes:
        width = 2 if self.role in PAIRS else 1
        if width == 1 and _are_counts(lines):
            return self._lines(lines)
        if self.role != "phrases":
            lines = lines.filter(pc.invert(pc.match_substring_regex(lines, r"^(\||#\s).*\pL")))
        rows = _rows(file, lines, suffix)
        if rows and rows[0][0].lower() in HEADERS:
            header = rows.pop(0)
            say(f"took the first row of {file.name} for a header: {', '.join(header)}")
            if header[0] == "key" and suffix == ".csv" and width == 1:
                return _entries(formats.unguarded(as_strings([row[0] for row in rows])))
        elif len(rows) == width == 1:
            rows = [[cell] for cell in rows[0]]
        if any(any(row[width:]) for row in rows):
            say(f"read only the first {'column' if width == 1 else 'two columns'} of {file.name}")
        firsts = as_strings([row[0] for row in rows])
        if width == 1:
            return _entries(firsts if self.role == "phrases" else _without_comments(firsts))
        for row in rows:
            if len(row) < 2 or not (row[0] and row[1]):
                shown = next(filter(None, row))
                raise UsageError(
                    f"`{self.role}` needs two columns, but {file.name} has {shown!r} alone"
                )
        return pack(firsts, as_strings([" ".join(row[1].split()) for row in rows]))


def _entries(entries: Strings) -> bytes:
    return pack(entries, pa.repeat(as_strings([""])[0], len(entries)))


def _are_counts(lines: Strings) -> bool:
    """As we and Hadoop print them."""
    return bool(pc.all(pc.match_substring_regex(lines, _COUNTS)).as_py())


def _without_comments(lines: Strings) -> Strings:
    lines = pc.replace_substring_regex(lines, _COMMENT, "")
    return lines.filter(pc.match_substring_regex(lines, r"[^\s\pZ]"))


def _rows(file: File, lines: Strings, suffix: str) -> list[list[str]]:
    """Cut at the first delimiter that all the first rows have. Empty rows are left out."""
    texts = lines.to_pylist()
    delimiters = {".csv": ",;\t", ".tsv": "\t"}.get(suffix, "\t,; ")
    if texts and re.fullmatch("sep=.", texts[0]):  # As Excel writes.
        delimiters = texts.pop(0)[-1]
    fitting = (mark for mark in delimiters if all(mark in line for line in texts[:_SNIFFED_ROWS]))
    delimiter = next(
        fitting, delimiters[0] if suffix else max(delimiters, key="".join(texts[:1]).count)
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
        raise UsageError(f"{file.name} has a stray quote, or is not CSV: {error}") from None


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell
