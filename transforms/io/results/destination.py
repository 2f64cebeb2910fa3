"""An output folder or file, and how a result comes to be there all at once."""

import contextlib
import ctypes
import errno
import functools
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import apache_beam as beam

from ...base.errors import UsageError
from ..files.finding import MANIFEST, File
from ..files.inputs import Inputs
from ..scratch import KEEP
from ..stores import storage
from .staging import STAGING, Staged, new_staging

_OF_A_RESULT = re.compile(r"(\.?)(part-([rm]-)?\d{5}(\.\w+)?|_SUCCESS)(?(1)(\.crc)?)")


def check_folder(name: str, overwrite: bool, inputs: list[File]) -> None:
    """Refuses a folder that a result must not be written to."""
    remote = storage.is_remote(name)
    with storage.naming("write to", name, UsageError):
        if _is_no_folder(name):
            raise UsageError(f"the output {name} is not a folder")
        found = _contents(name)
        inside = storage.join(name if remote else os.path.realpath(name), "")
        real_folder = functools.cache(os.path.realpath)  # Many files have the same one.
        for file in inputs if found else ():
            if (file.path if remote else _real_path(file.path, real_folder)).startswith(inside):
                raise UsageError(f"the output folder {name} holds the input {file.name}")
    if other := next((entry for entry in found if not _OF_A_RESULT.fullmatch(entry)), None):
        raise UsageError(
            f"{name} holds {other}, which is no part of a result: "
            "name another output folder (`overwrite` replaces only results)"
        )
    if found and not overwrite:
        raise UsageError(f"{name} holds a result already: give `overwrite` to replace it")


def _real_path(path: str, real_folder: Callable[[str], str]) -> str:
    if os.path.islink(path):
        return os.path.realpath(path)
    folder, base = os.path.split(path)
    return os.path.join(real_folder(folder), base)


def check_file(name: str, overwrite: bool, inputs: list[File]) -> None:
    """Refuses a name that a result of one file must not be written to."""
    remote = storage.is_remote(name)
    with storage.naming("write to", name, UsageError):
        if name.endswith("/") or (_contents(name) if remote else os.path.isdir(name)):
            raise UsageError(f"the output {name} is a folder, not a file")
        if not storage.exists(name):
            if not remote and os.path.exists(name):
                raise UsageError(f"the output {name} is not a regular file")
            return
        for file in inputs:
            if file.path == name or (not remote and _is_linked(name, file.path)):
                raise UsageError(f"the output {name} is the input {file.name}")
    if not overwrite:
        raise UsageError(f"{name} exists already: give `overwrite` to replace it")


@dataclass(frozen=True)
class FileDestination(Staged):
    """A result that is one file, with no marker."""

    path: str

    @classmethod
    def prepare(cls, name: str, overwrite: bool, pipeline: beam.Pipeline) -> "FileDestination":
        check_file(name, overwrite, Inputs.of(pipeline).files)
        path = name if storage.is_remote(name) else os.path.realpath(name)
        # Runs that write other files of the same folder must not see each other's claims.
        prefix = f"{STAGING}{zlib.crc32(os.fsencode(path)):08x}"
        with storage.naming("write to", name, UsageError):
            staging = new_staging(path.rpartition("/")[0] or "/", prefix, pipeline)
        return cls(name, staging, overwrite, prefix, path)

    def publish(self, parts: dict[str, str], marker: bytes) -> None:
        """Gives the one staged file its name. A runner may call this again after any failure."""
        (part,) = parts.values()
        with storage.naming("write to", self.name):
            if not storage.exists(part):
                if not storage.exists(self.path):
                    raise self._removed()
            elif storage.is_remote(part):
                with self._replacing({part: self.path}, self._check):
                    storage.move(part, self.path)
            elif not _is_linked(part, self.path):
                self._link(part)
            storage.delete_folder(self.staging)

    def _check(self) -> None:
        check_file(self.name, self.overwrite, [])

    def _link(self, part: str) -> None:
        try:
            os.link(part, self.path)  # Unlike a rename, this never replaces a file.
        except OSError:
            self._check()
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(self.path, part)
            _flush(part)
            os.replace(part, self.path)


