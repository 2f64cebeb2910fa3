"""The rows of an Excel workbook's sheets, each below its own header as in CSV."""

import datetime
import itertools
from collections.abc import Iterator, Sequence

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ....base.errors import BeamcountError
from ..headers import MAX_TITLE_ROWS, find_header
from ..records import BadRecord, batch_of
from ..source import Source
from ._columns import in_blocks
from ._package import opened
from ._workbook_limits import check

_ROWS_AT_ONCE = 2**13


def read(source: Source, fields: Sequence[str]) -> Iterator[pa.RecordBatch]:
    lacking, found = [], False
    for sheet, rows in _sheets(source):
        first = [list(map(_text, row)) for row in itertools.islice(rows, MAX_TITLE_ROWS + 1)]
        try:
            header = find_header(fields, first)
        except BadRecord as bad:
            raise BeamcountError(f"{source.name}, sheet {sheet!r}: {bad.why}") from None
        rows = itertools.chain(first[header.row + 1 :], rows)
        if header.columns:
            found = True
            while some := list(itertools.islice(rows, _ROWS_AT_ONCE)):
                columns = {
                    name: [_text(row[at]) for row in some] for name, at in header.columns.items()
                }
                yield from in_blocks(pa.record_batch(columns))
        elif first:
            lacking.append(max(sum(1 for _ in rows), 1))
    if not found:
        yield batch_of({}, sum(lacking))
    elif lacking:
        source.remarks["other_sheets", source.name] += len(lacking)


def _sheets(source: Source) -> Iterator[tuple[str, Iterator[Sequence[object]]]]:
    """The name of each one that is visible, and its rows that are not empty."""
    with opened(source, "xlsx", CalamineError) as package:
        check(package)
        package.file.seek(0)
        book = CalamineWorkbook.from_filelike(package.file)
        for sheet in book.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                source.remarks["other_sheets", source.name] += 1
            elif sheet.typ == SheetTypeEnum.WorkSheet:
                cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False).iter_rows()
                yield sheet.name, (row for row in cells if row.count("") < len(row))


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):  # Excel shows 15 digits, so 0.1 + 0.2 is 0.3.
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e20 else f"{cell:.15g}"
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
