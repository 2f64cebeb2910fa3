"""What the readers of JSON Lines, CSV and Parquet have in common."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from beamcount.transforms.kernels.text import after_last, recut
from beamcount.transforms.kernels.unicode import count_line_ends
from beamcount.transforms.limits import MAX_RECORD_BYTES

Parsed = TypeVar("Parsed")


class BadRecord(Exception):
    """A fault at a line, counted from 0. Whoever knows what came before adds that and the file."""

    def __init__(self, line: int, why: str) -> None:
        self.line, self.why = line, why


def missing_field(field: str, present: Iterable[str]) -> str:
    names = ", ".join(name[:40] for name in list(present)[:50]) or "none"
    return f"there is no field {field}. Name one with --field; the fields are: {names}"


def each_block(blocks: Iterable[bytes], parse: Callable[[bytes], Parsed]) -> Iterator[Parsed]:
    """Parses blocks of a format that has one record to a line."""
    lines = 0
    for block in recut(blocks, after_last(b"\n"), "a record", MAX_RECORD_BYTES):
        try:
            yield parse(block)
        except BadRecord as bad:
            raise BadRecord(lines + bad.line, bad.why) from None
        lines += count_line_ends(block)
