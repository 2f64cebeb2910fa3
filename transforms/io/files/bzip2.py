"""One large bzip2 file on every core. Its blocks stand alone, and can be found by their marks."""

import functools
import io
import itertools
import os
import weakref
from collections.abc import Callable, Iterator
from typing import BinaryIO

from ...base.limits import MIB
from ...base.memory import cores
from ..stores import storage
from . import compression, splits
from .finding import File

LARGE_BYTES = MIB
_PAGE_BYTES = 4 * MIB


class _Pages(io.BufferedIOBase):
    """The threads read here and there near one place. A store is asked for each page once."""

    def __init__(self, stream: BinaryIO, size: int) -> None:
        self._stream, self._size, self._position = stream, size, 0
        self._page = functools.lru_cache(4 + cores() // 4)(self._fetch)
        self.failure: Exception | None = None  # Native code reports it as an error of its own.

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        end = self._size if size is None or size < 0 else min(self._position + size, self._size)
        parts = []
        while self._position < end:
            number, at = divmod(self._position, _PAGE_BYTES)
            if not (part := self._page(number)[at : at + end - self._position]):
                break
            parts.append(part)
            self._position += len(part)
        return b"".join(parts)

    def _fetch(self, number: int) -> bytes:
        try:
            self._stream.seek(number * _PAGE_BYTES)
            return self._stream.read(_PAGE_BYTES)
        except Exception as error:
            self.failure = error
            raise


_BEING_READ: weakref.WeakSet[_Pages] = weakref.WeakSet()


def is_large(file: File) -> bool:
    return compression.extensions(file.name)[1] == ".bz2" and (file.size or 0) >= LARGE_BYTES


def read(file: File, progress: Callable[[int], None]) -> Iterator[bytes]:
    import indexed_bzip2

    size, done = file.size or 0, 0
    with storage.naming("read", file.name), splits.open_file(file) as stream:
        _BEING_READ.add(pages := _Pages(stream, size))
        # With one thread it is another reader, which cannot tell exactly where it stopped.
        threads = max(2, cores() // len(_BEING_READ))
        try:
            with indexed_bzip2.open(pages, parallelization=threads) as text:
                for block in itertools.chain(
                    iter(lambda: text.read(splits.BLOCK_BYTES), b""), [b""]
                ):
                    before, done = done, text.tell_compressed() // 8
                    progress(done - before)
                    if block:
                        yield block
        except (RuntimeError, ValueError, OSError) as error:
            raise pages.failure or compression.corrupt(file.name, size, error) from error
        finally:
            _BEING_READ.discard(pages)
    # It stops at anything that is no stream. Only padding may be there, or streams after that.
    rest = splits.read(splits.Split(file, done, size), progress)
    if first := next(filter(None, (chunk.lstrip(b"\0") for chunk in rest)), b""):
        rest = itertools.chain([first], rest)
        yield from compression.decompress(rest, file.name, splits.BLOCK_BYTES, done)
