"""Decompression that fails on a cut or corrupt file, however many streams are joined in it."""

import bz2
import functools
import itertools
import lzma
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from isal import igzip_lib

from ...base.ahead import work_ahead
from ...base.errors import BeamcountError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def _gzip() -> Any:
    return igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP)


def _zstd() -> Any:
    # Big corpora are often packed with `zstd --long=31`.
    return zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: 31})


_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    ".gz": _gzip,
    ".gzip": _gzip,
    ".bz2": bz2.BZ2Decompressor,
    ".xz": lzma.LZMADecompressor,
    ".zst": _zstd,
    ".zstd": _zstd,
}
_CORRUPT: Any = (OSError, EOFError, igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError)


@functools.lru_cache(maxsize=1024)
def extensions(name: str) -> tuple[str, str]:
    """The extension of the content, and that of the compression or "": in lower case."""
    stem, last = os.path.splitext(name.lower())
    return (os.path.splitext(stem)[1], last) if last in _DECOMPRESSORS else (last, "")


def read_ahead(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """A compressed file goes to one worker, so a second thread reads while the first counts."""
    coming = work_ahead(lambda _: next(blocks, b""), itertools.count(), threads=1, lead=8)
    return itertools.takewhile(bool, coming)


def decompress(chunks: Iterable[bytes], name: str, size: int) -> Iterator[bytes]:
    """Blocks of at most `size` bytes."""
    start = _DECOMPRESSORS[extensions(name)[1]]
    stream, taken = start(), 0
    for chunk in chunks:
        taken += len(chunk)
        while chunk or not (stream.eof or stream.needs_input):
            if stream.eof:
                if not (chunk := chunk.lstrip(b"\0")):  # Padding between streams.
                    break
                stream = start()
            try:
                block = stream.decompress(chunk, size)
            except _CORRUPT as error:
                raise BeamcountError(f"{name} is corrupt before byte {taken}: {error}") from error
            chunk = stream.unused_data if stream.eof else b""
            if block:
                yield block
    if not stream.eof:
        raise BeamcountError(f"{name} is cut short: it ends at byte {taken}, inside its data")
