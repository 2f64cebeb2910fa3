"""Refuses what is not text."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator

from ...base.errors import BeamcountError
from .finding import STANDARD_INPUT_NAME

_CHECKED_BYTES = 8000  # As git does.

# These refuse no file. They only choose the words for one that is refused anyway.
_STARTS = {
    rb"\x1f\x8b": ("gzip data", ".gz"),
    rb"\x28\xb5\x2f\xfd": ("zstd data", ".zst"),
    rb"\xfd7zXZ": ("xz data", ".xz"),
    rb"BZh\d1AY&SY": ("bzip2 data", ".bz2"),
    rb"\x04\x22\x4d\x18": ("LZ4 data", ".lz4"),
    rb"\x78[\x01\x9c\xda]": ("zlib data", ".deflate"),
    rb"PK\x03\x04": ("a zip archive", ".zip"),
    rb"PAR1\x15": ("Parquet", ".parquet"),
    rb"%PDF-": ("a PDF", ".pdf"),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("a picture", ""),
    rb"\x7fELF": ("a program", ""),
}


def only_text(chunks: Iterable[bytes], name: str, encoding: str) -> Iterator[bytes]:
    """The chunks, unless there is a NUL near their start."""
    left = 0 if codecs.lookup(encoding).name.startswith(("utf-16", "utf-32")) else _CHECKED_BYTES
    first = b""
    for chunk in chunks:
        first = first or chunk[:64]
        if left > 0 and chunk.find(0, 0, left) >= 0:
            raise not_text(name, first)
        left -= len(chunk)
        yield chunk


def is_known_binary(start: bytes) -> bool:
    return any(re.match(magic, start) for magic in _STARTS)


def not_text(name: str, start: bytes) -> BeamcountError:
    found = (kind for magic, kind in _STARTS.items() if re.match(magic, start))
    what, suffix = next(found, ("", ""))
    remedies = []
    if suffix:
        remedies.append(f"unpack it or end its name with {suffix}")
    elif not what:
        remedies.append(f"give `encoding={_wide(start)!r}` if it is UTF-16 or UTF-32")
    if name != STANDARD_INPUT_NAME:
        own_suffix = os.path.splitext(name)[1]
        pattern = f"*{own_suffix}" if own_suffix[1:].isalpha() else os.path.basename(name)
        remedies.append(f"leave it out with `exclude={pattern!r}`")
    remedies.append("or read it as lines with `input_format='text'`")
    why = f"it seems to be {what}" if what else "it has a NUL byte"
    return BeamcountError(f"{name} is not text, since {why}: {', '.join(remedies)}")


def _wide(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-16-be" if start[::2].count(0) > start[1::2].count(0) else "utf-16-le"
