"""What one pipeline keeps in the process that built it: temporary files, listings and progress."""

import contextlib
import fcntl
import glob
import os
import shutil
import tempfile
import threading
import uuid
import weakref
from collections.abc import Iterator
from typing import IO, Any, ClassVar

from apache_beam.options.pipeline_options import DirectOptions

from beamcount.transforms.errors import BeamcountError
from beamcount.transforms.io import storage
from beamcount.transforms.io.finding import File
from beamcount.transforms.memory import cores

_LOCAL_RUNNERS = {"FnApiRunner", "SwitchingDirectRunner", "BundleBasedDirectRunner"}
_LOCK = ".lock"


class Workspace:
    """Workers find it by its token if they run in the same process, and do without if not.

    For workers in other processes of this machine, the token is the path of a temporary folder.
    """

    _by_pipeline: ClassVar[weakref.WeakKeyDictionary[Any, "Workspace"]] = (
        weakref.WeakKeyDictionary()
    )
    _by_token: ClassVar[weakref.WeakValueDictionary[str, "Workspace"]] = (
        weakref.WeakValueDictionary()
    )

    def __init__(self, *, local: bool, subprocesses: bool = False, bundles: int = 1) -> None:
        self.local = local
        self.workers = max(cores(), bundles)  # Of a local run, in all.
        self._bundles = bundles  # That Beam runs at once.
        self.listings: list[list[File]] = []
        self.bytes_read = 0
        self.failure: BeamcountError | None = None
        self.lock = threading.RLock()
        self.cleanup = contextlib.ExitStack()
        self.spill_files: dict[int, IO[bytes]] = {}
        self._folder: str | None = None
        if local:  # A job on a cluster may outlive this process.
            weakref.finalize(self, self.cleanup.close)
        if local and subprocesses:
            with storage.naming("write a temporary file in", tempfile.gettempdir()):
                self.token = self.new_folder()
        else:
            self.token = uuid.uuid4().hex

    @classmethod
    def of(cls, pipeline: Any) -> "Workspace":
        if pipeline not in cls._by_pipeline:
            runners = {kind.__name__ for kind in type(pipeline.runner).__mro__}
            direct = pipeline.options.view_as(DirectOptions)
            workspace = cls(
                local=bool(runners & _LOCAL_RUNNERS),
                subprocesses=direct.direct_running_mode == "multi_processing",
                bundles=direct.direct_num_workers or cores(),
            )
            cls._by_pipeline[pipeline] = cls._by_token[workspace.token] = workspace
        return cls._by_pipeline[pipeline]

    @classmethod
    def find(cls, token: str | None) -> "Workspace | None":
        return cls._by_token.get(token or "")

    @classmethod
    def all(cls) -> list["Workspace"]:
        return list(cls._by_token.values())

    @classmethod
    @contextlib.contextmanager
    def noting_failure(cls, token: str) -> Iterator[None]:
        """The local runner reports one worker's failure only when the others have finished."""
        try:
            yield
        except BeamcountError as error:
            if (workspace := cls.find(token)) and workspace.local:
                workspace.failure = BeamcountError(*error.args)
            raise

    @classmethod
    def note_read(cls, token: str | None, size: int) -> None:
        if workspace := cls.find(token):
            workspace.bytes_read += size

    @property
    def threads(self) -> int:
        """For each bundle. A cluster has a bundle for each core already."""
        return self.workers // self._bundles if self.local else 1

    @property
    def inputs(self) -> list[File]:
        return [file for listing in self.listings for file in listing]

    def close(self) -> None:
        with self.lock:
            self.cleanup.close()

    def new_folder(self) -> str:
        """An empty temporary folder, private to the user."""
        if self._folder is None:
            self._folder = self.cleanup.enter_context(private_folder(tempfile.gettempdir()))
        return tempfile.mkdtemp(dir=self._folder)

    def spill_file(self) -> tuple[int, IO[bytes]]:
        """A file with no name, which not even `kill -9` leaves behind. Each thread has its own."""
        thread = threading.get_ident()
        if thread not in self.spill_files:
            self.spill_files[thread] = tempfile.TemporaryFile(buffering=2**16)  # noqa: SIM115
            weakref.finalize(self, _close_quietly, self.spill_files[thread])
        return thread, self.spill_files[thread]


@contextlib.contextmanager
def private_folder(parent: str, prefix: str = ".beamcount-") -> Iterator[str]:
    """A hidden folder that goes at the end or, if the process is killed, when the next is made."""
    for lock_path in glob.glob(f"{glob.escape(os.path.join(parent, prefix))}*/{_LOCK}"):
        with contextlib.suppress(OSError), open(lock_path, "r+b") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(os.path.dirname(lock_path))
    folder = tempfile.mkdtemp(prefix=prefix, dir=parent)
    try:
        with open(os.path.join(folder, "unlocked"), "wb") as lock:
            with contextlib.suppress(OSError):  # With no locks here, nobody sweeps this folder.
                fcntl.flock(lock, fcntl.LOCK_EX)
                os.rename(lock.name, os.path.join(folder, _LOCK))
            yield folder
    finally:
        storage.delete_folder(folder)


def _close_quietly(file: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # A full disk has been reported already.
        file.close()
