"""What people see on a terminal. Keys and file names are only ever shown as text."""

import contextlib
import json
import shutil
import sys
import unicodedata
from collections.abc import Callable, Iterator
from typing import BinaryIO

_JOINERS = "\u200c\u200d"  # Part of the spelling of Persian words and of emoji.
_BAR_WIDTH = 24


def visible(text: str, keep: str = "") -> str:
    """Spells out each character that a terminal would obey or hide."""
    return "".join(
        character.encode("unicode_escape").decode()
        if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        and character not in keep + _JOINERS
        else character
        for character in text
    )


def copy_rows(rows: BinaryIO, *, escape: bool) -> None:
    output = open(sys.stdout.fileno(), "wb", closefd=False)  # noqa: SIM115
    if escape:
        output.writelines(visible(row.decode("utf-8-sig"), keep="\t\n").encode() for row in rows)
    else:
        shutil.copyfileobj(rows, output, 2**20)
    output.flush()


def show_table(json_lines: BinaryIO, distinct: int, total: int) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    console = Console(highlight=False, markup=False, emoji=False)
    rows = [list(json.loads(line).items()) for line in json_lines]
    if rows:
        table = Table(box=None, pad_edge=False)
        table.add_column("key", overflow="fold")
        for name, _ in rows[0][1:]:
            table.add_column(name.replace("_", " "), justify="right", no_wrap=True)
        table.add_column(style="cyan", no_wrap=True, max_width=_BAR_WIDTH)
        most, block = max(row[1][1] for row in rows), "#" if console.options.ascii_only else "█"
        for (_, key), *numbers in rows:
            bar = block * round(_BAR_WIDTH * numbers[0][1] / (most or 1))
            figures = (f"{n:,.2f}" if name == "per_million" else f"{n:,}" for name, n in numbers)
            table.add_row(Text(visible(key) if key.strip() else repr(key)), *figures, bar)
        console.print(table, "")
    console.print(f"{total:,} counted, {distinct:,} distinct, {len(rows):,} shown.")
    if len(rows) < distinct:
        console.print("For every row, give -o DIR or redirect the output. --top K shows K rows.")


@contextlib.contextmanager
def progress() -> Iterator[Callable[[int, int], None]]:
    """Gives a function that takes the bytes read so far and the bytes in all."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), DownloadColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("")

        def show(done: int, total: int) -> None:
            stage = "Running" if not done else "Counting" if done < total * 0.999 else "Sorting"
            bar.update(task, description=stage, completed=min(done, total - 1), total=total)

        yield show
