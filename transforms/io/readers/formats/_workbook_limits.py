"""Checks a workbook before Calamine loads it, since that ends the process if memory runs out.

This also reads each part to its end, where its checksum is tested. Calamine stops before.
"""

import re

from ....base.errors import BeamcountError
from ....base.limits import MIB, too_long
from ._package import Package

MAX_CELL_BYTES, MAX_TEXT_BYTES = 4 * MIB, 1024 * MIB
MAX_EMPTY_CELLS = 30_000_000  # More than all rows of columns A to Z.

_LEAST_USE_BYTES = len('<c t="s"><v>0</v></c>')
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_SHARED_USE = re.compile(rb't="s"[^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<')
_FILLED_PAST_Z = re.compile(rb' r="([A-Z]{2,3})\d+"[^<>]*+(?<!/)>')
_LAST_FILLED_ROW = re.compile(rb'.* r="[A-Z]+(\d{1,9})"[^<>]*+(?<!/)>', re.DOTALL)


def check(book: Package) -> None:
    shared = [part for part in book.parts if "sharedstrings" in part]
    lengths = [length for part in shared for length in _lengths(book, part)]
    for part in book.parts:
        if part.endswith((".xml", ".rels")) and part not in shared and "pivotcache" not in part:
            _check_part(book, part, lengths)


def _lengths(book: Package, part: str) -> list[int]:
    lengths: list[int] = []
    rest = b""
    for chunk in book.chunks(part):
        *strings, rest = _SHARED_END.split(rest + chunk)
        lengths += map(len, strings)
        if len(rest) > MAX_CELL_BYTES:
            raise BeamcountError(too_long(f"a cell of {book.name}", MAX_CELL_BYTES))
    return lengths


def _check_part(book: Package, part: str, lengths: list[int]) -> None:
    """A sheet is held as a full grid, with a copy of a shared string for each cell that has it."""
    most_uses = book.parts[part].file_size // _LEAST_USE_BYTES
    may_grow = "sheet" in part and most_uses * max(lengths, default=0) > MAX_TEXT_BYTES
    text = filled = width = height = 0
    for chunk in book.chunks(part):
        text += sum(lengths[int(n)] for n in _SHARED_USE.findall(chunk)) if may_grow else 0
        if text > MAX_TEXT_BYTES:
            raise BeamcountError(too_long(f"the text of a sheet in {book.name}", MAX_TEXT_BYTES))
        filled += chunk.count(b"c>")
        width = max([width, *map(_column_number, set(_FILLED_PAST_Z.findall(chunk)))])
        if last := _LAST_FILLED_ROW.match(chunk):
            height = int(last[1])
    if max(width, 26) * height - filled > MAX_EMPTY_CELLS:
        raise BeamcountError(
            f"{book.name} has a sheet past the limit of {MAX_EMPTY_CELLS:,} empty cells: "
            "delete any stray value far from its table"
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
