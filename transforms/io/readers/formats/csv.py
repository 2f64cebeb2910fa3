"""CSV, with commas, semicolons, tabs or bars between its cells."""

import csv
import functools
import io
import itertools
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from ....kernels.text.columns import Layout, Rows, read_rows
from ....kernels.text.unicode import count_line_ends
from ...files import splits
from ..headers import MAX_TITLE_ROWS, Header, find_header
from ..records import SKIP_IT, BadRecord, batch_of, parse_records
from ..source import HEAD_BYTES, Source

BOUNDARY = splits.AFTER_CSV_ROW
HAS_HEADER = True


def read(
    source: Source, fields: Sequence[str], delimiters: str = ",;\t|"
) -> Iterator[pa.RecordBatch]:
    if not (head := source.head()).strip():
        return
    with source.placing_faults(from_head=True):
        header, header_lines = _header(head, tuple(fields), delimiters)
    wanted = tuple(set(header.columns.values()))
    delimiter = delimiters[header.table].encode()
    names = head.split(b"\n", header_lines)[header_lines - 1]
    padded = names.count(delimiter + b" ") >= header.width - 1 > 0
    layout = Layout(delimiter, header.width, wanted, padded)

    def parse(data: bytes, is_last: bool) -> tuple[Rows, int]:
        rows, used = read_rows(data, layout, last=is_last, skip=source.reading.skip_bad_records)
        if rows.fault:
            raise BadRecord(count_line_ends(data[:used]), f"{rows.fault}. {SKIP_IT}")
        return rows, used

    # The header alone says which fields there are, even if the rows below it are broken.
    yield batch_of(dict.fromkeys(header.columns, pa.array([], pa.large_string())), 0)
    above = 0 if source.split.start else header_lines
    with source.placing_faults():
        for rows in parse_records(_after_lines(source.lines(raw=True), above), parse, above):
            if rows.skipped:
                source.remarks["bad_records", source.name] += rows.skipped
            columns = {name: rows.columns[wanted.index(at)] for name, at in header.columns.items()}
            yield batch_of(columns, rows.size)


@functools.lru_cache(maxsize=4)  # Each split of a file asks.
def _header(head: bytes, fields: tuple[str, ...], delimiters: str) -> tuple[Header, int]:
    """The header, which also tells the delimiter, and the lines up to the first record."""
    text = head.decode()[:HEAD_BYTES]
    tables = [list(_first_rows(text, delimiter)) for delimiter in delimiters]
    header = find_header(fields, *([cells for cells, _ in rows] for rows in tables))
    return header, tables[header.table][header.row][1]


def _first_rows(text: str, delimiter: str) -> Iterator[tuple[list[str], int]]:
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for cells in itertools.islice(rows, MAX_TITLE_ROWS + 1):
        yield cells, rows.line_num


def _after_lines(blocks: Iterable[bytes], lines: int) -> Iterator[bytes]:
    for block in blocks:
        while lines and block:
            _, feed, block = block.partition(b"\n")
            lines -= len(feed)
        yield block
