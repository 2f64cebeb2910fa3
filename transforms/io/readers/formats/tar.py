"""The files in a tar archive, read as it streams by."""

import functools
import tarfile
from collections.abc import Iterator
from typing import BinaryIO

from ...files import splits
from ...files.streams import ChunkStream
from ..source import Member, Source
from ._common import member_name, refusing_damage

_ERRORS = (tarfile.TarError, IndexError, RecursionError)
_ZEROS = bytes(tarfile.BLOCKSIZE)


def read(source: Source) -> Iterator[Member]:
    stream = ChunkStream(source.chunks())
    with refusing_damage(source.name, "tar", *_ERRORS):
        while _header_follows(stream):
            # Opened at each header, since `tarfile` would take a damaged one for the end,
            # and would keep every header that it has read.
            archive = tarfile.TarFile(fileobj=stream.file, encoding="utf-8", errors="replace")
            if (entry := archive.next()) is None or entry.size < 0:
                raise tarfile.ReadError(f"a bad header before byte {stream.tell()}")
            if entry.isfile():
                opener = functools.partial(_open, archive, entry, source.name)
                yield Member(member_name(entry.name), entry.size, opener)
            elif entry.issym() or entry.islnk():
                source.remarks["links", source.name] += 1
            stream.seek(archive.offset)


def _header_follows(stream: ChunkStream) -> bool:
    """An archive ends with blocks of zeros. Another may be joined on after them."""
    ended = False
    while (block := stream.peek(len(_ZEROS))) == _ZEROS:
        ended = bool(stream.read(len(_ZEROS)))
    if not (ended or block.strip(b"\0")):
        raise EOFError
    return bool(block.strip(b"\0"))


def _open(archive: tarfile.TarFile, entry: tarfile.TarInfo, name: str) -> BinaryIO:
    def chunks() -> Iterator[bytes]:
        with refusing_damage(name, "tar", *_ERRORS):
            file = archive.extractfile(entry)
            assert file
            yield from iter(lambda: file.read(min(splits.BLOCK_BYTES, entry.size)), b"")

    return ChunkStream(chunks()).file
