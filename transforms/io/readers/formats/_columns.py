"""What the readers of Arrow, Avro, ORC and xlsx have in common."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from ...files import splits


def wanted(names: Sequence[str], fields: Sequence[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name in fields or not fields]


def in_blocks(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    """A writer's batch may be its whole table."""
    step = splits.BLOCK_BYTES * batch.num_rows // max(batch.nbytes, 1) + 1
    return (batch.slice(at, step) for at in range(0, batch.num_rows, step))
