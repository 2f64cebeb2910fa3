"""An output folder or file, and how a result comes to be there all at once."""

import contextlib
import ctypes
import errno
import os
import random
import re
import shutil
import time
import uuid
import zlib
from dataclasses import dataclass

import apache_beam as beam

from ...base.errors import BeamcountError, UsageError
from ...base.workers import Workers
from ..files.finding import File
from ..files.inputs import Inputs
from ..scratch import Scratch, private_folder
from ..stores import storage

MARKER = "_SUCCESS"

_STAGING = ".beamcount-"
_CLEARED = "cleared"  # In the staging folder, once the old result is gone.
_OF_A_RESULT = re.compile(r"(\.?)(part-([rm]-)?\d{5}(\.\w+)?|_SUCCESS)(?(1)(\.crc)?)")
_CLAIM = re.compile(rf"{_STAGING}\w+/claim-(\d+)\S*")
_CLAIM_SECONDS = 3600  # Far longer than a commit takes, so an older claim is a dead run's.


def check_folder(name: str, overwrite: bool, inputs: list[File]) -> None:
    """Refuses a folder that a result must not be written to."""
    remote = storage.is_remote(name)
    with storage.naming("write to", name, UsageError):
        if _is_no_folder(name):
            raise UsageError(f"the output {name} is not a folder")
        found = _contents(name)
        inside = storage.join(name if remote else os.path.realpath(name), "")
        for file in inputs if found else ():
            if (file.path if remote else os.path.realpath(file.path)).startswith(inside):
                raise UsageError(f"the output folder {name} holds the input {file.name}")
    if other := next((entry for entry in found if not _OF_A_RESULT.fullmatch(entry)), None):
        raise UsageError(
            f"{name} holds {other}, which is no part of a result: "
            "name another output folder (`overwrite` replaces only results)"
        )
    if found and not overwrite:
        raise UsageError(f"{name} holds a result already: give `overwrite` to replace it")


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
class _Staged:
    """Workers write files into `staging`, and `publish` makes some of them the result."""

    name: str
    staging: str
    overwrite: bool
    prefix: str  # Of the staging folders of all runs into this destination.

    def new_path(self) -> str:
        """Each attempt of a step writes its own file, so a retry never meets a half-written one."""
        return storage.join(self.staging, uuid.uuid4().hex)

    def _claim(self) -> str:
        """Object stores have no locks. A run goes on if it sees no claim but its own."""
        parent, _, mine = self.staging.rpartition("/")
        for attempt in range(6):
            # Under a new name, so that giving way never drops the claim of an earlier attempt.
            claim = storage.join(self.staging, f"claim-{int(time.time())}-{uuid.uuid4().hex}")
            _write(claim, b"")
            rivals = [
                storage.join(parent, match[0])
                for match in map(_CLAIM.fullmatch, storage.files_below(parent, self.prefix))
                if match
                and not match[0].startswith(mine)
                and time.time() - int(match[1]) < _CLAIM_SECONDS
            ]
            if not rivals:
                return claim
            storage.delete([claim])
            time.sleep(random.uniform(0, 0.2 * 2**attempt))
        raise BeamcountError(
            f"another run is writing to {self.name}: if none is, delete {rivals[0]}"
        )


@dataclass(frozen=True)
class FileDestination(_Staged):
    """A result that is one file, with no marker."""

    path: str

    @classmethod
    def prepare(cls, name: str, overwrite: bool, pipeline: beam.Pipeline) -> "FileDestination":
        check_file(name, overwrite, Inputs.of(pipeline).files)
        path = name if storage.is_remote(name) else os.path.realpath(name)
        # Runs that write other files of the same folder must not see each other's claims.
        prefix = f"{_STAGING}{zlib.crc32(os.fsencode(path)):08x}"
        with storage.naming("write to", name, UsageError):
            staging = _new_staging(path.rpartition("/")[0] or "/", prefix, pipeline)
        return cls(name, staging, overwrite, prefix, path)

    def publish(self, parts: dict[str, str], marker: bytes) -> None:
        """Gives the one staged file its name. A runner may call this again after any failure."""
        (part,) = parts.values()
        with storage.naming("write to", self.name):
            if not storage.exists(part):
                if not storage.exists(self.path):
                    raise BeamcountError(f"the temporary files for {self.name} were removed")
            elif storage.is_remote(part):
                self._move(part)
            elif not _is_linked(part, self.path):
                self._link(part)
            storage.delete_folder(self.staging)

    def _move(self, part: str) -> None:
        claim, checked = self._claim(), storage.join(self.staging, _CLEARED)
        if not storage.exists(checked):  # After that, a file of this name may be our own copy.
            try:
                check_file(self.name, self.overwrite, [])
            except UsageError:
                storage.delete([claim])
                raise
            _write(checked, b"")
        storage.move(part, self.path)

    def _link(self, part: str) -> None:
        try:
            os.link(part, self.path)  # Unlike a rename, this never replaces a file.
        except OSError:
            check_file(self.name, self.overwrite, [])
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(self.path, part)
            _flush(part)
            os.replace(part, self.path)


