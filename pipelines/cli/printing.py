"""What people see on a terminal. Keys and file names are only ever shown as text."""

import contextlib
import shutil
import sys
import unicodedata
from collections.abc import Callable, Iterator
from typing import BinaryIO

_JOINERS = "\u200c\u200d"  # Part of the spelling of Persian words and of emoji.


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


def say(sentence: str) -> None:
    if sys.stderr:  # If it is closed, `print` would take standard output.
        with contextlib.suppress(OSError):
            print(f"beamcount: {visible(sentence)}", file=sys.stderr, flush=True)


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
