"""Any other scheme that Beam's FileSystems knows, such as azfs:// or one that a user registers."""

import shutil
from collections.abc import Iterator
from typing import Any, BinaryIO

from apache_beam.io.filesystem import BeamIOError, CompressionTypes
from apache_beam.io.filesystems import FileSystems

from .store import Entry, Store

# Beam's own decompression takes a cut file for a whole one.
_AS_STORED = {"compression_type": CompressionTypes.UNCOMPRESSED}


class BeamStore(Store):
    errors = (BeamIOError,)

    def __init__(self, root: str) -> None:
        self._root, self._system = root, FileSystems.get_filesystem(root)

    def stat(self, key: str) -> Entry | None:
        url = self._root + key
        return Entry(key, False, self._system.size(url)) if self._system.exists(url) else None

    def listing(self, prefix: str, *, deep: bool) -> Iterator[Entry]:
        for file in self._system._list(self._root + prefix):
            yield Entry(file.path.removeprefix(self._root), False, file.size_in_bytes)

    def read(self, key: str, start: int, end: int) -> tuple[bytes, None]:
        with self._system.open(self._root + key, **_AS_STORED) as file:
            file.seek(start)
            return file.read(end - start), None

    def write(self, key: str, stream: BinaryIO) -> None:
        with self._system.create(self._root + key, **_AS_STORED) as file:
            shutil.copyfileobj(stream, file)

    def move(self, source: str, target: str) -> None:
        self._system.rename([self._root + source], [self._root + target])

    def delete(self, keys: list[str]) -> None:
        self._system.delete([self._root + key for key in keys if self.stat(key)])

    def explain(self, error: Any) -> str:
        return str(error)
