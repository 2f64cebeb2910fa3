"""Makes sure that each field that is asked for is in some record."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from ...base.errors import BeamcountError, UsageError
from ...settings.reading import Reading
from ..files.finding import File
from ..files.splits import Split
from . import fields, kinds
from .archives import contents
from .formats import reader_of
from .selecting import batches_of
from .source import Source, SplitReader

_PEEKED_BATCHES = 8
_NAMES_SHOWN = 50


@dataclass
class Search:
    """Which fields have been seen, and what there was in the place of the others."""

    wanted: list[str]
    seen: set[str] = field(default_factory=set)
    records: str = ""  # The name of the first file of each kind.
    plain: str = ""
    names: list[str] = field(default_factory=list)
    has_lists: bool = False

    @classmethod
    def start(cls, reading: Reading, files: list[File]) -> "Search":
        has_records = any(kinds.gives(file) == "records" for file in files)
        return cls(list(reading.all_fields if has_records else reading.named_fields))

    @classmethod
    def joined(cls, searches: Iterable["Search"]) -> "Search":
        ordered = sorted(searches, key=lambda search: (not search.records, search.records))
        wanted, records, names = next(
            ((s.wanted, s.records, s.names) for s in ordered if s.wanted), ([], "", [])
        )
        seen = {name for search in ordered for name in search.seen}
        return cls(wanted, seen, records, max((s.plain for s in ordered), default=""), names)

    @property
    def missing(self) -> list[str]:
        return [name for name in self.wanted if name not in self.seen]

    def see(self, batch: pa.RecordBatch, name: str) -> None:
        self.records = self.records or name
        for path in self.missing:
            values, known = fields.follow(batch, path)
            self.seen.update([path] * known)
            self.has_lists |= fields.has_lists(values.array)

    def through(self, sources: Iterable[Source], most: int | None = None) -> bool:
        """Whether that settled it, or else stopped after the `most` batches and files."""
        steps = self._steps(sources)
        for _ in itertools.islice(steps, most):
            if not self.missing:
                return True
        return next(steps, None) is None

    def _steps(self, sources: Iterable[Source]) -> Iterator[bool]:
        for source in sources:
            for file in contents(source):
                if kinds.gives(file.split.file) == "records":
                    has_header = getattr(reader_of(file.split.file.format), "HAS_HEADER", False)
                    for batch in itertools.islice(batches_of(file), 1 if has_header else None):
                        self.see(batch, file.name)
                        yield True
                elif kinds.is_plain(file.split.file):
                    self.plain = self.plain or file.name
                yield True
            left_out = (name for kind, name in source.remarks if kind == "not_records")
            self.plain = self.plain or next(left_out, "")

    def note_names(self, sources: Iterable[Source]) -> None:
        """Takes another look at the same sources, for all that the first records have."""
        if self.missing and self.records:
            files = (file for source in sources for file in contents(source))
            for file in filter(lambda file: file.name == self.records, files):
                for batch in itertools.islice(batches_of(file, ()), 1):
                    names = fields.field_names(batch[:_NAMES_SHOWN].to_struct_array())
                    self.names = list(itertools.islice(names, _NAMES_SHOWN))
                return

    def check(self, reading: Reading) -> None:
        if not self.missing:
            return
        name = self.missing[0]
        is_text, option = name in reading.text_fields, f"`{reading.field_option}`"
        if self.records:
            names = ", ".join(repr(name[:60])[1:-1] for name in self.names) or "none"
            if "\ufffd" in names:
                names += " (so the file may need an `encoding`)"
            remedy = f" Name the text with {option}, or read lines with `input_format='text'`"
            raise BeamcountError(
                f"{self.records}: there is no field {name}; the fields are: {names}."
                + remedy * is_text
            )
        if self.plain:
            raise UsageError(
                f"plain text such as {self.plain} has no field {name}{f' for {option}' * is_text}: "
                "if it is records, name the format with `input_format`"
            )


def peek(reading: Reading, files: list[File], *, to_the_end: bool = False) -> Search:
    """What is `missing` from it is not in the first records, but may yet be in others."""
    search = Search.start(reading, files)
    if not search.missing:
        return search
    search.plain = next((file.name for file in files if kinds.is_plain(file)), "")

    def sources() -> Iterator[Source]:
        for file in files:
            if kinds.gives(file) != "lines":
                yield SplitReader(Split(file, 0, file.size or 0), reading, peeking=True)

    if search.through(sources(), None if to_the_end else _PEEKED_BATCHES):
        search.note_names(sources())
        search.check(reading)
        search.wanted.clear()  # There are no records at all.
    return search