@dataclass(frozen=True)
class Destination(_Staged):
    """A result that is a folder of parts, with a marker."""

    folder: str

    @classmethod
    def prepare(cls, name: str, overwrite: bool, pipeline: beam.Pipeline) -> "Destination":
        check_folder(name, overwrite, Inputs.of(pipeline).files)
        if storage.is_remote(name):
            return cls(name, _new_staging(name, _STAGING, pipeline), overwrite, _STAGING, name)
        folder = os.path.realpath(name)
        parent = os.path.dirname(folder)
        # Such a folder cannot be replaced whole, so its files are, as on an object store.
        fixed = os.path.isdir(folder) and (
            os.path.ismount(folder) or folder == os.getcwd() or not os.access(parent, os.W_OK)
        )
        with storage.naming("write to", name, UsageError):
            staging = _new_staging(folder if fixed else parent, _STAGING, pipeline)
        return cls(name, staging, overwrite, _STAGING, folder)

    def publish(self, parts: dict[str, str], marker: bytes) -> None:
        """Gives staged files their names. A runner may call this again after any failure."""
        with storage.naming("write to", self.name):
            staged = {storage.join(self.staging, n) for n in storage.files_below(self.staging)}
            waiting = {
                name: path
                for name, path in parts.items()
                if path in staged and not _is_linked(path, storage.join(self.folder, name))
            }
            cleared = storage.join(self.staging, _CLEARED) in staged
            if waiting or not storage.exists(storage.join(self.folder, MARKER)):
                if waiting != parts and not cleared:
                    raise BeamcountError(f"the temporary files for {self.name} were removed")
                if self.staging.startswith(storage.join(self.folder, "")):
                    self._replace_files(parts, waiting, marker, cleared)
                else:
                    self._replace_folder(parts, marker)
            storage.delete_folder(self.staging)

    def _replace_folder(self, parts: dict[str, str], marker: bytes) -> None:
        result = self.new_path()
        os.mkdir(result)
        for name, path in parts.items():
            try:
                os.link(path, os.path.join(result, name))  # Not moved: a retry needs it.
            except OSError:
                shutil.copyfile(path, os.path.join(result, name))
        _write(os.path.join(result, MARKER), marker)
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(self.folder, result)
        try:
            os.rename(result, self.folder)
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
            check_folder(self.folder, self.overwrite, [])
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

    def _replace_files(
        self, parts: dict[str, str], waiting: dict[str, str], marker: bytes, cleared: bool
    ) -> None:
        claim, marker_path = self._claim(), storage.join(self.folder, MARKER)
        if not cleared:
            try:
                check_folder(self.folder, self.overwrite, [])
            except UsageError:
                storage.delete([claim])
                raise
            old = [storage.join(self.folder, name) for name in _contents(self.folder)]
            storage.delete([path for path in old if path == marker_path])
            storage.delete([path for path in old if path != marker_path])
            _write(storage.join(self.staging, _CLEARED), b"")
        for name, path in parts.items():
            target = storage.join(self.folder, name)
            if name in waiting or not storage.exists(target):
                storage.move(path, target)
        _write(staged := self.new_path(), marker)
        storage.move(staged, marker_path)


def _new_staging(parent: str, prefix: str, pipeline: beam.Pipeline) -> str:
    cleanup, remote = Scratch.of(pipeline).cleanup, storage.is_remote(parent)
    if not remote:
        os.makedirs(parent, exist_ok=True)
        if Workers.of(pipeline).local:
            return cleanup.enter_context(private_folder(parent, prefix))
    # Later runs do not sweep this folder away, since its job may outlive this process.
    staging = storage.join(parent, prefix + uuid.uuid4().hex)
    if not remote:
        os.mkdir(staging)
    cleanup.callback(storage.delete_folder, staging)
    return staging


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
    return sorted(name for name in names if not name.startswith(_STAGING))


def _write(path: str, content: bytes) -> None:
    with storage.create(path) as file:
        file.write(content)