@dataclass(frozen=True)
class Destination(Staged):
    """A result that is a folder of parts, with a marker."""

    folder: str

    @classmethod
    def prepare(cls, name: str, overwrite: bool, pipeline: beam.Pipeline) -> "Destination":
        check_folder(name, overwrite, Inputs.of(pipeline).files)
        if storage.is_remote(name):
            return cls(name, new_staging(name, STAGING, pipeline), overwrite, STAGING, name)
        folder = os.path.realpath(name)
        parent = os.path.dirname(folder)
        # Such a folder cannot be replaced whole, so its files are, as on an object store.
        fixed = os.path.isdir(folder) and (
            os.path.ismount(folder) or folder == os.getcwd() or not os.access(parent, os.W_OK)
        )
        with storage.naming("write to", name, UsageError):
            staging = new_staging(folder if fixed else parent, STAGING, pipeline)
        return cls(name, staging, overwrite, STAGING, folder)

    def publish(self, parts: dict[str, str], marker: bytes) -> None:
        """Gives staged files their names. A runner may call this again after any failure."""
        with storage.naming("write to", self.name):
            staged = self._staged()
            waiting = {
                name: path
                for name, path in parts.items()
                if path in staged and not _is_linked(path, storage.join(self.folder, name))
            }
            if waiting or not self._has(marker):
                if waiting != parts and self._in_staging(KEEP) not in staged:
                    raise self._removed()
                if self.staging.startswith(storage.join(self.folder, "")):
                    self._replace_files(parts, waiting, marker)
                else:
                    self._replace_folder(parts, marker)
            storage.delete_folder(self.staging)

    def _check(self) -> None:
        check_folder(self.folder, self.overwrite, [])

    def _has(self, marker: bytes) -> bool:
        path = storage.join(self.folder, MANIFEST)
        with contextlib.suppress(FileNotFoundError), storage.open_file(path) as file:
            return file.read() == marker
        return False

    def _replace_folder(self, parts: dict[str, str], marker: bytes) -> None:
        result = self.new_path()
        os.mkdir(result)
        for name, path in parts.items():
            try:
                os.link(path, os.path.join(result, name))  # Not moved: a retry needs it.
            except OSError:
                shutil.copyfile(path, os.path.join(result, name))
        storage.write(os.path.join(result, MANIFEST), marker)
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(self.folder, result)
        try:
            os.rename(result, self.folder)
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
            self._check()
            for name in parts:
                _flush(os.path.join(result, name))
            self._exchange(result)

    def _exchange(self, result: str) -> None:
        library, paths = ctypes.CDLL(None), (os.fsencode(result), os.fsencode(self.folder))
        here, exchange = -100, 2  # AT_FDCWD, and RENAME_EXCHANGE or macOS's RENAME_SWAP.
        if hasattr(library, "renameat2"):
            failed = library.renameat2(here, paths[0], here, paths[1], exchange)
        else:
            failed = not hasattr(library, "renamex_np") or library.renamex_np(*paths, exchange)
        if failed:  # As on NFS. Between these steps the old result is safe under another name.
            old = f"{self.folder}.old-{uuid.uuid4().hex[:8]}"
            os.rename(self.folder, old)
            os.rename(result, self.folder)
            shutil.rmtree(old)

    def _replace_files(self, parts: dict[str, str], waiting: dict[str, str], marker: bytes) -> None:
        # Not under its own name, which would make the staging folder look like a result.
        new, inside = {**parts, MANIFEST: self._in_staging("marker")}, storage.join(self.folder, "")
        storage.write(new[MANIFEST], marker)
        moves = {path: inside + name for name, path in new.items()}
        with self._replacing(moves, self._check) as first:
            old = set(_contents(self.folder)) - (set() if first else set(parts))
            storage.delete([inside + name for name in old & {MANIFEST}])
            storage.delete([inside + name for name in old - {MANIFEST}])
            for name, path in new.items():
                if name in waiting or not storage.exists(inside + name):
                    storage.move(path, inside + name)


def _flush(path: str) -> None:
    """An old result must not go before the new one is on disk."""
    with open(path, "rb") as file:
        os.fsync(file.fileno())


def _is_no_folder(name: str) -> bool:
    if storage.is_remote(name):
        return storage.exists(name) and storage.size(name) > 0
    return not name or (os.path.lexists(name) and not os.path.isdir(name))


def _is_linked(path: str, target: str) -> bool:
    return os.path.exists(target) and os.path.samefile(path, target)


def _contents(folder: str) -> list[str]:
    if storage.is_remote(folder):
        names = list(storage.files_below(folder))
    else:
        entries = os.scandir(folder) if os.path.isdir(folder) else ()
        names = [entry.name + "/" * entry.is_dir() for entry in entries]
    return sorted(name for name in names if not name.startswith(STAGING))
