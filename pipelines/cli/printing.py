"""What people see on a terminal. Keys and file names are only ever shown as text."""

import contextlib
import shutil
import sys
from collections.abc import Callable, Iterator
from typing import BinaryIO

from ...transforms.base.unseen import is_unseen


def visible(text: str, keep: str = "") -> str:
    """Spells out each character that a terminal would obey or hide."""
    return "".join(
        character.encode("unicode_escape").decode()
        if is_unseen(character) and character not in keep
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
