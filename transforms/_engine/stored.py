"""Tables on their way through a shuffle.

On a cluster the rows travel, compressed. The local runner keeps all that it shuffles in memory, so
there they wait in a file, and only their place travels.
"""

import mmap
import tempfile
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from ..io.scratch import Scratch, writing_temporary_file
from ..io.stores import storage
from ..kernels.table.tables import Table, packed, read_table, write_table

_WORTH_A_FILE = 2**16


class _Place(NamedTuple):
    scratch: Scratch
    file: int
    start: int
    end: int


@dataclass(frozen=True)
class StoredTable:
    content: bytes | _Place | str  # A `str` is the path of a file that has only this table.
    rows: range

    @classmethod
    def of(cls, table: Table, scratch: Scratch | None = None) -> Self:
        rows = range(len(table))
        if scratch and table.nbytes > _WORTH_A_FILE:
            with writing_temporary_file():
                if scratch.spills_here:
                    return cls(_append(table, scratch), rows)
                if scratch.shared_folder:
                    return cls(_save(table, scratch.shared_folder), rows)
        return cls(packed(table), rows)

    @property
    def nbytes(self) -> int:
        """What it holds in memory."""
        return len(self.content) if isinstance(self.content, bytes) else 0

    def load(self) -> Table:
        if isinstance(self.content, bytes):
            return read_table(self.content)
        if isinstance(self.content, str):
            return read_table(storage.read_whole(self.content))[self.rows.start : self.rows.stop]
        scratch, number, start, end = self.content
        file = scratch.spill_files[number].fileno()
        mapped = mmap.mmap(file, end - start, offset=start, access=mmap.ACCESS_READ)
        return read_table(mapped)[self.rows.start : self.rows.stop]

    def part(self, loaded: Table, start: int, stop: int) -> "StoredTable":
        """Some rows of this one, whose table is `loaded`."""
        if isinstance(self.content, bytes) and stop - start < len(self.rows):
            return StoredTable.of(loaded[start:stop])
        return replace(self, rows=self.rows[start:stop])


def _append(table: Table, scratch: Scratch) -> _Place:
    number, file = scratch.spill_file()
    start = file.seek(file.tell() + -file.tell() % mmap.ALLOCATIONGRANULARITY)
    write_table(table, file)
    file.flush()
    return _Place(scratch, number, start, file.tell())


def _save(table: Table, folder: str) -> str:
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
        write_table(table, file)
    return file.name
