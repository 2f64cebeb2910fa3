"""Chunks as a file, for the libraries that want one."""

import io
import os
from collections.abc import Iterable
from typing import BinaryIO, cast

from ...base.limits import MAX_RECORD_BYTES, too_long


class ChunkStream(io.BufferedIOBase):
    """It goes forwards only, and holds no more than is asked for and is really there."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._chunk = iter(chunks), io.BytesIO()
        self._position = 0
        self.failure: Exception | None = None  # Native code reports it as an error of its own.

    @property
    def file(self) -> BinaryIO:
        return cast(BinaryIO, self)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, position: int, whence: int = os.SEEK_SET) -> int:
        if whence != os.SEEK_SET or position < self._position:
            raise io.UnsupportedOperation("a stream goes forwards only")
        while self.read1(position - self._position):
            pass
        return self._position

    def read1(self, size: int = -1) -> bytes:
        while not (data := self._chunk.read(size)) and size:
            try:
                self._chunk = io.BytesIO(next(self._chunks))
            except StopIteration:
                break
            except Exception as error:
                self.failure = error
                raise
        self._position += len(data)
        return data

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            return b"".join(iter(self.read1, b""))
        if size > MAX_RECORD_BYTES:
            raise ValueError(too_long("a block", MAX_RECORD_BYTES))
        parts = []
        while part := self.read1(size):
            parts.append(part)
            size -= len(part)
        return b"".join(parts)

    def take(self, size: int) -> bytes:
        if len(data := self.read(size)) < size:
            raise EOFError
        return data

    def peek(self, size: int) -> bytes:
        data = self.read(size)
        self._position -= len(data)
        if self._chunk.tell() >= len(data):
            self._chunk.seek(-len(data), os.SEEK_CUR)
        else:
            self._chunk = io.BytesIO(data + self._chunk.read())
        return data
