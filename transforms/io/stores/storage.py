"""Files by path or URL. Whatever fails raises OSError, which `naming` words for the user."""

import collections
import contextlib
import functools
import importlib
import io
import os
import re
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions

from ...base.errors import BeamcountError, UsageError
from .other_stores import BeamStore
from .store import Entry as Entry
from .store import RangeReader, Store


class _Kind(NamedTuple):
    extra: str
    module: str
    store: str


_KINDS = {
    "gs": _Kind("gcp", "gcs", "Bucket"),
    "s3": _Kind("aws", "s3", "Bucket"),
    "hdfs": _Kind("hdfs", "webhdfs", "NameNode"),
}
GOING = "-ended"  # After the name of a local folder that is being deleted.
_URL = re.compile(r"([A-Za-z][-A-Za-z0-9+.]+)://([^/]*)/?(.*)", re.DOTALL)
_connecting = threading.Lock()


def is_remote(path: str) -> bool:
    return bool(_URL.match(path))


def as_path(path: str | os.PathLike[str]) -> str:
    return os.fspath(path).removeprefix("file://")


def join(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}"


def extra_for(path: str) -> str | None:
    """The extra of our package that has the client for this path."""
    url = _URL.match(path)
    return _KINDS[url[1]].extra if url and url[1] in _KINDS else None


def missing_extra(what: str, extra: str) -> UsageError:
    return UsageError(
        f"{what} needs the {extra} extra: in beamcount's checkout, run pip install '.[{extra}]'"
    )


@contextlib.contextmanager
def naming(action: str, name: str, kind: type[BeamcountError] = BeamcountError) -> Iterator[None]:
    """Words a file system's failure as "cannot {action} {name}: {why}"."""
    try:
        yield
    except OSError as error:
        raise kind(f"cannot {action} {name}: {error.strerror or error}") from error


def open_file(path: str, version: str | None = None) -> BinaryIO:
    """Reading a remote file fails once it is not of this version, or of the one that is opened."""
    if not is_remote(path):
        return open(path, "rb", io.DEFAULT_BUFFER_SIZE)  # Given, Python asks the system less.
    with _located(path) as (store, key):
        return io.BufferedReader(RangeReader(store, key, version))


def create(path: str) -> contextlib.AbstractContextManager[BinaryIO]:
    """Opens a new file to write. A local folder has to be there already."""
    if not is_remote(path):
        return open(path, "wb")
    with _located(path) as (store, key):
        return store.create(key)


def write(path: str, content: bytes) -> None:
    with create(path) as file:
        file.write(content)


def read_whole(path: str) -> pa.Buffer:
    if not is_remote(path):
        with pa.memory_map(path) as file:
            return file.read_buffer()
    with open_file(path) as file:
        return pa.py_buffer(file.read())


def size(path: str) -> int:
    if not is_remote(path):
        return os.path.getsize(path)
    with _located(path) as (store, key):
        return store.existing(key).size


def exists(path: str) -> bool:
    """Whether this is a file."""
    return bool(stat(path)) if is_remote(path) else os.path.isfile(path)


def stat(url: str) -> Entry | None:
    """A remote file. None for a folder, as for nothing."""
    with _located(url) as (store, key):
        entry = store.stat(key) if key and not key.endswith("/") else None
    return entry and entry._replace(name=key.rpartition("/")[2])


def entries(folder: str, start: str = "") -> list[Entry]:
    """The files and folders right in a remote folder whose names have this start, in order."""
    return sorted(_by_folder(_listing(folder, start, deep=False))[""].values())


def subtree(root: str) -> Callable[[str, str], list[Entry]]:
    """Like `entries`, for a walk of all that is below `root`: a bucket is listed only once."""
    with _located(root) as (store, _):
        if not store.flat:
            return entries
    folders = _by_folder(_listing(root, "", deep=True))

    def listed(folder: str, start: str = "") -> list[Entry]:
        found = folders[join(folder, "").removeprefix(join(root, ""))].values()
        return sorted(entry for entry in found if entry.name.startswith(start))

    return listed


def _listing(folder: str, start: str, *, deep: bool) -> Iterator[Entry]:
    """Each is named by its path from the folder."""
    with _located(join(folder, "")) as (store, prefix):
        for entry in store.listing(prefix + start, deep=deep):
            name = entry.name.removeprefix(prefix)
            if name == "/" and entry.is_folder:  # Keys with two slashes in a row.
                yield from _listing(folder, name, deep=True)
            elif entry.is_folder or not entry.name.endswith("/"):  # Or else a folder's placeholder.
                yield entry._replace(name=name)


def _by_folder(found: Iterable[Entry]) -> dict[str, dict[tuple[str, bool], Entry]]:
    folders: dict[str, dict[tuple[str, bool], Entry]] = collections.defaultdict(dict)
    for entry in found:
        *parents, name = re.findall(r"(/*[^/]+)/?", entry.name)
        folder = ""
        for parent in parents:
            folders[folder][parent, True] = Entry(parent, True)
            folder += f"{parent}/"
        folders[folder][name, entry.is_folder] = entry._replace(name=name)
    return folders


def files_below(folder: str, start: str = "") -> dict[str, int]:
    """The size of each file at any depth, by its path from the folder, if that has this start."""
    if not is_remote(folder):
        paths = [join(parent, name) for parent, _, names in os.walk(folder) for name in names]
        names = {os.path.relpath(path, folder): path for path in paths}
        return {name: os.lstat(names[name]).st_size for name in names if name.startswith(start)}
    return {entry.name: entry.size for entry in _listing(folder, start, deep=True)}


def move(source: str, target: str) -> None:
    """Within one bucket or file system."""
    if not is_remote(source):
        os.replace(source, target)
        return
    with _located(source) as (store, key):
        store.move(key, _key(target))


def delete(paths: list[str]) -> None:
    """Files of one bucket or file system, which may be gone already."""
    if paths and is_remote(paths[0]):
        with _located(paths[0]) as (store, _):
            store.delete([_key(path) for path in paths])
        return
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            os.remove(path)


def delete_folder(folder: str) -> None:
    """For temporary files, so it never fails."""
    if is_remote(folder):
        with contextlib.suppress(OSError), _located(folder) as (store, key):
            store.delete_folder(key)
        return
    # Workers may still be writing. Under another name, the folder gets no new files.
    with contextlib.suppress(OSError):
        os.rename(folder, folder + GOING)
        folder += GOING
    shutil.rmtree(folder, ignore_errors=True)


def _key(path: str) -> str:
    return _URL.sub(r"\3", path)


@contextlib.contextmanager
def _located(path: str) -> Iterator[tuple[Store, str]]:
    scheme, place, key = _URL.findall(path)[0]
    if not re.fullmatch(r"\w([-.\w]*\w)?(:\d+)?", place):
        raise UsageError(f"{path} needs a bucket or a host after {scheme}://")
    try:
        with _connecting:
            # Beam keeps the pipeline's options here, in its workers too.
            store = _connect(scheme, place, FileSystems._pipeline_options)
    except ImportError as error:
        raise missing_extra(path, _KINDS[scheme].extra) from error
    with store.as_os_errors():
        yield store, key


@functools.lru_cache(32)
def _connect(scheme: str, place: str, options: Any) -> Store:
    if not (kind := _KINDS.get(scheme)):
        try:
            return BeamStore(f"{scheme}://{place}/")
        except (ValueError, ImportError) as error:
            raise UsageError(f"{scheme}:// is not a known kind of storage here") from error
    module = importlib.import_module(f".{kind.module}", __package__)
    return getattr(module, kind.store)(place, options or PipelineOptions([]))
