"""What a format's reader is given."""

import abc
import contextlib
from collections.abc import Callable, Iterator
from typing import BinaryIO, NamedTuple

from ...kernels.text.units import Remarks
from ...settings.reading import Reading


class Source(abc.ABC):
    """A file, one split of a file, or a member of an archive."""

    name: str  # As the user would write it, such as books.zip/1.txt.gz.
    reading: Reading
    remarks: Remarks

    @abc.abstractmethod
    def chunks(self) -> Iterator[bytes]:
        """Its bytes, decompressed."""

    @abc.abstractmethod
    def lines(self) -> Iterator[bytes]:
        """Its text, decoded: blocks of UTF-8 whose lines all end with LF."""

    @abc.abstractmethod
    def open(self) -> contextlib.AbstractContextManager[BinaryIO]:
        """The whole file, decompressed and seekable. It may have to be copied first."""


class Member(NamedTuple):
    """A file in an archive. It can be opened only until the next one is asked for."""

    name: str
    size: int
    open: Callable[[], BinaryIO]
