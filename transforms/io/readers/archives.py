"""The members of an archive, under the rules for a folder."""

import contextlib
import functools
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...base.errors import BeamcountError
from ...kernels.text.units import Remarks
from ..files import globs
from ..files.finding import MANIFEST, MANIFEST_START, File
from ..files.splits import Split
from ..stores import storage
from . import kinds
from .formats import reader_of
from .source import Member, MemberReader, Source, SplitReader

MAX_NESTING = 8


def contents(source: Source) -> Iterable[Source]:
    """The source itself, or if it is an archive the files in it, each with its format."""
    if kinds.gives(source.split.file) != "members":
        return [source]
    return _unpacked(source, source.reading.include, 0)


def _unpacked(source: Source, include: tuple[str, ...], depth: int) -> Iterator[Source]:
    name = source.name
    if depth == MAX_NESTING:
        raise BeamcountError(f"{name} is inside more archives than the limit of {depth}")
    if not source.split.file.is_named:  # A glob that let the archive in is not for its members.
        tails = [name.split("/", cuts)[-1] for cuts in range(name.count("/") + 1)]
        include = tuple(g for g in include if not any(globs.matches(g, name, t) for t in tails))
    with _on_disk(source) as archive:
        for member in _Archive(archive, globs.Filter(include, source.reading.exclude)).files():
            is_archive = kinds.gives(member.split.file) == "members"
            yield from _unpacked(member, include, depth + 1) if is_archive else [member]


@contextlib.contextmanager
def _on_disk(source: Source) -> Iterator[Source]:
    """An archive may have to be read twice, which a member of another cannot be."""
    if isinstance(source, SplitReader):
        yield source
        return
    with storage.naming("copy", source.name), tempfile.NamedTemporaryFile() as copy:
        copy.writelines(source.stored())
        copy.flush()
        file = source.split.file._replace(path=copy.name, size=copy.tell())
        whole = Split(file, 0, copy.tell())
        yield SplitReader(whole, source.reading, remarks=source.remarks, peeking=source.peeking)


class _Survey(NamedTuple):
    results: tuple[str, ...]  # Their folders, each with a final slash.
    files: list[File]


@dataclass
class _Archive:
    source: Source
    filter: globs.Filter

    def files(self) -> Iterator[Source]:
        source, reading, remarks = self.source, self.source.reading, self.source.remarks
        for inside, member in self._members(source):
            if not self._is_wanted(inside, remarks):
                continue
            name = f"{source.name}/{inside}"
            may_be_result = "/part-" in inside
            if may_be_result and (results := [*filter(name.startswith, self._survey.results)]):
                remarks["result", results[0].rstrip("/")] = 1
                continue
            file = self._opened(inside, member)
            if reading.field and kinds.is_plain(file.split.file) and self._wants_records:
                remarks["not_records", name] = 1
                continue
            if kinds.gives(file.split.file) == "records" and not reading.field and self._all_text:
                remarks["as_text", name] = 1
                file.settle("text")
            yield file

    @functools.cached_property
    def _wants_records(self) -> bool:
        return bool(self.source.reading.own_field) or "records" in map(
            kinds.gives, self._survey.files
        )

    @functools.cached_property
    def _all_text(self) -> bool:
        if self.source.reading.input_format not in (None, self.source.split.file.format):
            return False
        results, files = self._survey
        files = [file for file in files if not file.name.startswith(results)]
        return kinds.reads_all_as_text(self.source.name, files)

    @functools.cached_property
    def _survey(self) -> _Survey:
        """A pass of its own, which an archive of plain text never needs."""
        results, files = [], []
        for inside, member in self._members(SplitReader(self.source.split, self.source.reading)):
            if inside.endswith(f"/{MANIFEST}"):
                with member.open() as stream:
                    if stream.read(len(MANIFEST_START)) == MANIFEST_START:
                        results.append(f"{self.source.name}/{inside.removesuffix(MANIFEST)}")
            elif self._is_wanted(inside, Counter()):
                files.append(self._opened(inside, member).split.file)
        return _Survey(tuple(results), files)

    def _members(self, source: Source) -> Iterator[tuple[str, Member]]:
        for member in reader_of(source.split.file.format).read(source):
            if parts := globs.parts_of(member.name):
                yield "/".join(parts), member

    def _is_wanted(self, inside: str, remarks: Remarks) -> bool:
        rules, parts, hidden = self.filter, inside.split("/"), ""
        for depth, part in enumerate(parts, 1):
            path = "/".join(parts[:depth])
            if rules.excludes(f"{self.source.name}/{path}", path):
                return False
            if rules.hides(part) and not globs.is_missed(part):
                return False
            hidden = hidden or (path if rules.hides(part) else "")
        included = rules.includes(f"{self.source.name}/{inside}", inside)
        if hidden and (included or hidden != inside):
            remarks["hidden", f"{self.source.name}/{hidden}"] = 1
        return included and not hidden

    def _opened(self, inside: str, member: Member) -> Source:
        name, reading = f"{self.source.name}/{inside}", self.source.reading
        whole = Split(File(name, "", member.size), 0, member.size)
        source = MemberReader(
            whole,
            reading,
            self.source.progress,
            self.source.remarks,
            self.source.peeking,
            member=member,
        )
        form = kinds.named_format(reading, name, member.size, is_member=True)
        source.settle(form or kinds.format_of(source))
        return source
