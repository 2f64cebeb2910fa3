"""The text of one source, cut into units and documents."""

import collections
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from ...kernels.compiler.jit import Ints
from ...kernels.text.sentences import as_sentences
from ...kernels.text.spans import CR, LF, Spans, Strings, buffers, count_bytes, view
from ...kernels.text.unicode import count_line_ends
from ...kernels.text.units import WRITTEN_END, Excerpt, Text, as_paragraphs, join_units
from ..files import compression, splits
from ..files.decoding import whole_lines, with_line_feeds
from . import kinds, selecting
from .conditions import passing
from .formats import reader_of
from .source import Source

Item = TypeVar("Item")

_FIRST = np.zeros(1, np.int64)


class _WholeFile(Excerpt):
    """One unit. Its `content` has the file's own line ends."""

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        yield from (block.replace(b"\n", b"\r") for block in with_line_feeds(self.content))
        yield b"\n"

    def written(self) -> Iterator[bytes]:
        return itertools.chain(self.content, [WRITTEN_END])


@dataclass(kw_only=True)
class _WholeValues(Excerpt):
    """A unit for each value."""

    values: Strings

    def written(self) -> Iterator[bytes]:
        return iter(_in_blocks(Spans.of(self.values).joined(WRITTEN_END)))


class Portion(NamedTuple):
    """Some documents of one file. A group that is the same for all may be one Python value."""

    text: Excerpt
    units: int | None  # None if the text is too long to hold, and can be read only once.
    first_units: Ints
    groups: tuple[pa.Array | str | int, ...]
    file: str
    sizes: Ints
    records: bool = False
    whole: bool = False


