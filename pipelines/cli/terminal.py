"""A result as a table on a terminal."""

import itertools
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, BinaryIO

from ...transforms.io.results.manifest import Manifest
from ..job import JobSettings, TableJob
from .options import with_flags
from .printing import visible

_ROWS, _ROWS_OF_A_GROUP, _GROUPS = 20, 5, 20
_BAR_WIDTH = 24

Row = dict[str, Any]


def has_table(settings: JobSettings) -> bool:
    return settings.has_keys or bool(settings.lined_up)


def for_table(settings: JobSettings) -> JobSettings:
    if isinstance(settings, TableJob) and not settings.top:
        settings = replace(settings, top=_ROWS_OF_A_GROUP if getattr(settings, "by", ()) else _ROWS)
    return replace(settings, format="jsonl")


def show(lines: BinaryIO, asked: JobSettings, manifest: Manifest, footnotes: Iterable[str]) -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    rows = map(json.loads, lines)
    if isinstance(asked, TableJob):
        footer = _show_keys(rows, asked, manifest)
    else:
        footer = _show_lined_up(rows, asked.lined_up)
    for sentence in (*footer, *footnotes):
        print(visible(with_flags(sentence)))


def _show_keys(rows: Iterator[Row], asked: TableJob, manifest: Manifest) -> list[str]:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    groups = itertools.groupby(rows, lambda row: [row[name] for name in manifest.groups])
    shown = [list(rows) for _, rows in itertools.islice(groups, None if asked.top else _GROUPS)]
    console, table = (
        Console(highlight=False, markup=False, emoji=False),
        Table(box=None, pad_edge=False),
    )
    for name in (*manifest.groups, "key"):
        table.add_column(Text(visible(name)), overflow="fold")
    for name in manifest.columns:
        table.add_column(name.replace("_", " "), justify="right", no_wrap=True)
    table.add_column(style="cyan", no_wrap=True, max_width=_BAR_WIDTH)
    barred = asked.ranked_by if asked.ranked_by in manifest.columns else manifest.columns[0]
    block = "#" if console.options.ascii_only else "█"
    for group in shown:
        most = max(abs(row[barred] or 0) for row in group) or 1
        for row in group:
            labels = (_text(row[name]) * (row is group[0]) for name in manifest.groups)
            figures = (_figure(row[name]) for name in manifest.columns)
            bar = block * round(_BAR_WIDTH * max(row[barred] or 0, 0) / most)
            table.add_row(*map(Text, labels), Text(_text(row["key"])), *figures, bar)
    if shown:
        console.print(table, "")

    summary, keys = manifest.summary, [row["key"] for group in shown for row in group]
    footer = [
        f"{summary.totals.sum:,} counted, {summary.distinct:,} distinct, {len(keys):,} shown."
    ]
    if next(groups, None):
        footer.append(
            f"These are the first {_GROUPS} of {summary.totals.prefixes().size:,} groups."
        )
    if len(keys) < summary.distinct:
        footer.append("For every row, give -o DIR or redirect the output. --top K shows K rows.")
    return footer


def _show_lined_up(rows: Iterator[Row], middle: str) -> list[str]:
    """The column `middle` starts at one place in all rows, so the one before it ends there."""
    from rich.cells import cell_len

    count, widths = 0, {}  # type: int, dict[str, int]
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
    return [f"{count:,} found."]


def _text(text: str) -> str:
    return visible(text) if text.strip() else repr(text)


def _figure(number: float | None) -> str:
    if number is None or isinstance(number, int):
        return "" if number is None else f"{number:,}"
    return f"{number:,.2f}" if abs(number) >= 1 else f"{number:.3g}"
