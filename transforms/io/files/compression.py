"""Decompression that fails on a cut or corrupt file, however many streams are joined in it."""

import bz2
import functools
import itertools
import lzma
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from isal import igzip, igzip_lib

from ...base.ahead import work_ahead
from ...base.errors import BeamcountError
from ...kernels.text.blocks import at_least
from .streams import ChunkStream

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

Codec = Callable[[ChunkStream, int], Iterator[bytes]]

# What is left of this is copied at the end of each stream, and a file may join millions.
_FED_AT_ONCE = 2**16


def _joined(start: Callable[[], Any]) -> Codec:
    """Python's own readers take a damaged second stream for the end of the file."""

    def read(stream: ChunkStream, size: int) -> Iterator[bytes]:
        decoder = start()
        while data := stream.read1(_FED_AT_ONCE):
            while data or not (decoder.eof or decoder.needs_input):
                if decoder.eof:
                    if not (data := data.lstrip(b"\0")):  # Padding between streams.
                        break
                    decoder = start()
                yield decoder.decompress(data, size)
                data = decoder.unused_data if decoder.eof else b""
        if not decoder.eof:
            raise EOFError

    return read


def _gzip(stream: ChunkStream, size: int) -> Iterator[bytes]:
    # isal's decompressor object misreads a header that comes in two pieces. Its file does not.
    with igzip.open(stream) as file:  # type: ignore[no-untyped-call]
        yield from iter(lambda: file.read1(size), b"")


def _zlib() -> Any:
    return igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_ZLIB)


def _zstd() -> Any:
    # Big corpora are often packed with `zstd --long=31`.
    return zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: 31})


def _snappy(stream: ChunkStream, size: int) -> Iterator[bytes]:
    from .block_codecs import snappy

    return snappy(stream)


def _lz4(stream: ChunkStream, size: int) -> Iterator[bytes]:
    from .block_codecs import lz4

    return lz4(stream, size)


_CODECS: dict[str, Codec] = {
    ".gz": _gzip,
    ".gzip": _gzip,
    ".bz2": _joined(bz2.BZ2Decompressor),
    ".xz": _joined(lzma.LZMADecompressor),
    ".zst": _joined(_zstd),
    ".zstd": _joined(_zstd),
    ".deflate": _joined(_zlib),
    ".snappy": _snappy,
    ".sz": _snappy,
    ".lz4": _lz4,
}
_TARS = {
    ".tgz": ".gz",
    ".taz": ".gz",
    ".tbz": ".bz2",
    ".tbz2": ".bz2",
    ".tb2": ".bz2",
    ".txz": ".xz",
    ".tzst": ".zst",
    ".tlz4": ".lz4",
}
_CORRUPT: Any = (OSError, ValueError, igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError)


@functools.lru_cache(maxsize=1024)
def extensions(name: str) -> tuple[str, str]:
    """The extension of the content, and that of the compression or "": in lower case."""
    stem, last = os.path.splitext(name.lower())
    if last in _TARS:
        return ".tar", _TARS[last]
    return (os.path.splitext(stem)[1], last) if last in _CODECS else (last, "")


def read_ahead(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """A compressed file goes to one worker, so a second thread reads while the first counts."""
    coming = work_ahead(lambda _: next(blocks, b""), itertools.count(), threads=1, lead=4)
    return itertools.takewhile(bool, coming)


def decompress(chunks: Iterable[bytes], name: str, size: int, start: int = 0) -> Iterator[bytes]:
    """Blocks of at most `size` bytes. `start` is where in the file the chunks begin."""
    stream = ChunkStream(chunks)
    try:
        if not stream.peek(1):
            raise EOFError
        for block in at_least(size // 2, _CODECS[extensions(name)[1]](stream, size)):
            yield from (block[at : at + size] for at in range(0, len(block), size))
    except EOFError as error:
        place = f"it ends at byte {start + stream.tell()}, inside its data"
        raise BeamcountError(f"{name} is cut short: {place}") from error
    except _CORRUPT as error:
        raise stream.failure or corrupt(name, start + stream.tell(), error) from error


def corrupt(name: str, place: int, error: Exception) -> BeamcountError:
    return BeamcountError(f"{name} is corrupt before byte {place}: {error}")
