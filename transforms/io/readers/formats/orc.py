"""ORC, a stripe at a time."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
from pyarrow import orc

from ..source import Source
from ._columns import in_blocks, wanted
from ._common import refusing_damage


def read(source: Source, fields: Sequence[str]) -> Iterator[pa.RecordBatch]:
    with source.open() as file, refusing_damage(source.name, "ORC", pa.ArrowException):
        stripes = orc.ORCFile(file)
        names = stripes.schema.names
        # With no column, it would not count the rows.
        columns = wanted(names, fields) or names[:1]
        for stripe in range(stripes.nstripes):
            yield from in_blocks(stripes.read_stripe(stripe, columns))
