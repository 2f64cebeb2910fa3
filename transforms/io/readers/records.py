"""What the readers of records have in common."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import pyarrow as pa

from ...base.limits import MAX_RECORD_BYTES, too_long
from ...kernels.text.blocks import Limit, take_whole
from ...kernels.text.unicode import count_line_ends

Parsed = TypeVar("Parsed")

SKIP_IT = "To go on past such records, give `skip_bad_records`"


class BadRecord(Exception):
    """A fault at a line, counted from 0. Whoever knows what came before adds that and the file."""

    def __init__(self, line: int, why: str) -> None:
        self.line, self.why = line, why


def batch_of(columns: dict[str, pa.Array], rows: int) -> pa.RecordBatch:
    """It has that many rows even if it has no column."""
    return pa.record_batch(columns) if columns else pa.record_batch({"": pa.nulls(rows)}).select([])


def parse_records(
    blocks: Iterable[bytes], parse: Callable[[bytes, bool], tuple[Parsed, int]], lines: int = 0
) -> Iterator[Parsed]:
    """Like `take_whole`, and adds to each fault the lines that came before its block."""

    def take(data: bytes, is_last: bool) -> tuple[Parsed, int]:
        nonlocal lines
        try:
            parsed, used = parse(data, is_last)
        except BadRecord as bad:
            raise BadRecord(lines + bad.line, bad.why) from None
        lines += count_line_ends(data[:used])
        return parsed, used

    limit = Limit(MAX_RECORD_BYTES, lambda size: BadRecord(lines, too_long("a record", size)))
    return take_whole(blocks, take, limit)


def parse_lines(blocks: Iterable[bytes], parse: Callable[[bytes], Parsed]) -> Iterator[Parsed]:
    """For a format that has one record to a line."""

    def whole_lines(data: bytes, _: bool) -> tuple[Parsed, int]:
        used = data.rfind(b"\n") + 1
        return parse(data[:used]), used

    return parse_records(blocks, whole_lines)
