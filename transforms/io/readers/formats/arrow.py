"""Arrow's file format, which is Feather, and its stream, as Hugging Face datasets are kept."""

import os
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import pyarrow as pa

from ..source import Source
from ._columns import in_blocks, wanted
from ._common import refusing_damage

_FILE_START, _FEATHER_1_START = b"ARROW1", b"FEA1"


def read(source: Source, fields: Sequence[str]) -> Iterator[pa.RecordBatch]:
    with source.open() as file, refusing_damage(source.name, "Arrow", pa.ArrowException, KeyError):
        for batch in _batches(file, fields):
            batch = batch.select(wanted(batch.column_names, fields))
            batch.validate(full=True)  # The reader trusts the file's offsets.
            yield from in_blocks(batch)


def _batches(file: BinaryIO, fields: Sequence[str]) -> Iterator[pa.RecordBatch]:
    start, size = file.read(len(_FILE_START)), file.seek(0, os.SEEK_END)
    file.seek(0)
    if start == _FILE_START:
        names = pa.ipc.open_file(file).schema.names
        columns = [names.index(name) for name in wanted(names, fields)]
        options = pa.ipc.IpcReadOptions(included_fields=columns, use_threads=False)
        reader = pa.ipc.open_file(file, options=options)
        yield from map(reader.get_batch, range(reader.num_record_batches))
    elif start.startswith(_FEATHER_1_START):
        raise ValueError("version 1 of Feather is older than Arrow's format, so save it again")
    else:
        while file.tell() < size:  # Streams may have been joined.
            reader, end = pa.ipc.open_stream(file), file.tell()
            for batch in reader:
                end = file.tell()
                yield batch
            if file.tell() == end:  # No end mark: it was cut between two batches.
                raise EOFError
