"""Keywords: the delimited fields of each line."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...base.errors import BeamcountError, UsageError
from ...base.limits import MAX_TOKEN_BYTES, MAX_WRAPPED_CELL_BYTES
from ..compiler.jit import Bytes, OutBytes, OutInts, helper, kernel
from ..compiler.machine import append_line, byte_set, match64, seldom, trailing_zeros
from ..text.blocks import take_whole
from ..text.cells import (
    NOT_QUOTED,
    QUOTE,
    SPACE,
    SPACES,
    UNFINISHED,
    cell_end,
    closing_quote,
    skip_spaces,
)
from ..text.charsets import CharacterSet
from ..text.spans import CR, LF, Spans, count_bytes, view
from ..text.unicode import replace_wide_spaces, starts_with_bom, wide_spaces
from ..text.units import Text
from .splitter import Refiner, Splitter

_OTHER_SPACES = byte_set(b"\t\v\f")
_SNIFFED_BYTES, _SNIFFED_LINES = 2**16, 200
_OTHER_COMMAS = "\uff0c\u3001\u060c"  # Chinese, Japanese and Arabic.


@dataclass(frozen=True, kw_only=True)
class Keywords(Splitter):
    kind = "keywords"

    delimiter: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.delimiter is not None and not re.fullmatch(r'[^"\r\n]+', self.delimiter):
            raise UsageError("`delimiter` cannot be empty, a double quote or a line end")
        if self.hadoop and self.delimiter == ",":
            object.__setattr__(self, "delimiter", None)

    @property
    def has_spaces(self) -> bool:
        return True

    def cut(self, text: Text, *, unit_ends: bool) -> Iterator[Spans]:
        for part in text.parts():
            blocks = part.blocks()
            if part.name and not self.hadoop:
                # Excel reads and writes a first line that names the delimiter.
                announced = re.escape(f"sep={self.delimiter or ','}".encode())
                first = re.sub(rb"\A%s[\r\n]" % announced, b"", next(blocks, b""))
                if self.delimiter is None:
                    _refuse_other_delimiters(part.name, first)
                blocks = itertools.chain([first], blocks)
            # A reader knows where no cell is open by what follows a quote: see io/splits.py.
            wraps = part.wraps and not re.match(r"[^\x00-\x7f]|[^\W_]", self.delimiter or "")
            take = functools.partial(
                self._fields, MAX_WRAPPED_CELL_BYTES if wraps else 0, unit_ends
            )
            yield from take_whole(blocks, take, part.limit("a keyword", MAX_TOKEN_BYTES))

    def rough_characters(self) -> CharacterSet:
        rough = super().rough_characters()
        return rough if self.hadoop else rough | self.untidy() | wide_spaces()

    def refiner(self) -> Refiner:
        change_case = super().refiner()

        def refine(pieces: bytes) -> bytes:
            tidy = replace_wide_spaces(self.tidied(pieces), b" ")
            if tidy != pieces:
                tidy = re.sub(rb"  +", b" ", tidy).replace(b" \n", b"\n").replace(b"\n ", b"\n")
            return change_case(tidy.removeprefix(b" "))

        return refine

    def _fields(
        self, wrap_limit: int, unit_ends: bool, block: bytes, last: bool
    ) -> tuple[Spans, int]:
        """The whole fields of a block, and where they end."""
        plain = view(block) if self.delimiter or self.hadoop else _with_plain_commas(block)
        data, delimiter = view(block), view((self.delimiter or ",").encode())
        most = 2 * count_bytes(plain, b"\r\n" + delimiter[:1].tobytes()) + 1
        starts, ends = np.empty((2, most), np.int64)
        if self.hadoop:
            found, done = _split_as_java(data, delimiter, unit_ends, starts, ends)
        else:
            written, data = data, np.empty(len(data) + 1, np.uint8)
            rules = delimiter, wrap_limit, last, unit_ends
            found, done = _split(plain, written, *rules, data, starts, ends)
        return Spans(data, starts[:found], ends[:found]), done


def _with_plain_commas(block: bytes) -> Bytes:
    """Each of the other commas becomes spaces and a comma, so that nothing moves."""
    data = view(block)
    if not block.isascii() and len(places := _other_commas().places(data)):
        data = data.copy()
        ends = places + 1 + (data[places] >= 0xE0)
        data[places] = data[places + 1] = SPACE
        data[ends] = ord(",")
    return data


@functools.cache
def _other_commas() -> CharacterSet:
    return CharacterSet.of(_OTHER_COMMAS)


def _refuse_other_delimiters(name: str, block: bytes) -> None:
    """A file saved with semicolons or tabs would give each row as one keyword, with no error."""
    lines = (
        _with_plain_commas(block)[:_SNIFFED_BYTES]
        .tobytes()
        .split(b"\n", _SNIFFED_LINES)[:_SNIFFED_LINES]
    )
    lines = [re.sub(rb'"[^"]*"', b"x", line) for line in lines if line.strip()]
    commas = sum(b"," in line for line in lines)
    semicolons = sum(bool(re.search(rb";\s*\S|^sep=;", line)) for line in lines)
    tabs = sum(bool(re.search(rb"\S\t+\S", line)) for line in lines)
    lists = sum(b"; " in line for line in lines)  # As in "Roe, Ann; Poe, Bo".
    if (semicolons > commas and 4 * semicolons >= len(lines)) or 2 * lists >= len(lines) > 0:
        found, option = "semicolons", ";"
    elif tabs > max(commas, 1) and 2 * tabs >= len(lines):
        found, option = "tabs", "tab"
    else:
        return
    raise BeamcountError(
        f"{name} seems to be separated by {found}: give `delimiter={option!r}` or `delimiter=','`"
    )


@helper
def _tidy_length(data: Bytes, start: int, end: int) -> int:
    """How much of a bare field, which starts with no space, can be copied as it is."""
    for at in range(start, end, 63):
        spaces = match64(data, at, SPACES)
        untidy = spaces & spaces << 1 | match64(data, at, _OTHER_SPACES)
        if untidy:
            return min(at + trailing_zeros(untidy), end) - start
    return end - start


@kernel
def _split(
    data: Bytes,
    written: Bytes,
    delimiter: Bytes,
    wrap_limit: int,
    last: bool,
    unit_ends: bool,
    tidied: OutBytes,
    starts: OutInts,
    ends: OutInts,
) -> tuple[int, int]:
    """Copies each field unquoted and trimmed, with single spaces inside.

    Fields are found in `data`, and quoted ones are copied from `written`, which keeps their commas.
    """
    found = size = done = 0
    while True:
        start = skip_spaces(data, done, delimiter)
        while starts_with_bom(data, start):  # Where two files were joined.
            start = skip_spaces(data, start + 3, delimiter)
        closing = NOT_QUOTED
        if start < len(data) and data[start] == QUOTE:
            closing = closing_quote(data, start, delimiter, wrap_limit)
        end = cell_end(data, done, delimiter)  # Not from `start`, or it would wait for that.
        if seldom(end < max(start, closing)):
            end = cell_end(data, max(start, closing), delimiter)
        if end == len(data) or (closing == UNFINISHED and not last):
            return found, done

        cell = written[start + 1 : closing] if closing >= 0 else data[start:end]
        starts[found] = size
        after_space, after_quote = True, False
        tidy = _tidy_length(data, start, end) if closing < 0 and data[start] != SPACE else 0
        if tidy:
            append_line(tidied, size, data, start, tidy)
            size += tidy
            after_space = data[start + tidy - 1] == SPACE
        cell = cell[tidy:]
        for at in range(len(cell)):
            space = (cell[at] == SPACE) | (np.uint8(cell[at] - 9) < 5)
            after_quote = (closing >= 0) & (cell[at] == QUOTE) & ~after_quote
            tidied[np.uint64(size)] = SPACE if space else cell[at]
            size += ~(space & after_space | after_quote)
            after_space = space
        size -= after_space & (size > starts[found])
        ends[found] = size
        found += size > starts[found]

        if unit_ends and data[end] == LF:
            tidied[size], starts[found], ends[found] = LF, size, size + 1
            size += 1
            found += 1
        done = end + 1
        if seldom(len(delimiter) > 1) and data[end] != LF and data[end] != CR:
            done = end + len(delimiter)


@kernel
def _split_as_java(
    data: Bytes, delimiter: Bytes, unit_ends: bool, starts: OutInts, ends: OutInts
) -> tuple[int, int]:
    """`String.split`: empty fields count, except at the end of a line that has a delimiter."""
    found = start = line = 0
    kept = 0  # The fields up to the last that is not empty.
    resume = resume_found = 0  # Splitting can start again here and come to the same answer.
    while True:
        end = cell_end(data, start, delimiter)
        if end == len(data):
            return resume_found, resume
        starts[found], ends[found] = start, end
        found += 1
        if end > start:
            kept, resume, resume_found = found, start, found - 1
        if data[end] != LF and data[end] != CR:
            start = end + len(delimiter)
            continue
        found = found if end == line else kept
        starts[found], ends[found] = end, end + 1
        found += unit_ends and data[end] == LF
        start = line = resume = end + 1
        kept = resume_found = found
