"""A pipeline's temporary files."""

import contextlib
import fcntl
import glob
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterator
from typing import IO

import apache_beam as beam

from ..base.per_pipeline import PerPipeline
from ..base.workers import Workers
from .stores import storage

KEEP = "keep"  # In a staging folder, from the moment when its files may be the only result.
ENDED = "ended"  # In a staging folder that is about to go.
CLAIM = "claim-"
_LOCK = ".lock"


class Scratch(PerPipeline):
    spills_here = False  # Whether all steps run in this process, and can share its open files.
    shared_folder: str | None = None  # For workers in other processes of this machine.

    def __init__(self) -> None:
        super().__init__()
        self.cleanup = contextlib.ExitStack()
        self.spill_files: dict[int, IO[bytes]] = {}
        self._lock = threading.RLock()
        self._folder: str | None = None

    def prepare(self, pipeline: beam.Pipeline) -> None:
        workers = Workers.of(pipeline)
        self.spills_here = workers.local and not workers.subprocesses
        if workers.local:  # A job on a cluster may outlive this process.
            weakref.finalize(pipeline, self.cleanup.close)
        if workers.subprocesses:
            self.shared_folder = self.new_folder()

    def travelling(self) -> dict[str, object]:
        return {"shared_folder": self.shared_folder}

    def close(self) -> None:
        with self._lock:
            self.cleanup.close()

    def new_folder(self) -> str:
        """An empty temporary folder, private to the user."""
        with writing_temporary_file():
            if self._folder is None:
                self._folder = self.cleanup.enter_context(private_folder(tempfile.gettempdir()))
            return tempfile.mkdtemp(dir=self._folder)

    def holds(self, path: str) -> bool:
        return self._folder is not None and path.startswith(os.path.join(self._folder, ""))

    def spill_file(self) -> tuple[int, IO[bytes]]:
        """A file with no name, which not even `kill -9` leaves behind. Each thread has its own."""
        thread = threading.get_ident()
        if thread not in self.spill_files:
            self.spill_files[thread] = tempfile.TemporaryFile(buffering=2**16)  # noqa: SIM115
            weakref.finalize(self, _close_quietly, self.spill_files[thread])
        return thread, self.spill_files[thread]


def writing_temporary_file(parent: str = "") -> contextlib.AbstractContextManager[None]:
    return storage.naming("write a temporary file in", parent or tempfile.gettempdir())


@contextlib.contextmanager
def private_folder(parent: str, prefix: str = ".beamcount-") -> Iterator[str]:
    """A hidden folder that goes at the end or, if the process is killed, when the next is made."""
    earlier = f"{glob.escape(os.path.join(parent, prefix))}*"
    for half_deleted in glob.glob(earlier + storage.GOING):
        shutil.rmtree(half_deleted, ignore_errors=True)
    for lock_path in glob.glob(f"{earlier}/{_LOCK}"):
        with contextlib.suppress(OSError), open(lock_path, "r+b") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            discard(os.path.dirname(lock_path))
    folder = tempfile.mkdtemp(prefix=prefix, dir=parent)
    try:
        with open(os.path.join(folder, "unlocked"), "wb") as lock:
            with contextlib.suppress(OSError):  # With no locks here, nobody sweeps this folder.
                fcntl.flock(lock, fcntl.LOCK_EX)
                os.rename(lock.name, os.path.join(folder, _LOCK))
            yield folder
    finally:
        discard(folder)


def discard(folder: str) -> None:
    """Deletes a temporary folder, unless it has KEEP or that cannot be told. Never fails.

    A commit may be under way. It writes KEEP and then looks for ENDED, and this does the reverse,
    so at least one of the two sees the other.
    """
    remote = storage.is_remote(folder)
    with contextlib.suppress(OSError):
        if not remote or storage.files_below(folder):
            with contextlib.suppress(OSError):
                storage.write(storage.join(folder, ENDED), b"")
        names = set(storage.files_below(folder) if remote else os.listdir(folder)) - {ENDED}
        if KEEP in names:  # No retry will come, so other runs need not wait for it.
            storage.delete([storage.join(folder, n) for n in names if n.startswith(CLAIM)])
            return
        if remote:  # A local folder goes in one step.
            storage.delete([storage.join(folder, name) for name in names])
        storage.delete_folder(folder)


def _close_quietly(file: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # A full disk has been reported already.
        file.close()
