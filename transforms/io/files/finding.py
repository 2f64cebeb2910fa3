"""From the files, folders and globs that a user names, to a list of files."""

import glob
import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...base.errors import UsageError
from ...kernels.text.units import Remarks
from ..stores import storage
from .globs import Filter, Glob, is_missed

STANDARD_INPUT, STANDARD_INPUT_NAME = "-", "standard input"
MANIFEST, MANIFEST_START = "_SUCCESS", b'{"beamcount"'


class File(NamedTuple):
    name: str  # As the user would write it.
    path: str
    size: int | None  # None for a pipe.
    version: str | None = None  # Of a remote object, so that all workers read the same one.
    compression: str = ""  # Such as ".gz", if its store says so.
    is_named: bool = False  # Or else it was found in a folder or by a glob.
    format: str = ""  # Once that is settled.


Found = Iterator[tuple[object, File]]  # Each with what tells it from all other files.
Lister = Callable[[str, str], list[storage.Entry]]


class _LocalEntry(NamedTuple):
    name: str
    is_folder: bool


def find_files(patterns: Iterable[str], base: str) -> list[File]:
    """Relative paths start at `base`."""
    return [file for files in Finder(base).find(patterns).values() for file in files]


@dataclass
class Finder:
    base: str
    filter: Filter = field(default_factory=Filter)
    skips_results: bool = False
    remarks: Remarks = field(default_factory=Counter)
    _filtered: int = 0
    _visited: set[object] = field(default_factory=set)

    def find(self, patterns: Iterable[str]) -> dict[str, list[File]]:
        """The files of each pattern. Each file is there once, however many ways it is reached."""
        files: dict[str, list[File]] = {}
        seen = set()
        for pattern in dict.fromkeys(patterns):
            filtered, self._visited = self._filtered, set()
            with storage.naming("read", pattern, UsageError):
                found = list(self._find(pattern))
            if not found and filtered == self._filtered:
                raise UsageError(f"no files found at {pattern}{self._what_was_skipped()}")
            files[pattern] = []
            for identity, file in found:
                if identity not in seen:
                    seen.add(identity)
                    files[pattern].append(file)
        if self._filtered and not seen:
            raise UsageError(f"`include` and `exclude` leave no files at {', '.join(files)}")
        return files

    def _what_was_skipped(self) -> str:
        for kind, name in self.remarks:
            remedy = "give `include='_*'`" if kind == "hidden" else "it is a result, so name it"
            return f". To read {name}, {remedy}"
        return ""

    def _find(self, pattern: str) -> Found:
        if pattern == STANDARD_INPUT:
            yield pattern, File(STANDARD_INPUT_NAME, pattern, None)
        elif self.filter.excludes(pattern, pattern):
            self._filtered += 1
        elif storage.is_remote(pattern):
            yield from self._remote(pattern)
        else:
            yield from self._local(pattern)

    def _local(self, pattern: str) -> Found:
        literal = os.path.lexists(os.path.join(self.base, pattern)) or not glob.has_magic(pattern)
        start, rest = Glob.parse(pattern, literal=literal)
        path = os.path.join(self.base, start)
        if literal and not os.path.isdir(path if pattern else ""):
            yield _named(*_local_file(pattern, path if pattern else ""))
        elif os.path.isdir(path):
            yield from self._walk(start, path, "", rest, None)

    def _remote(self, pattern: str) -> Found:
        entry = storage.stat(pattern)
        # Some tools mark a folder with an empty file of its name.
        found = [] if entry and entry.size else list(self._below(pattern, literal=True))
        if entry and not found:
            found = [_named(*_remote_file(pattern, entry))]
        if not found and glob.has_magic(pattern):
            found = list(self._below(pattern, literal=False))
        return iter(found)

    def _below(self, url: str, *, literal: bool) -> Found:
        start, rest = Glob.parse(url, literal=literal)
        return self._walk(start, start, "", rest, storage.entries)

    def _walk(self, name: str, path: str, inside: str, rest: Glob, store: Lister | None) -> Found:
        """`inside` is the way from the input to this folder. A local one has no `store`."""
        with storage.naming("read", name or ".", UsageError):
            if store is storage.entries and rest.takes_any_depth:
                store = storage.subtree(path)
            # A bucket may hold millions of other files, so the store leaves out what it can.
            entries = store(path, rest.prefix) if store else self._local_entries(path, rest)
            may_be_result = rest.prefix or any(entry.name == MANIFEST for entry in entries)
            if inside and self.skips_results and may_be_result and has_our_manifest(path):
                self.remarks["result", name] = 1
                return
        name, path = os.path.join(name, ""), os.path.join(path, "")
        filtered = self.filter != Filter()
        for entry in entries:
            base_name, is_folder = entry.name, entry.is_folder
            hidden = self.filter.hides(base_name)
            below = rest.after(base_name, hidden=hidden)
            skipped = hidden and not below.remainders and is_missed(base_name)
            below = rest.after(base_name, hidden=False) if skipped else below
            if not (below.remainders if is_folder else below.matches):
                continue
            names = name + base_name, inside + base_name
            if filtered and (
                self.filter.excludes(*names) or not (is_folder or self.filter.includes(*names))
            ):
                self._filtered += 1
            elif skipped:
                self.remarks["hidden", names[0]] = 1
            elif is_folder:
                yield from self._walk(names[0], path + base_name, f"{names[1]}/", below, store)
            elif isinstance(entry, storage.Entry):
                yield _remote_file(path + base_name, entry)
            elif (local := _local_file(names[0], path + base_name))[1].size is not None:
                yield local  # A pipe that nobody named may never end.

    def _local_entries(self, path: str, rest: Glob) -> Sequence[_LocalEntry]:
        status = os.stat(path)
        if (visit := (status.st_dev, status.st_ino, rest)) in self._visited:  # Links can loop.
            return []
        self._visited.add(visit)
        return sorted(
            _LocalEntry(each.name, os.path.isdir(each) if each.is_symlink() else each.is_dir())
            for each in os.scandir(path)
        )


def _named(identity: object, file: File) -> tuple[object, File]:
    return identity, file._replace(is_named=True)


def _remote_file(url: str, entry: storage.Entry) -> tuple[object, File]:
    return url, File(url, url, entry.size, entry.version, entry.compression or "")


def has_our_manifest(folder: str) -> bool:
    if not storage.exists(path := storage.join(folder, MANIFEST)):
        return False
    with storage.open_file(path) as file:
        return file.read(len(MANIFEST_START)) == MANIFEST_START


def _local_file(name: str, path: str) -> tuple[object, File]:
    try:
        status = os.stat(path)
    except OSError as error:  # `storage.naming` would double the time for each file.
        raise UsageError(f"cannot read {name}: {error.strerror}") from error
    if not os.access(path, os.R_OK):
        raise UsageError(f"cannot read {name}: Permission denied")
    size = status.st_size if stat.S_ISREG(status.st_mode) else None
    return (status.st_dev, status.st_ino), File(name, path, size)
