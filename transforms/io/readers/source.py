"""What a format's reader is given."""

import abc
import contextlib
import functools
import itertools
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from ...base.errors import BeamcountError
from ...base.progress import Progress
from ...kernels.text.unicode import count_line_ends
from ...kernels.text.units import Remarks
from ...settings.reading import Reading, is_utf8
from ..files import binary, bzip2, compression, splits
from ..files.decoding import InvalidBytes, decode, with_line_feeds
from ..files.finding import File
from ..files.splits import Split
from ..stores import storage
from .records import BadRecord

HEAD_BYTES = 2**16


class Member(NamedTuple):
    """A file in an archive. It can be opened only until the next one is asked for."""

    name: str
    size: int
    open: Callable[[], BinaryIO]


@dataclass
class Source(abc.ABC):
    """A file, one split of a file, or a member of an archive."""

    split: Split
    reading: Reading
    progress: Progress = field(default_factory=Progress)
    remarks: Remarks = field(default_factory=Counter)
    peeking: bool = False  # Whether it will be read again, so that nothing is tallied now.
    bytes_read: int = 0  # After decompression.
    is_valid: bool = False  # Whether what was read is known to be UTF-8.

    def __post_init__(self) -> None:
        file = self.split.file
        self.name = file.name  # As the user would write it, such as books.zip/1.txt.gz.
        self.size = file.size or 0
        self.compression = compression_of(file)

    @abc.abstractmethod
    def stored(self, *, head: bool = False) -> Iterator[bytes]:
        """Its bytes. The `head` is that of the whole file, and is read in smaller steps."""

    def settle(self, form: str) -> None:
        self.split = self.split._replace(file=self.split.file._replace(format=form))

    def chunks(self) -> Iterator[bytes]:
        """Its bytes, decompressed."""
        for chunk in self._decompressed(head=False):
            self.bytes_read += len(chunk)
            yield chunk

    def lines(self, *, raw: bool = False) -> Iterator[bytes]:
        """Its text, decoded: blocks of UTF-8 whose lines all end with LF."""
        return with_line_feeds(self.text(raw=raw))

    def text(self, *, raw: bool = False) -> Iterator[bytes]:
        """Blocks of UTF-8, with the file's own line ends.

        With `raw`, invalid bytes that do not have to fail the run are left as they are.
        """
        reading, errors = self.reading, self.reading.errors
        if reading.hadoop:
            errors = "keep" if raw else "java"
        elif errors == "replace":
            errors = "keep" if self.peeking else errors
        elif raw and reading.skip_bad_records and is_utf8(reading.encoding):
            errors = "keep"
        self.is_valid = errors != "keep"
        return self._decoded(self.chunks(), self.split.start, errors)

    def first_lines(self) -> Iterator[bytes]:
        """The lines of the whole file, for a look at its start. They may be invalid."""
        return with_line_feeds(self._decoded(self._decompressed(head=True), 0, "keep"))

    def head(self) -> bytes:
        """The first lines of the file."""
        return _first(self.first_lines()).decode(errors="replace").encode()

    def first_bytes(self) -> bytes:
        return _first(self._decompressed(head=True))

    @contextlib.contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The whole file, decompressed and seekable. It may have to be copied first."""
        with tempfile.SpooledTemporaryFile(4 * splits.BLOCK_BYTES) as copy:
            with storage.naming("make a temporary copy of", self.name):
                for chunk in self.chunks():
                    copy.write(chunk)
                copy.seek(0)
            yield copy._file  # type: ignore[misc]  # Arrow takes only a plain file.

    def before(self) -> "SplitReader":
        """The part of the file that comes before this."""
        file, start, _ = self.split
        return SplitReader(Split(file, 0, start), self.reading, peeking=True)

    @contextlib.contextmanager
    def placing_faults(self, *, from_head: bool = False) -> Iterator[None]:
        try:
            yield
        except BadRecord as bad:
            line = bad.line + 1
            if self.split.start and not from_head:
                earlier = self.before()
                lines = with_line_feeds(earlier._decoded(earlier.chunks(), 0, "keep"))
                line += sum(map(count_line_ends, lines))
            raise BeamcountError(f"{self.name}, line {line}: {bad.why}") from None

    def _decompressed(self, *, head: bool) -> Iterator[bytes]:
        chunks = self.stored(head=head)
        if not self.compression:
            return chunks
        name = self.name if compression.extensions(self.name)[1] else self.name + self.compression
        return compression.decompress(chunks, name, HEAD_BYTES if head else splits.BLOCK_BYTES)

    def _decoded(self, chunks: Iterable[bytes], start: int, errors: str) -> Iterator[bytes]:
        reading = self.reading
        may_be_binary = not reading.hadoop and reading.input_format != "text"
        if may_be_binary and not start:
            chunks = binary.only_text(chunks, self.name, reading.encoding)
        try:
            yield from decode(
                chunks, self.name, start, reading.encoding, errors, keep_bom=reading.keep_bom
            )
        except InvalidBytes:
            if may_be_binary:  # What the start of the file shows makes a better message.
                first = _first(binary.only_text([self.first_bytes()], self.name, reading.encoding))
                if binary.is_known_binary(first):
                    raise binary.not_text(self.name, first) from None
            raise


class SplitReader(Source):
    def stored(self, *, head: bool = False) -> Iterator[bytes]:
        if head:
            return splits.read(Split(self.split.file, 0, self.size), lambda _: None, HEAD_BYTES)
        return splits.read(self.split, self.progress.note_read)

    def _decompressed(self, *, head: bool) -> Iterator[bytes]:
        file, is_read_through = self.split.file, self.compression and not (head or self.peeking)
        if is_read_through and bzip2.is_large(file):
            return bzip2.read(file, self.progress.note_read)
        chunks = super()._decompressed(head=head)
        # Other files are read ahead as text, but an archive's members must be taken in turn.
        return (
            compression.read_ahead(chunks) if is_read_through and file.format == "tar" else chunks
        )

    @contextlib.contextmanager
    def open(self) -> Iterator[BinaryIO]:
        if self.compression:
            with super().open() as copy:
                yield copy
            return
        file, start, end = self.split
        with storage.naming("read", self.name):
            with splits.open_file(file) as stream:
                yield stream
            splits.check_size(file)
        self.progress.note_read(end - start)
        self.bytes_read += end - start


@dataclass(kw_only=True)
class MemberReader(Source):
    """It can be read through only once, so it keeps its first chunks, which a look may need."""

    member: Member
    _kept: list[bytes] = field(default_factory=list)

    @functools.cached_property
    def _rest(self) -> Iterator[bytes]:
        with storage.naming("read", self.name), self.member.open() as stream:
            yield from iter(lambda: stream.read(splits.BLOCK_BYTES), b"")

    def stored(self, *, head: bool = False) -> Iterator[bytes]:
        for at in itertools.count():
            chunk = self._kept[at] if at < len(self._kept) else next(self._rest, b"")
            if not chunk:
                return
            if at == len(self._kept) and (head or not at):
                self._kept.append(chunk)
            yield chunk

    def first_bytes(self) -> bytes:
        if self.bytes_read:  # The rest may be under way.
            return b"" if self.compression else self._kept[0]
        return super().first_bytes()


def compression_of(file: File) -> str:
    return compression.extensions(file.name)[1] or file.compression


def _first(blocks: Iterable[bytes]) -> bytes:
    head = b""
    for block in blocks:
        if len(head := head + block) >= HEAD_BYTES:
            break
    return head
