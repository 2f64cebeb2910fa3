"""Parquet, with a row group for each range of keys."""

from collections.abc import Iterable
from typing import BinaryIO

import pyarrow.parquet as pq

from ....kernels.table.tables import Table
from . import Shape


def encode(table: Table, shape: Shape) -> Table:
    return table.cast(shape.schema)


def write(file: BinaryIO, tables: Iterable[Table], shape: Shape) -> None:
    groups = shape.schema.names[: shape.groups]
    with pq.ParquetWriter(file, shape.schema, use_dictionary=groups or False) as writer:
        for table in filter(len, tables):
            writer.write_batch(table)
