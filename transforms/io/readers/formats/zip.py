"""The files in a zip archive, which is also what an EPUB, a docx and an xlsx are."""

import contextlib
import functools
import lzma
import os
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from ...files import splits
from ...files.streams import ChunkStream
from ..source import Member, Source
from ._common import encrypted, member_name, refusing_damage

# RuntimeError includes a method of compression that Python lacks.
ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, RuntimeError, OverflowError)
_IS_ENCRYPTED, _HAS_UTF8_NAME = 0x1, 0x800


def read(source: Source) -> Iterator[Member]:
    with source.open() as file, refusing_damage(source.name, "zip", *ERRORS):
        archive = zipfile.ZipFile(file)
        if sum(entry.compress_size for entry in archive.infolist()) > file.seek(0, os.SEEK_END):
            raise ValueError("its members overlap")
        for entry in archive.infolist():
            name = member_name(_name(entry))
            if stat.S_ISLNK(entry.external_attr >> 16):
                source.remarks["links", source.name] += 1
            elif not entry.filename.endswith(("/", "\\")):
                opener = functools.partial(_open, archive, entry, f"{source.name}/{name}")
                yield Member(name, entry.file_size, opener)


def chunks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> Iterator[bytes]:
    if entry.flag_bits & _IS_ENCRYPTED:
        raise encrypted(name)
    with refusing_damage(name, "zip", *ERRORS), archive.open(entry) as file:
        yield from iter(lambda: file.read(splits.BLOCK_BYTES), b"")


def _open(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> BinaryIO:
    return ChunkStream(chunks(archive, entry, name)).file


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _HAS_UTF8_NAME:  # macOS writes UTF-8 without saying so.
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")
