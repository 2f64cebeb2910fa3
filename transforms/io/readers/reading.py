"""Reads splits of files as Text."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from ...base.progress import LOG, Progress
from ...kernels.compiler.jit import Ints
from ...kernels.text.units import Documents, Remarks, Text, split_units
from ...settings.reading import Reading
from ..files import splits
from ..files.splits import Split
from . import kinds, remarks, selecting, small_files
from .archives import contents
from .passages import Passage, Portion, length_of
from .presence import Search
from .source import Source, SplitReader

_SETTINGS = {name for name, flag in Reading.options().items() if flag.help} - {"include", "exclude"}


@dataclass
class FileText(Text):
    """Says what to read and holds no text, so it costs nothing to send to another worker."""

    splits: tuple[Split, ...]
    reading: Reading
    progress: Progress = field(default_factory=Progress)
    before: dict[Split, int] = field(default_factory=dict)  # The lines or records, if `numbered`.
    bytes_read: int = 0  # Of plain files after decompression, and of the fields in records.

    def __post_init__(self) -> None:
        self.is_grouped = bool(self.reading.by) or self.reading.numbered
        self._remarks: Remarks = Counter()
        self._has_records = any(kinds.gives(split.file) == "records" for split in self.splits)

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        return splits.coalesce(self._blocks(raw))

    def _blocks(self, raw: bool) -> Iterator[bytes]:
        self.bytes_read, self._remarks = 0, Counter()
        for some, text in small_files.in_runs(self.splits, self.reading):
            if text is None:
                yield from (block for part in self._parts(some) for block in part.blocks(raw=raw))
                continue
            self.bytes_read += (size := sum(split.end for split in some))
            self.progress.note_read(size)
            yield text

    def written(self) -> Iterator[bytes]:
        return splits.coalesce(block for part in self.parts() for block in part.written())

    def parts(self) -> Iterator[Passage]:
        self.bytes_read, self._remarks = 0, Counter()
        return self._parts(self.splits)

    def _parts(self, some: Iterable[Split]) -> Iterator[Passage]:
        for split in some:
            source = self._source(split, self.progress, self._remarks)
            # What is in an archive is not known until now, so the default field is checked here.
            is_unchecked = kinds.gives(split.file) == "members" and not self.reading.own_field
            search = Search(list(self.reading.text_fields)) if is_unchecked else None
            for file in contents(source):
                is_records = kinds.gives(file.split.file) == "records"
                self._has_records |= is_records
                batches = _batches(file, search) if is_records else None
                passage = Passage(file, batches, self.before.get(split, 0))
                self.whereabouts = passage.whereabouts
                yield passage
                self.bytes_read += passage.bytes_read
            if search:
                search.note_names([self._source(split)])
                search.check(self.reading)

    def documents(self) -> Iterator[Documents]:
        held: list[Portion] = []
        size = 0
        for portion in (portion for part in self.parts() for portion in part.portions()):
            if held and (portion.units is None or portion.records != held[0].records):
                yield _joined(held)
                held, size = [], 0
            held.append(portion)
            if portion.units is not None:
                size += sum(map(len, portion.text.content)) + len(portion.sizes)
            if portion.units is None or 4 * size >= 3 * splits.BLOCK_BYTES:
                yield _joined(held)
                held, size = [], 0
        if held:
            yield _joined(held)

    def remarks(self) -> Remarks:
        return self._remarks

    def settings(self) -> dict[str, object]:
        given = self.reading.given(Reading).items()
        scope = self.reading.scope or (
            "document" if self._has_records else self.reading.plain_scope
        )
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in given
            if name in _SETTINGS
        } | {"scope": scope}

    def search(self, fields: list[str]) -> Search:
        """Reads until it has seen all these fields."""
        search = Search(fields)
        search.through(map(self._source, self.splits))
        search.note_names(map(self._source, self.splits))
        return search

    def lengths(self) -> Iterator[tuple[Split, int]]:
        """The lines or records in each split of a file that was cut. None come after the last."""
        for split in self.splits:
            if not split.is_whole:
                yield split, length_of(self._source(split)) if split.end != split.file.size else 0

    def __iter__(self) -> Iterator[object]:
        reading = self.reading
        if self.is_grouped:
            for documents in self.documents():
                scope = reading.scope or ("document" if documents.records else reading.plain_scope)
                units = zip(
                    _groups_of_units(documents), _units(documents.text, scope), strict=False
                )
                yield from (pair for pair in units if pair[1] is not None)
        else:
            for part in self.parts():
                texts = _units(part, part.scope)
                has_gaps = part.scope in ("sentence", "paragraph")
                yield from (text for text in texts if text is not None) if has_gaps else texts
        for sentence in remarks.sentences(self._remarks):
            LOG.warning("%s", sentence)

    def _source(
        self, split: Split, progress: Progress | None = None, remarks: Remarks | None = None
    ) -> Source:
        """With no `progress`, it is only a look ahead."""
        if not split.is_whole:
            split = splits.align(split, kinds.boundary(self.reading, split.file))
        if progress is None or remarks is None:
            return SplitReader(split, self.reading, peeking=True)
        return SplitReader(split, self.reading, progress, remarks)


def _units(text: Text, scope: str) -> Iterator[str | None]:
    """None for what is only a gap between paragraphs."""
    units = split_units(text.blocks())
    if scope == "sentence":
        return (unit.rstrip() or None for unit in units)
    if scope == "paragraph":
        return (unit.rpartition("\n")[0] if "\n" in unit else None for unit in units)
    return units


def _batches(source: Source, search: Search | None) -> Iterator[pa.RecordBatch]:
    for batch in selecting.batches_of(source):
        if search:
            search.see(batch, source.name)
        yield batch


@dataclass
class _JoinedText(Text):
    texts: list[Text]

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        return splits.coalesce(block for text in self.parts() for block in text.blocks())

    def written(self) -> Iterator[bytes]:
        return splits.coalesce(block for text in self.parts() for block in text.written())

    def parts(self) -> Iterator[Text]:
        for text in self.texts:
            self.whereabouts = text.whereabouts
            yield text


def _joined(portions: list[Portion]) -> Documents:
    texts, units, first_units, groups, files, sizes, records, whole = zip(*portions, strict=True)
    counts = np.fromiter(map(len, sizes), np.int64)
    before = np.cumsum([0, *units[:-1]]).repeat(counts)
    return Documents(
        _JoinedText(list(texts)),
        np.concatenate(first_units) + before,
        tuple(_column(values, counts) for values in zip(*groups, strict=True)),
        any(whole),
        records[0],
        _column(files, counts),
        np.concatenate(sizes) if sizes[1:] else sizes[0],
    )


def _column(values: tuple[pa.Array | str | int, ...], counts: Ints) -> pa.Array:
    if isinstance(values[0], pa.Array):
        return pa.concat_arrays(values)
    kind = pa.large_string() if isinstance(values[0], str) else pa.int64()
    return pa.array(values, kind).take(np.arange(len(values)).repeat(counts))


def _groups_of_units(documents: Documents) -> Iterator[object]:
    columns = [column.to_pylist() for column in documents.groups]
    groups = list(zip(*columns, strict=True)) if columns[1:] else columns[0]
    runs = map(itertools.repeat, groups, np.diff(documents.first_units).tolist())
    return itertools.chain(itertools.chain.from_iterable(runs), itertools.repeat(groups[-1]))
