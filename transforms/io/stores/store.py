"""What we ask of remote storage, and files made from that.

S3, Cloud Storage and HDFS use the clients that Beam is built on, with Beam's options. Beam's own
file systems fetch 16 MiB to read a byte. They, fsspec, obstore and pyarrow.fs each take some keys
for globs or for invalid, cannot list by the start of a name, or cannot tell versions apart.
"""

import abc
import contextlib
import errno
import io
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO, NamedTuple

from ...base.limits import MIB

UPLOAD_CHUNK_BYTES = 32 * MIB  # S3 takes 10,000 of them for one file.
_MIN_AHEAD_BYTES, _MAX_AHEAD_BYTES = MIB // 16, 16 * MIB
_ATTEMPTS = 3


class Entry(NamedTuple):
    name: str
    is_folder: bool
    size: int = 0
    version: str | None = None  # Another one each time the file is written.
    compression: str | None = None  # A suffix such as ".gz", if the store says so and no name does.


class Store(abc.ABC):
    """One bucket or name node. A key is the rest of a URL, with no slash before it.

    Its client repeats a request after whatever the service calls a transient failure.
    """

    errors: tuple[type[Exception], ...]  # What its client raises.
    flat = True  # Whether one listing gives the files at every depth.

    @abc.abstractmethod
    def stat(self, key: str) -> Entry | None:
        """Named by its key. None if there is no such file."""

    @abc.abstractmethod
    def listing(self, prefix: str, *, deep: bool) -> Iterator[Entry]:
        """Each key that starts so. Unless `deep`, a key that ends in / may stand for a folder."""

    @abc.abstractmethod
    def read(self, key: str, start: int, end: int) -> tuple[bytes, str | None]:
        """With the version that the bytes are of, if the answer says."""

    @abc.abstractmethod
    def write(self, key: str, stream: BinaryIO) -> None: ...

    @abc.abstractmethod
    def move(self, source: str, target: str) -> None:
        """Replaces the target, if there is one."""

    @abc.abstractmethod
    def delete(self, keys: list[str]) -> None:
        """Passes over those that are gone already."""

    @abc.abstractmethod
    def explain(self, error: Any) -> str: ...

    def delete_folder(self, key: str) -> None:
        self.delete([entry.name for entry in self.listing(f"{key}/", deep=True)])

    @contextlib.contextmanager
    def as_os_errors(self) -> Iterator[None]:
        try:
            yield
        except self.errors as error:
            raise OSError(self.explain(error).strip().partition("\n")[0]) from error

    def existing(self, key: str) -> Entry:
        if not (entry := self.stat(key)):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        return entry

    @contextlib.contextmanager
    def create(self, key: str) -> Iterator[BinaryIO]:
        """Uploads while the caller writes, so a file may be larger than memory and disk."""

        def upload(pipe: int) -> None:
            with self.as_os_errors(), open(pipe, "rb") as stream:
                self.write(key, stream)

        reading, writing = os.pipe()
        with ThreadPoolExecutor(1) as thread:
            uploaded = thread.submit(upload, reading)
            with contextlib.suppress(BrokenPipeError), open(writing, "wb") as file:
                yield file
            uploaded.result()


class RangeReader(io.RawIOBase):
    """Fetches ahead by an eighth of what has been read in a row, so a split wastes little."""

    def __init__(self, store: Store, key: str, version: str | None) -> None:
        entry = store.existing(key)
        self._store, self._key, self._size = store, key, entry.size
        self._version = version or entry.version
        self._require_unchanged(entry.version)
        self._at = self._in_a_row = 0
        self._ahead = memoryview(b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        at = offset + (0, self._at, self._size)[whence]
        if at != self._at:
            self._at, self._in_a_row, self._ahead = at, 0, memoryview(b"")
        return at

    def readinto(self, buffer: Any) -> int:
        taken = self._take(len(buffer))
        buffer[: len(taken)] = taken
        return len(taken)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self._take(self._size), b""))

    def _take(self, wanted: int) -> memoryview:
        if not self._ahead and self._at < self._size:
            extra = min(max(self._in_a_row // 8, _MIN_AHEAD_BYTES), _MAX_AHEAD_BYTES)
            self._ahead = memoryview(self._fetch(min(self._at + wanted + extra, self._size)))
        taken, self._ahead = self._ahead[:wanted], self._ahead[wanted:]
        self._at += len(taken)
        self._in_a_row += len(taken)
        return taken

    def _fetch(self, end: int) -> bytes:
        with self._store.as_os_errors():
            # The clients retry a request, but not an answer that breaks off.
            for _ in range(_ATTEMPTS - 1):
                with contextlib.suppress(*self._store.errors):
                    return self._read(end)
            self._require_unchanged(None)  # A shorter file has no such range.
            return self._read(end)

    def _read(self, end: int) -> bytes:
        data, version = self._store.read(self._key, self._at, end)
        self._require_unchanged(version)
        return data

    def _require_unchanged(self, version: str | None) -> None:
        if self._version and self._version != (version or self._store.existing(self._key).version):
            raise OSError("it changed during the run")
