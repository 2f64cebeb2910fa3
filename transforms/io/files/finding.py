"""From the files, folders and globs that a user names, to a list of files."""

import fnmatch
import functools
import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...base.errors import UsageError
from ..stores import storage

STANDARD_INPUT = "-"


class File(NamedTuple):
    name: str  # As the user would write it.
    path: str
    size: int | None  # None for a pipe.


def find_files(patterns: Iterable[str], base: str) -> list[File]:
    """Each file once, however many ways it is reached. Relative paths start at `base`."""
    files: dict[object, File] = {}
    for pattern in patterns:
        with storage.naming("read", pattern, UsageError):
            found = list(_remote(pattern) if storage.is_remote(pattern) else _local(pattern, base))
        if not found:
            raise UsageError(f"no files found at {pattern}")
        for identity, file in found:
            files.setdefault(identity, file)
    return list(files.values())


class _Glob(NamedTuple):
    """What is left of a pattern to match, in each of the ways it has matched so far."""

    remainders: frozenset[tuple[str, ...]]

    @classmethod
    def parse(cls, pattern: str, *, literal: bool) -> tuple[str, "_Glob"]:
        """The folder to start from, and the rest. A folder that matches is taken whole."""
        parts = pattern.split("/")
        magic = [not literal and glob.has_magic(part) for part in parts]
        fixed = [*magic, True].index(True)
        start = "/".join(parts[:fixed]) or ("/" if fixed else "")
        return start, cls(frozenset([(*filter(None, parts[fixed:]), "**")]))

    @property
    def matches(self) -> bool:
        return any(set(parts) == {"**"} for parts in self.remainders)

    def after(self, name: str) -> "_Glob":
        return _Glob(frozenset(left for parts in self.remainders for left in _consume(parts, name)))


def _consume(parts: tuple[str, ...], name: str) -> Iterator[tuple[str, ...]]:
    hidden = name.startswith((".", "_"))
    if parts[0] == "**":
        if not hidden:
            yield parts
        if parts[1:]:
            yield from _consume(parts[1:], name)
    elif (not hidden or parts[0][0] == name[0]) and (
        name == parts[0] or fnmatch.fnmatchcase(name, parts[0])
    ):
        yield parts[1:]


def _local(pattern: str, base: str) -> Iterator[tuple[object, File]]:
    if pattern == STANDARD_INPUT:
        yield pattern, File("standard input", pattern, None)
        return
    literal = os.path.lexists(os.path.join(base, pattern)) or not glob.has_magic(pattern)
    start, rest = _Glob.parse(pattern, literal=literal)
    path = os.path.join(base, start)
    if literal and not os.path.isdir(path if pattern else ""):
        yield _local_file(pattern, path if pattern else "")
    elif os.path.isdir(path):
        yield from _walk(start, path, rest, set())


def _walk(name: str, path: str, rest: _Glob, visited: set[object]) -> Iterator[tuple[object, File]]:
    with storage.naming("read", name or ".", UsageError):
        status = os.stat(path)
        if (visit := (status.st_dev, status.st_ino, rest)) in visited:
            return
        visited.add(visit)
        entries = sorted(os.scandir(path), key=lambda entry: entry.name)
    folder = os.path.join(name, "")
    for entry in entries:
        below, entry_name = rest.after(entry.name), folder + entry.name
        is_folder = os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()
        if below.remainders and is_folder:
            yield from _walk(entry_name, entry.path, below, visited)
        elif below.matches:
            identity, file = _local_file(entry_name, entry.path)
            if file.size is not None:  # A pipe that nobody named may never end.
                yield identity, file


def _local_file(name: str, path: str) -> tuple[object, File]:
    with storage.naming("read", name, UsageError):
        status = os.stat(path)
    if not os.access(path, os.R_OK):
        raise UsageError(f"cannot read {name}: Permission denied")
    size = status.st_size if stat.S_ISREG(status.st_mode) else None
    return (status.st_dev, status.st_ino), File(name, path, size)


def _remote(pattern: str) -> Iterator[tuple[object, File]]:
    size = storage.size(pattern) if storage.exists(pattern) else None
    # Some tools mark a folder with an empty file of its name.
    found = {} if size else _remote_matches(pattern, literal=True)
    if size is not None and not found:
        found = {pattern: size}
    if not found and glob.has_magic(pattern):
        found = _remote_matches(pattern, literal=False)
    return ((path, File(path, path, found[path])) for path in sorted(found))


def _remote_matches(pattern: str, *, literal: bool) -> dict[str, int]:
    start, rest = _Glob.parse(pattern, literal=literal)
    # A bucket may hold millions of other files, so the store leaves out what it can.
    fixed = re.split(r"[*?[]", pattern[len(start) + 1 :])[0]
    return {
        storage.join(start, name): size
        for name, size in storage.files_below(start, fixed).items()
        if functools.reduce(_Glob.after, name.split("/"), rest).matches
    }
