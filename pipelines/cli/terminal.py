"""A result as a table on a terminal."""

import contextlib
import itertools
import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

from ...transforms.base.errors import BeamcountError
from ...transforms.io.files.finding import File
from ...transforms.io.files.splits import Split
from ...transforms.io.readers.source import SplitReader
from ...transforms.io.results.manifest import Manifest
from ...transforms.settings.reading import Decoding, Reading
from ..job import JobSettings, TableJob
from .hints import hint
from .options import with_flags
from .printing import visible

_ROWS, _ROWS_OF_A_GROUP, _GROUPS = 20, 5, 20
_HINTED_ROWS, _SAMPLE_BYTES = 200, 2**16  # What a hint is drawn from.
_BAR_WIDTH = 24

Row = dict[str, Any]


def has_table(settings: JobSettings) -> bool:
    return settings.has_keys or bool(settings.lined_up)


def for_table(settings: JobSettings) -> JobSettings:
    if isinstance(settings, TableJob) and not settings.top:
        rows = _HINTED_ROWS if settings.order != "key" else _ROWS
        settings = replace(settings, top=_ROWS_OF_A_GROUP if getattr(settings, "by", ()) else rows)
    return replace(settings, format="jsonl")


def show(lines: BinaryIO, asked: JobSettings, manifest: Manifest, inputs: list[File]) -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    rows = map(json.loads, lines)
    if not isinstance(asked, TableJob):
        _show_lined_up(rows, asked.lined_up)
        return
    summary = manifest.summary
    groups = itertools.groupby(rows, lambda row: [row[name] for name in manifest.groups])
    found = [list(rows) for _, rows in itertools.islice(groups, None if asked.top else _GROUPS)]
    shown = [rows[: asked.top or _ROWS] for rows in found]
    _show_keys(shown, asked.ranked_by, manifest)
    count = sum(map(len, shown))
    print(f"{summary.totals.sum:,} counted, {summary.distinct:,} distinct, {count:,} shown.")
    if next(groups, None):
        print(f"These are the first {_GROUPS} of {summary.totals.prefixes().size:,} groups.")
    if count < summary.distinct:
        print("For every row, give -o DIR or redirect the output. --top K shows K rows.")
    if advice := hint(
        [row["key"] for rows in found for row in rows], asked, _sample(inputs, asked)
    ):
        print(with_flags(advice))


def _sample(inputs: list[File], asked: JobSettings) -> str:
    """The start of the first input, if that is plain text and can be read again."""
    with contextlib.suppress(BeamcountError):
        if inputs and inputs[0].format == "text":
            whole = Split(inputs[0], 0, inputs[0].size or 0)
            lines = SplitReader(whole, Reading(**asked.given(Decoding)), peeking=True).lines()
            return next(lines, b"")[:_SAMPLE_BYTES].decode(errors="ignore")
    return ""


def _show_keys(groups: list[list[Row]], ranked_by: str, manifest: Manifest) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False, markup=False, emoji=False)
    table = Table(box=None, pad_edge=False)
    for name in (*manifest.groups, "key"):
        table.add_column(Text(visible(name)), overflow="fold")
    for name in manifest.columns:
        table.add_column(name.replace("_", " "), justify="right", no_wrap=True)
    table.add_column(style="cyan", no_wrap=True, max_width=_BAR_WIDTH)
    barred = ranked_by if ranked_by in manifest.columns else manifest.columns[0]
    block = "#" if console.options.ascii_only else "█"
    for group in groups:
        most = max(abs(row[barred] or 0) for row in group) or 1
        for row in group:
            labels = (_text(row[name]) * (row is group[0]) for name in manifest.groups)
            figures = (_figure(row[name]) for name in manifest.columns)
            bar = block * round(_BAR_WIDTH * max(row[barred] or 0, 0) / most)
            table.add_row(*map(Text, labels), Text(_text(row["key"])), *figures, bar)
    if groups:
        console.print(table, "")


def _show_lined_up(rows: Iterator[Row], middle: str) -> None:
    """The column `middle` starts at one place in all rows, so the one before it ends there."""
    from rich.cells import cell_len

    count, widths = 0, dict[str, int]()
    while page := [
        {n: visible(str(v)) for n, v in r.items()} for r in itertools.islice(rows, 10_000)
    ]:
        names, count = list(page[0]), count + len(page)
        widths = {n: max(widths.get(n, 0), *(cell_len(row[n]) for row in page)) for n in names}
        for row in page:
            gaps = {name: " " * (widths[name] - cell_len(row[name])) for name in names}
            before = names[names.index(middle) - 1]
            cells = (gaps[n] + row[n] if n == before else row[n] + gaps[n] for n in names)
            print("  ".join(cells).rstrip())
    print(f"{count:,} found.")


def _text(text: str) -> str:
    return visible(text) if text.strip() else repr(text)


def _figure(number: float | None) -> str:
    if number is None or isinstance(number, int):
        return "" if number is None else f"{number:,}"
    return f"{number:,.2f}" if abs(number) >= 1 else f"{number:.3g}"
