"""Parquet."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from ....base.errors import BeamcountError
from ...files import splits
from ..fields import MOST_BLOCKS, longest_coded
from ..headers import positions
from ..source import Source

BOUNDARY = splits.ANYWHERE

_MOST_ROWS = 2**14


def read(source: Source, fields: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """The row groups that fall to this split, were they spread evenly over the file's bytes."""
    with source.open() as stream:
        place = "its footer"
        try:
            parquet = pq.ParquetFile(stream, page_checksum_verification=True)
            names = parquet.schema_arrow.names
            wanted = {at for field in fields for at in positions(field, names)[:1]}
            columns = [name for at, name in enumerate(names) if at in wanted or not fields]
            first, last = (parquet.num_row_groups * at // source.size for at in source.split[1:])
            for group in range(first, last):
                place = f"row group {group}"
                rows = _rows_in_batch(stream, parquet.metadata, group, columns)
                yield from parquet.iter_batches(rows, [group], columns, False)
        except (pa.ArrowException, OSError, ValueError) as error:
            raise BeamcountError(
                f"{source.name} is not whole Parquet at {place}: {error}"
            ) from error


def _rows_in_batch(
    stream: BinaryIO, metadata: pq.FileMetaData, group: int, columns: list[str]
) -> int:
    """A column's stored size says little of its size in memory if it repeats a long value."""
    sizes = metadata.row_group(group)
    rows = min(splits.BLOCK_BYTES * sizes.num_rows // max(sizes.total_byte_size, 1), _MOST_ROWS)
    most = MOST_BLOCKS * splits.BLOCK_BYTES * sizes.num_rows
    for chunk in map(sizes.column, range(sizes.num_columns)):
        path, values = chunk.path_in_schema, max(chunk.num_values, 1)
        if (
            f"{path}.".startswith(tuple(f"{name}." for name in columns))
            and (chunk.physical_type, chunk.has_dictionary_page) == ("BYTE_ARRAY", True)
            and rows * values * chunk.total_uncompressed_size > most
        ):
            coded = pq.ParquetFile(stream, metadata=metadata, read_dictionary=[path])
            first_row = next(coded.iter_batches(1, [group], [path], False))
            rows = min(rows, most // (values * max(longest_coded(first_row[0]), 1)))
    return int(rows) + 1
