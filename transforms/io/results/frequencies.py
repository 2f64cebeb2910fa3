"""Frequency lists as people publish them: an entry and its count in each row, among other cells."""

import csv
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...base.errors import UsageError
from ...kernels.text.units import split_units
from ...settings.reading import Reading
from ..files.finding import File
from ..files.splits import Split
from ..readers.source import SplitReader
from .reader import ResultReader, format_of

_HEAD_ROWS = 200
_DELIMITERS = "\t;,| "
_WHOLE = re.compile(r"\d+(?:\.0+)?|\d{1,3}([,.' \xa0\u202f])\d{3}(?:\1\d{3})*")
_NUMBER = re.compile(r"[-+]?[\d,.]*\d(?:e[-+]?\d+)?%?", re.IGNORECASE)
_ENTRY = re.compile(r"(word|term|form|key|token|text|phrase|entry|type|lemma|n-?gram|item)s?")
_COUNT = re.compile(r"(raw |absolute |total )?(count|freq|frequency|freqcount|occurrences|n|f)s?")


class _Layout(NamedTuple):
    delimiter: str
    entry: int
    count_at: int
    width: int
    skipped: int  # Lines of titles and header.


def frequencies(file: File, reading: Reading) -> Iterator[tuple[int, str]]:
    """Each row's count and entry."""
    whole = Split(file, 0, file.size or 0)
    if format_of(file) in ("jsonl", "parquet"):
        for table in ResultReader().tables(whole):
            yield from zip(table["count"].to_pylist(), table["key"].to_pylist(), strict=True)
        return
    lines = split_units(SplitReader(whole, replace(reading, input_format="text")).lines())
    head = list(itertools.islice(lines, _HEAD_ROWS))
    if not any(map(str.strip, head)):
        return
    layout = _layout(file.name, head)
    for number, line in enumerate(itertools.chain(head, lines), 1):
        if number > layout.skipped and any(cells := _cells(line, layout.delimiter)):
            extra = len(cells) - layout.width if layout.delimiter == " " else 0
            if extra > 0:  # An entry of several words.
                words = slice(layout.entry, layout.entry + extra + 1)
                cells[words] = [" ".join(cells[words])]
            cells += [""] * (layout.width - len(cells))
            if not _WHOLE.fullmatch(count := cells[layout.count_at]):
                raise UsageError(f"{file.name}, line {number}: {count!r} is not a whole count")
            digits = re.sub(r"\D", "", re.sub(r"\.(0{1,2}|0{4,})$", "", count))
            yield int(digits), cells[layout.entry]


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.split()
    if '"' not in line or (delimiter == "\t" and line.count('"') % 2):
        return [cell.strip() for cell in line.split(delimiter)]
    rows = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(rows)]


def _layout(name: str, lines: list[str]) -> _Layout:
    for delimiter in _DELIMITERS:
        rows = [_cells(line, delimiter) for line in lines]
        is_data = [len(row) > 1 and any(map(_NUMBER.fullmatch, row)) for row in rows]
        filled = [data for data, row in zip(is_data, rows, strict=True) if any(row)]
        if filled and filled[-1] and 2 * sum(filled) >= min(len(filled), 2 * len(filled) - 4):
            break
    else:
        raise UsageError(f"{name} is not a frequency list: each row needs an entry and its count")
    # The data starts where the rows stop being anything else.
    skipped = max(
        (
            at + 1
            for at, row in enumerate(rows[:30])
            if any(row) and not is_data[at] and sum(is_data[:at]) < 2
        ),
        default=0,
    )
    data = list(itertools.compress(rows[skipped:], is_data[skipped:]))
    columns = list(zip(*data, strict=False))
    width = len(columns)
    if delimiter == " " and _WHOLE.fullmatch(data[0][-1]):  # The last cell, however many words.
        columns[-1] = tuple(row[-1] for row in data)
    header = [cell.casefold() for cell in rows[skipped - 1][:width]] if skipped else []
    counts = [at for at, cell in enumerate(header) if _COUNT.fullmatch(cell)]
    counts = counts or [at for at in range(width) if all(map(_WHOLE.fullmatch, columns[at]))]
    if len(counts) > 1:
        counts = [at for at in counts if not _is_rank(columns[at])]
    entries = [at for at, cell in enumerate(header) if _ENTRY.fullmatch(cell)]
    entries += [at for at in range(width) if not all(map(_NUMBER.fullmatch, columns[at]))]
    if len(counts) != 1 or not entries:
        raise UsageError(
            f"cannot tell which column of {name} has whole counts: "
            "add a header that names one column word and one count"
        )
    return _Layout(delimiter, entries[0], counts[0], width, skipped)


def _is_rank(cells: tuple[str, ...]) -> bool:
    ranks = [int(cell) for cell in cells if cell.isdecimal()]
    return (
        len(ranks) == len(cells)
        and ranks[0] < 2
        and ranks == sorted(ranks)
        and ranks[-1] <= len(ranks) + 100
    )
