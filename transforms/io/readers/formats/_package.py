"""A document that is a zip of XML parts: EPUB, docx or xlsx."""

import contextlib
import posixpath
import zipfile
from collections.abc import Iterator
from typing import BinaryIO
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.parsers import expat

from ....base.errors import BeamcountError
from ....base.limits import MIB, too_long
from ..source import Source
from . import zip as zip_format
from ._common import refusing_damage, whole

MAX_UNPACKED_BYTES = 2048 * MIB
# A large document that unpacks to so many times its size was made to exhaust its reader.
MAX_RATIO, ANY_RATIO_BYTES = 100, 256 * MIB

_OLE_START = b"\xd0\xcf\x11\xe0"


class Package:
    def __init__(self, file: BinaryIO, name: str) -> None:
        self.file, self.name = file, name
        self._archive = zipfile.ZipFile(file)
        self.parts = {entry.filename.lower(): entry for entry in self._archive.infolist()}
        packed = file.seek(0, 2)
        self._limit = min(MAX_UNPACKED_BYTES, max(ANY_RATIO_BYTES, MAX_RATIO * packed))
        self._unpacked = 0

    def chunks(self, part: str) -> Iterator[bytes]:
        if not (entry := self.parts.get(part.lower())):
            raise ValueError(f"it lacks {part}")
        self._unpacked += entry.file_size  # `zipfile` gives no more than that.
        if self._unpacked > self._limit:
            why = too_long("once unpacked, it", self._limit)
            raise BeamcountError(f"{self.name}: {why}, for a file of its size")
        return zip_format.chunks(self._archive, entry, self.name)

    def read(self, part: str) -> bytes:
        return whole(self.chunks(part), f"{self.name}/{part}")

    def elements(self, part: str, tag: str) -> list[dict[str, str]]:
        """The attributes of each such element, in a part that lists others."""
        found = ElementTree.fromstring(self.read(part)).iterfind(f".//{{*}}{tag}")
        return [element.attrib for element in found]

    def related(self, part: str) -> list[tuple[str, str]]:
        """The kind and name of each part that an Office part refers to. "" is the package."""
        folder, name = posixpath.split(part)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")).lower() not in self.parts:
            return []
        return [
            (posixpath.basename(link["Type"]), resolve(part, link["Target"]))
            for link in self.elements(listing, "Relationship")
        ]


def resolve(part: str, link: str) -> str:
    path = posixpath.join("/", posixpath.dirname(part), unquote(link.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


@contextlib.contextmanager
def opened(source: Source, title: str, *errors: type[BaseException]) -> Iterator[Package]:
    errors += (*zip_format.ERRORS, ElementTree.ParseError, expat.ExpatError, LookupError)
    with source.open() as file, refusing_damage(source.name, title, *errors):
        # Office keeps an encrypted document in the container of its older formats.
        if file.read(len(_OLE_START)) == _OLE_START:
            raise BeamcountError(f"{source.name} is encrypted, or in Office's older format")
        yield Package(file, source.name)
