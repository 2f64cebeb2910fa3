"""What the readers of tables have in common."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from ...files import splits
from ..fields import MOST_BLOCKS, longest_coded
from ..headers import positions


def wanted(names: Sequence[str], fields: Sequence[str]) -> list[str]:
    places = {at for field in fields for at in positions(field, names)[:1]}
    return [name for at, name in enumerate(names) if at in places or not fields]


def in_blocks(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    """A writer's batch may be its whole table, and a dictionary can stand for far more."""
    decoded = sum(map(longest_coded, batch.columns)) * batch.num_rows // MOST_BLOCKS
    step = splits.BLOCK_BYTES * batch.num_rows // max(batch.nbytes, decoded, 1) + 1
    return (batch.slice(at, step) for at in range(0, batch.num_rows, step))
