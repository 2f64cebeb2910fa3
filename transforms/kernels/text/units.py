"""Text as it travels: blocks of UTF-8 in which LF ends a unit and CR ends a line inside one.

A unit is what n-grams stay inside and what `docs` counts: a line, a paragraph or a document.
A block may stop inside a unit, but not inside a character, and the last block ends with LF.
"""

import functools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from ...base.errors import BeamcountError
from ...base.limits import too_long
from ..compiler.jit import Bytes, Ints, OutBytes, kernel
from .blocks import Limit
from .cells import find
from .charsets import CharacterSet, in_set, width
from .spans import CR, LF, LINE_FEED, Strings, as_bytes, buffers, view
from .unicode import ASCII_SPACES, WIDE_SPACES

# What a reader left out: how many, by the kind of thing and by its file or field.
Remarks: TypeAlias = Counter[tuple[str, str]]

WRITTEN_END = b"\xff"  # UTF-8 never has it.
_AS_WRITTEN = bytes.maketrans(b"\n\r", WRITTEN_END + b"\n")


class Documents(NamedTuple):
    """Text, and the document that each of its units is in. No document is cut across two."""

    text: "Text"
    first_units: Ints  # Of each document, from 0 and never falling. One may have no unit.
    groups: tuple[pa.Array, ...] = ()  # For each `by`, a string for each document. None is null.
    whole: bool = False  # Whether `docs` counts a document once, however many units it has.
    records: bool = False  # Whether the documents are records, or else stretches of plain files.
    files: pa.Array | None = None  # The name of each one's file, if they came from files.
    sizes: Ints | None = None  # The bytes of each there, which are known once `text` was read.


class Text:
    """A batch of units, which can be read any number of times."""

    name: str | None = None  # Of the file, if this text is the start of exactly one.
    whereabouts = ""  # Such as " in a.txt", while that is being read.
    wraps = False  # Whether units are lines that follow each other in a file.
    is_grouped = False
    holds_data = False  # Or else it only says where the text is.

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        """With `raw`, bytes that were let through as invalid are not replaced."""
        raise NotImplementedError

    def written(self) -> Iterator[bytes]:
        """Blocks in which WRITTEN_END ends a unit, and a document keeps its own line ends."""
        return (block.translate(_AS_WRITTEN) for block in self.blocks())

    def documents(self) -> Iterable[Documents]:
        """The same units as `blocks` has, for a step that needs their groups or `docs`."""
        return [Documents(self, np.zeros(1, np.int64))]

    def remarks(self) -> Remarks:
        """Of the last reading, once it is over."""
        return Counter()

    def settings(self) -> dict[str, object]:
        """How it is read, as JSON for a manifest. `scope` says what the units are."""
        return {}

    def parts(self) -> Iterable["Text"]:
        """The same text, cut wherever it goes from one file to the next."""
        return [self]

    def limit(self, what: str, size: int) -> Limit:
        return Limit(size, lambda _: BeamcountError(too_long(what + self.whereabouts, size)))


@dataclass
class Excerpt(Text):
    """Blocks that have been read already, or that can be read only once."""

    content: Iterable[bytes]
    name: str | None = None
    whereabouts: str = ""
    wraps: bool = False

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        return iter(self.content)


@dataclass
class ListedText(Text):
    """Units that came as Beam elements."""

    units: list[str]
    holds_data = True

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        yield join_units(pa.array(self.units, pa.large_string()))

    def written(self) -> Iterator[bytes]:
        yield b"".join(unit.encode() + WRITTEN_END for unit in self.units)

    def __iter__(self) -> Iterator[str]:
        return iter(self.units)


def join_units(units: Strings) -> bytes:
    """One block that has each string as a unit."""
    data, offsets = buffers(units)
    block = np.empty(offsets[-1] - offsets[0] + len(units), np.uint8)
    return as_bytes(block[: _join_units(data, offsets, block)])


def split_units(blocks: Iterable[bytes]) -> Iterator[str]:
    pending: list[bytes] = []
    for block in blocks:
        whole, feed, rest = block.rpartition(b"\n")
        if feed:
            units = b"".join([*pending, whole]).decode().split("\n")
            yield from (unit.replace("\r", "\n") for unit in units)
            pending.clear()
        pending.append(rest)


def as_paragraphs(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Joins lines into units that end at a blank line, or where the blocks end."""
    blank = True
    for block in blocks:
        data = view(block).copy()
        blank = _join_lines(data, _spaces(), blank)
        yield as_bytes(data)
    yield b"\n"


@functools.cache
def _spaces() -> Bytes:
    return CharacterSet.of(ASCII_SPACES.decode() + WIDE_SPACES).flags


@kernel
def _join_units(data: Bytes, offsets: Ints, block: OutBytes) -> int:
    size = 0
    for row in range(len(offsets) - 1):
        unit, target = data[offsets[row] : offsets[row + 1]], block[size:]
        returns = 0
        for at in range(len(unit)):
            returns |= unit[at] == CR
            target[at] = CR if unit[at] == LF else unit[at]
        length = len(unit)
        if returns:  # CRLF is one line end.
            length = 0
            for at in range(len(unit)):
                target[length] = target[at]
                length += not (unit[at] == CR and at + 1 < len(unit) and unit[at + 1] == LF)
        target[length] = LF
        size += length + 1
    return size


@kernel
def _join_lines(data: OutBytes, spaces: Bytes, blank: bool) -> bool:
    at = 0
    while at < len(data):
        if data[at] == LF:
            data[at] = LF if blank else CR
            blank = True
        elif blank:
            blank = in_set(data, at, spaces)
        at = at + width(data[at]) if blank else find(data, at, len(data), LINE_FEED)
    return blank
