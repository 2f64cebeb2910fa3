"""Cuts files into byte ranges, and reads a range as whole units."""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, NamedTuple

from ...base.errors import BeamcountError
from ...base.limits import MAX_WRAPPED_CELL_BYTES, MIB
from ...kernels.text.blocks import at_least
from ..stores import storage
from .finding import File

# Each block costs the same in Python, under the GIL. Larger ones would fall out of the cache.
BLOCK_BYTES = 4 * MIB
_LINE_BYTES = 2**14  # How far past its size a chunk may go, to end with a line.

# Runners deal work out in turn and seldom steal it, so many small splits finish together.
SPLITS = 256
MIN_SPLIT_BYTES, MAX_SPLIT_BYTES = 4 * MIB, 256 * MIB
_COST_OF_OPENING = 8192  # In bytes of plain text.

# A split ends where one of these next matches. None looks further than `_REACH`.
# A quote before a letter or digit closes no cell, so no cell is open across such a boundary.
_REACH = 4 * MAX_WRAPPED_CELL_BYTES
_OPENING_QUOTE = rb'"(?!%s)[0-9A-Za-z\x80-\xff]' % "\uff0c|\u3001|\u060c".encode()  # Commas.
_NO_OPEN_CELL = rb'(?=[^"]{0,%d}+(?:[^"]|%s))' % (2 * MAX_WRAPPED_CELL_BYTES, _OPENING_QUOTE)
ANYWHERE = re.compile(b"")
AFTER_ANY_LINE = re.compile(rb"\n")
AFTER_LINE = re.compile(rb"\n" + _NO_OPEN_CELL)
AFTER_PARAGRAPH = re.compile(rb"\n[ \t\r]{0,80}\n" + _NO_OPEN_CELL)
AFTER_CSV_ROW = re.compile(rb'\n(?=[^"\n]{0,%d}+%s)' % (MAX_WRAPPED_CELL_BYTES, _OPENING_QUOTE))


class Split(NamedTuple):
    file: File
    start: int
    end: int

    @property
    def is_whole(self) -> bool:
        return (self.start, self.end) == (0, self.file.size)


def plan(files: list[File], splittable: Callable[[File], bool]) -> Iterator[tuple[Split, ...]]:
    """Groups of splits, each about the same amount of work. The largest come first."""
    total = sum((file.size or 0) + _COST_OF_OPENING for file in files)
    target = min(max(total // SPLITS, MIN_SPLIT_BYTES), MAX_SPLIT_BYTES)
    group: list[Split] = []
    work = 0
    for file in sorted(files, key=lambda file: -((file.size or 0) // target)):
        size = file.size or 0
        count = size // target if size >= target and splittable(file) else 1
        for index in range(count):
            group.append(Split(file, size * index // count, size * (index + 1) // count))
            work += size // count + _COST_OF_OPENING
            if work >= target:
                yield tuple(group)
                group, work = [], 0
    if group:
        yield tuple(group)


def align(split: Split, boundary: re.Pattern[bytes] | None) -> Split:
    """Moves both ends on to a boundary. Neighbours move alike, so each unit is in one split."""
    file, start, end = split
    if boundary is None or boundary is ANYWHERE or split.is_whole:
        return split
    with storage.naming("read", file.name), open_file(file) as stream:
        if start and (start := _next_boundary(stream, boundary, start, end) or 0) == 0:
            return Split(file, end, end)
        size = file.size or 0
        return Split(file, start, _next_boundary(stream, boundary, end, size) or size)


def read(
    split: Split, progress: Callable[[int], None] = lambda _: None, block: int | None = None
) -> Iterator[bytes]:
    file, at, end = split
    # Of even size, since a short last block would take as many calls as the others.
    block = math.ceil((end - at) / max(round((end - at) / (block or BLOCK_BYTES)), 1))
    with storage.naming("read", file.name):
        with open_file(file) as stream:
            if at:  # With many small files, each system call counts.
                stream.seek(at)
            is_aligned = _LINE_BYTES < block < end - at and not storage.is_remote(file.path)
            while at < end:
                size = block + (_rest_of_line(stream, at + block) if is_aligned else 0)
                if not (chunk := stream.read(min(size, end - at))):
                    break
                at += len(chunk)
                progress(len(chunk))
                yield chunk
            overrun = at == file.size and stream.read(1)
        if at < end or overrun:
            raise changed_size(file)
        check_size(file)


def open_file(file: File) -> BinaryIO:
    return storage.open_file(file.path, file.version)


def check_size(file: File) -> None:
    if storage.size(file.path) != file.size:
        raise changed_size(file)


def changed_size(file: File) -> BeamcountError:
    return BeamcountError(f"{file.name} changed size during the run: it had {file.size} bytes")


def coalesce(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Joins small blocks, since each block has a fixed cost."""
    return at_least(BLOCK_BYTES // 2, blocks)


def _rest_of_line(stream: BinaryIO, at: int) -> int:
    """A chunk of whole lines need not be taken apart and put together again."""
    return os.pread(stream.fileno(), _LINE_BYTES, at).find(b"\n") + 1


def _next_boundary(
    stream: BinaryIO, boundary: re.Pattern[bytes], at: int, limit: int
) -> int | None:
    """Where the first match that begins in `[at, limit)` ends."""
    window = _REACH
    while at < limit:
        window = min(window, limit - at)
        stream.seek(at)
        match = boundary.search(stream.read(window + _REACH))
        if match and match.start() < window:
            return at + match.end()
        at += window
        window = min(2 * window, 4 * MIB)
    return None
