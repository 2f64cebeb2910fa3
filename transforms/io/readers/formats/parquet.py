"""Parquet."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from ....base.errors import BeamcountError
from ...files import splits
from ..fields import MOST_BLOCKS, longest_coded
from ..source import Source
from ._columns import wanted

BOUNDARY = splits.ANYWHERE

_MOST_ROWS = 2**16
_IN_STEPS = {"buffer_size": 2**18, "pre_buffer": False}  # Or else a whole row group is read first.


def read(source: Source, fields: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """The row groups that fall to this split, were they spread evenly over the file's bytes."""
    with source.open() as stream:
        place = "its footer"
        try:
            parquet = pq.ParquetFile(stream, page_checksum_verification=True, **_IN_STEPS)
            columns = wanted(parquet.schema_arrow.names, fields)
            first, last = (parquet.num_row_groups * at // source.size for at in source.split[1:])
            sizer = _Sizer(stream, parquet, columns)
            for group in range(first, last):
                place = f"row group {group}"
                yield from parquet.iter_batches(sizer.rows_in_batch(group), [group], columns, False)
        except (pa.ArrowException, OSError, ValueError) as error:
            raise BeamcountError(
                f"{source.name} is not whole Parquet at {place}: {error}"
            ) from error


class _Sizer:
    """A column's stored size says little of its size in memory if it repeats a long value."""

    def __init__(self, stream: BinaryIO, parquet: pq.ParquetFile, columns: list[str]) -> None:
        starts, self._metadata = tuple(f"{name}." for name in columns), parquet.metadata
        self._texts = [
            at
            for at, leaf in enumerate(parquet.schema)
            if leaf.physical_type == "BYTE_ARRAY" and f"{leaf.path}.".startswith(starts)
        ]
        self._coded = pq.ParquetFile(
            stream, metadata=self._metadata, read_dictionary=self._texts, **_IN_STEPS
        )

    def rows_in_batch(self, group: int) -> int:
        sizes = self._metadata.row_group(group)
        rows = splits.BLOCK_BYTES * sizes.num_rows // max(sizes.total_byte_size, 1)
        rows, most = min(rows, _MOST_ROWS), MOST_BLOCKS * splits.BLOCK_BYTES * sizes.num_rows
        for at in self._texts:
            self._first(0, group, at)  # This raises on damage that would make `column` abort.
            chunk = sizes.column(at)
            values = max(chunk.num_values, 1)
            may_swell = rows * values * chunk.total_uncompressed_size > most
            if chunk.has_dictionary_page and may_swell and (row := self._first(1, group, at)):
                rows = min(rows, most // (values * max(longest_coded(row[0]), 1)))
        return int(rows) + 1

    def _first(self, rows: int, group: int, column: int) -> pa.RecordBatch | None:
        return next(self._coded.reader.iter_batches(rows, [group], [column], False), None)
