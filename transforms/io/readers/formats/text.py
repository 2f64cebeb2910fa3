"""Plain text."""

from collections.abc import Iterator

from ...files import splits
from ..source import Source

BOUNDARY = splits.AFTER_LINE


def read(source: Source) -> Iterator[bytes]:
    return source.lines()