class Passage(Text):
    """It can be read once. `before` is the lines or records of its file that come before it."""

    def __init__(self, source: Source, batches: Iterator[pa.RecordBatch] | None, before: int):
        self._source, self._batches, self._before = source, batches, before
        self.scope = kinds.scope_of(source.reading, source.split.file)
        self.name = None if source.split.start else source.name
        self.whereabouts = f" in {source.name}"
        self.wraps = batches is None
        self._is_one_unit = self.wraps and self.scope == "document"
        self.bytes_read = 0  # Of a plain file after decompression, and of the fields of records.

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        if self._batches is None and not self._is_wanted():
            return iter(())
        if self._batches is None:
            content = self._plain(raw)
            return self._ahead(_WholeFile(content).blocks() if self._is_one_unit else content)
        scoped = (self._rescoped(join_units(some.values)) for some in self._records())
        return self._ahead(filter(None, itertools.chain.from_iterable(scoped)))

    def written(self) -> Iterator[bytes]:
        return (block for portion in self.portions() for block in portion.text.written())

    def portions(self) -> Iterator[Portion]:
        reading, name = self._source.reading, self._source.name
        file = selecting.printable(name)
        places: tuple[str | int, ...] = tuple(selecting.place(by, name) for by in reading.groups)
        if self._batches is not None:
            some = None
            for some in self._ahead(self._record_portions(file)):
                yield some
            if not some and all(by.is_place for by in reading.groups) and not reading.numbered:
                yield Portion(Excerpt([]), 0, _FIRST, places, file, _FIRST)  # It is still a file.
        elif not self._is_wanted():
            return
        elif reading.numbered and not self._is_one_unit:
            yield from self._numbered_units((*places, file), file)
        else:
            yield self._plain_portion((*places, file, 1) if reading.numbered else places, file)

    def _is_wanted(self) -> bool:
        if not (tests := self._source.reading.conditions):
            return True
        values = [selecting.place(test.selector, self._source.name) for test in tests]
        columns = [pa.array([value], pa.large_string()) for value in values]
        return bool(passing(tests, columns, self._source.name)[0])

    def _ahead(self, items: Iterator[Item]) -> Iterator[Item]:
        worth_a_thread = self._source.compression and 16 * self._source.size > splits.BLOCK_BYTES
        return compression.read_ahead(items) if worth_a_thread else items  # type: ignore

    def _plain(self, raw: bool = False) -> Iterator[bytes]:
        """Blocks of units, or the content of a `_WholeFile`."""
        source = self._source
        if source.split.file.format not in ("", "text"):
            yield from self._units(self._extracted())
            return
        raw = raw and source.reading.hadoop
        yield from source.text() if self._is_one_unit else self._units(source.lines(raw=raw))
        self.bytes_read += source.bytes_read

    def _extracted(self) -> Iterator[bytes]:
        for block in reader_of(self._source.split.file.format).read(self._source):
            self.bytes_read += len(block)
            yield from _in_blocks(block) if block else ()

    def _plain_portion(self, groups: tuple[str | int, ...], file: str) -> Portion:
        blocks, held, size = self._ahead(self._plain()), [], 0
        for block in blocks:
            held.append(block)
            if (size := size + len(block)) > splits.BLOCK_BYTES:
                break
        else:
            units = 1 if self._is_one_unit else sum(map(count_bytes, held, itertools.repeat(b"\n")))
            return Portion(
                self._excerpt(held), units, _FIRST, groups, file, _FIRST + self.bytes_read
            )
        sizes = _FIRST.copy()

        def all_blocks() -> Iterator[bytes]:
            yield from itertools.chain(held, blocks)
            sizes[0] = self.bytes_read

        return Portion(self._excerpt(all_blocks()), None, _FIRST, groups, file, sizes)

    def _numbered_units(self, groups: tuple[str | int, ...], file: str) -> Iterator[Portion]:
        line, blocks, held = self._before + 1, self._ahead(self._plain()), b""
        feeds_end_lines = self.scope != "sentence"

        def long_unit(size: Ints) -> Iterator[bytes]:
            nonlocal line, held
            for block in itertools.chain([held], blocks):
                start, feed, held = block.partition(b"\n")
                line += count_bytes(start, b"\r") + len(feed) * feeds_end_lines
                size += len(start) + len(feed)
                yield start + feed
                if feed:
                    return

        while True:
            if cut := held.rfind(b"\n") + 1:
                whole, held = held[:cut], held[cut:]
                marks = np.flatnonzero(view(whole) <= CR)
                is_end, is_return = (view(whole)[marks] == end for end in (LF, CR))
                lines = line + np.cumsum(is_return | is_end & feeds_end_lines)[is_end]
                numbers, line = pa.array(np.append(line, lines[:-1])), int(lines[-1])
                sizes = np.diff(marks[is_end], prepend=-1)
                text, units = self._excerpt(list(_in_blocks(whole))), len(sizes)
                yield Portion(text, units, np.arange(units), (*groups, numbers), file, sizes)
            elif len(held) > splits.BLOCK_BYTES:
                unit = long_unit(sizes := _FIRST.copy())
                yield Portion(self._excerpt(unit), None, _FIRST, (*groups, line), file, sizes)
                collections.deque(unit, maxlen=0)  # In case it was not read.
            elif (block := next(blocks, None)) is not None:
                held += block
            else:
                return

    def _records(self) -> Iterator[selecting.Records]:
        for records in selecting.select(self._source, self._batches or iter(())):
            offsets = buffers(records.values)[1]
            self.bytes_read += int(offsets[-1] - offsets[0])
            if len(records.numbers):
                yield records

    def _record_portions(self, file: str) -> Iterator[Portion]:
        for values, first_values, groups, numbers in self._records():
            if self._source.reading.numbered:
                groups = *groups, file, pa.array(numbers + self._before + 1)
            block = join_units(values)
            blocks = list(self._rescoped(block))
            first_units = _first_units(block, blocks, self.scope, len(values))[first_values]
            whole = self.scope == "document" and bool((np.diff(first_values) != 1).any())
            sizes = np.diff(buffers(values)[1][first_values])
            text, units = self._excerpt(blocks, values), int(first_units[-1])
            yield Portion(text, units, first_units[:-1], groups, file, sizes, True, whole)

    def _rescoped(self, values: bytes) -> Iterable[bytes]:
        """From a unit for each value, to the units of the scope."""
        if self.scope == "document" or not values:
            return _in_blocks(values)
        return self._units(_in_blocks(_as_lines(values, self.scope).replace(b"\r", b"\n")))

    def _units(self, lines: Iterable[bytes]) -> Iterable[bytes]:
        if self.scope == "sentence":
            return as_sentences(lines, self._source.reading.locale)
        return as_paragraphs(lines) if self.scope == "paragraph" else lines

    def _excerpt(self, blocks: Iterable[bytes], values: Strings | None = None) -> Excerpt:
        details = blocks, self.name, self.whereabouts, self.wraps
        self.name = None
        if self.scope != "document":
            return Excerpt(*details)
        return _WholeFile(*details) if values is None else _WholeValues(*details, values=values)


def _as_lines(values: bytes, scope: str) -> bytes:
    """Each value ends with one line end, or with a blank line if that is what ends a unit."""
    return values.replace(b"\r\n", b"\n") if scope == "line" else values.replace(b"\n", b"\r\n")


def _first_units(values: bytes, rescoped: list[bytes], scope: str, count: int) -> Ints:
    """Of each value, and then the number of all units."""
    if scope == "document" or not count:
        return np.arange(count + 1)
    ends = np.flatnonzero(view(_as_lines(values, scope)) == LF)
    unit_ends = np.flatnonzero(view(b"".join(rescoped)) == LF)
    if scope == "sentence":  # Its LFs were put in, where the others took a line end's place.
        unit_ends -= np.arange(1, len(unit_ends) + 1)
    return np.concatenate([[0], unit_ends.searchsorted(ends[:-1], "right"), [len(unit_ends)]])


def _in_blocks(text: bytes) -> Iterable[bytes]:
    """A very long record goes on in blocks, as a very long line does."""
    step = 2 * splits.BLOCK_BYTES
    if len(text) <= step:
        return [text] if text else []
    return whole_lines(text[at : at + step] for at in range(0, len(text), step))


def length_of(source: Source) -> int:
    """In records, or in the lines of plain text."""
    if kinds.gives(source.split.file) == "records":
        return sum(map(len, selecting.batches_of(source)))
    return sum(map(count_line_ends, source.lines()))
