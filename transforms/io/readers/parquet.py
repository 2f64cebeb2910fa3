"""Columns of a Parquet file, a split at a time."""

import itertools
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from ...base.errors import BeamcountError
from ...kernels.text.spans import Strings
from ..files import splits
from ..files.decoding import is_valid, mend
from ..stores import storage
from .records import missing_field


def read_columns(split: splits.Split, columns: list[str]) -> Iterator[pa.RecordBatch]:
    """The row groups that fall to this split, were they spread evenly over the file's bytes."""
    file = split.file
    with storage.naming("read", file.name), storage.open_file(file.path) as stream:
        place = "its footer"
        try:
            parquet = pq.ParquetFile(stream, page_checksum_verification=True)
            present = [parquet.schema.column(index).path for index in range(len(parquet.schema))]
            for column in itertools.filterfalse(present.__contains__, columns):
                raise BeamcountError(f"{file.name}: {missing_field(column, present)}")
            first, last = (parquet.num_row_groups * at // (file.size or 1) for at in split[1:])
            for group in range(first, last):
                place, sizes = f"row group {group}", parquet.metadata.row_group(group)
                rows = splits.BLOCK_BYTES * sizes.num_rows // max(sizes.total_byte_size, 1)
                yield from parquet.iter_batches(min(rows + 1, 2**14), [group], columns, False)
        except (pa.ArrowException, OSError, ValueError) as error:
            raise BeamcountError(f"{file.name} is not whole Parquet at {place}: {error}") from error
        splits.check_size(file)


def field_values(split: splits.Split, field: str, errors: str) -> Iterator[Strings]:
    for batch in read_columns(split, [field]):
        values = batch[0]
        while pa.types.is_struct(values.type):
            values = values.flatten()[0]
        if pa.types.is_nested(values.type):
            raise BeamcountError(f"{split.file.name}: the field {field} holds lists, not text")
        values = values.cast(pa.large_string(), safe=False).fill_null("")
        if not is_valid(values):
            name, raw = f"a value of {field} in {split.file.name}", values.view(pa.large_binary())
            values = pa.array(
                [mend(text, name, 0, errors) for text in raw.to_pylist()], values.type
            )
        yield values
