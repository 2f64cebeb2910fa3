"""What the readers of Arrow, Avro, ORC and xlsx have in common."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from ...files import splits


def wanted(names: Sequence[str], fields: Sequence[str]) -> list[str]:
    loosely = {field.strip().casefold() for field in fields}
    return [name for name in dict.fromkeys(names) if name.strip().casefold() in loosely]


def with_all(names: Sequence[str], columns: dict[str, pa.Array], rows: int) -> pa.RecordBatch:
    """The columns that were not read are null, so that an error can still list them."""
    unread = pa.nulls(rows)
    return pa.record_batch({name: columns.get(name, unread) for name in names})


def in_blocks(names: Sequence[str], batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    """A writer's batch may be its whole table."""
    step = splits.BLOCK_BYTES * batch.num_rows // max(batch.nbytes, 1) + 1
    batch = with_all(names, dict(zip(batch.column_names, batch.columns, strict=True)), len(batch))
    return (batch.slice(at, step) for at in range(0, batch.num_rows, step))
