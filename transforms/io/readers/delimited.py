"""One column of each record in CSV or TSV."""

import csv
import functools
import io
import itertools
from collections.abc import Iterable, Iterator

from ...kernels.text.columns import Layout, read_column
from ...kernels.text.spans import Strings
from ...kernels.text.unicode import compose, count_line_ends
from .records import BadRecord, missing_field, parse_records

HEAD_BYTES = 2**16
_MAX_TITLE_ROWS = 30


@functools.lru_cache(maxsize=4)  # Each split of a file asks.
def find_header(head: bytes, field: str, delimiters: str) -> tuple[Layout, int]:
    """The layout, and the lines up to the first record. The header is the row that has `field`.

    This passes over title rows, and tells a comma from a semicolon with no guessing.
    """
    text = compose(head).decode()[:HEAD_BYTES]
    field = compose(field.encode()).decode()
    rows = [row for delimiter in delimiters for row in _first_rows(text, delimiter)]
    rows.sort(key=lambda row: (row[2], -len(row[0])))
    if not any(field in row[0] for row in rows):  # Headers get typed in any letter case.
        named = (name for row in rows for name in row[0] if name.casefold() == field.casefold())
        field = next(named, field)
    fitting = [row for row in rows if field in row[0]]
    if not fitting:
        names, _, lines = max(rows, key=lambda row: len(row[0]), default=([], "", 1))
        raise BadRecord(lines - 1, missing_field(field, names))
    names, delimiter, lines = fitting[0]
    if names.count(field) > 1:
        raise BadRecord(lines - 1, f"the header has more than one column named {field}")
    return Layout(delimiter.encode(), names.index(field), len(names)), lines


def _first_rows(text: str, delimiter: str) -> Iterator[tuple[list[str], str, int]]:
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for row in itertools.islice(rows, _MAX_TITLE_ROWS):
        yield [name.strip() for name in row], delimiter, rows.line_num


def column_values(blocks: Iterable[bytes], layout: Layout, header_lines: int) -> Iterator[Strings]:
    def rows(data: bytes, is_last: bool) -> tuple[Strings, int]:
        values, used, fault = read_column(data, layout, last=is_last)
        if fault:
            raise BadRecord(count_line_ends(data[:used]), fault)
        return values, used

    return parse_records(_after_lines(blocks, header_lines), rows, header_lines)


def _after_lines(blocks: Iterable[bytes], lines: int) -> Iterator[bytes]:
    for block in blocks:
        while lines and block:
            _, feed, block = block.partition(b"\n")
            lines -= len(feed)
        yield block
