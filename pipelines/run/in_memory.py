"""Tables in and a table out, for a notebook. Both go by way of temporary Parquet files."""

import contextlib
import uuid
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from ...transforms.base.errors import UsageError
from ...transforms.io.scratch import private_folder, writing_temporary_file
from ...transforms.io.stores import storage

_ROWS_IN_A_GROUP = 2**14  # Workers share a file by its row groups.


@contextlib.contextmanager
def temporary_folder(parent: str) -> Iterator[str]:
    """Where both this process and the workers can read and write."""
    with contextlib.ExitStack() as stack:
        if storage.is_remote(parent):
            folder = storage.join(parent, f"beamcount-{uuid.uuid4().hex}")
            stack.callback(storage.delete_folder, folder)
        else:
            with writing_temporary_file(parent):
                folder = stack.enter_context(private_folder(parent))
        yield folder


def save(source: object, path: str) -> str:
    """`source` offers Arrow's stream interface. A single column is the field `text`."""
    try:
        try:
            batches = pa.RecordBatchReader.from_stream(source)
        except pa.ArrowInvalid:
            batches = pa.table({"text": pa.chunked_array(source)}).to_reader()
        with (
            storage.naming("write to", path),
            storage.create(path) as file,
            pq.ParquetWriter(
                file, batches.schema, compression="none", store_schema=False
            ) as writer,
        ):
            for batch in batches:
                writer.write_batch(batch, _ROWS_IN_A_GROUP)
    except pa.ArrowException as error:
        raise UsageError(f"the input cannot be read as an Arrow table: {error}") from error
    return path


def load(path: str) -> pa.Table:
    with storage.naming("read", path), storage.open_file(path) as file:
        return pq.ParquetFile(file).read()
