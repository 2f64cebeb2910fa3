"""Files by path or URL. Whatever fails raises OSError, which `naming` words for the user."""

import contextlib
import functools
import importlib
import io
import os
import re
import shutil
import threading
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions

from ...base.errors import BeamcountError, UsageError
from .other_stores import BeamStore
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


def open_file(path: str) -> BinaryIO:
    if not is_remote(path):
        return open(path, "rb", io.DEFAULT_BUFFER_SIZE)  # Given, Python asks the system less.
    with _located(path) as (store, key):
        return io.BufferedReader(RangeReader(store, key))


def create(path: str) -> contextlib.AbstractContextManager[BinaryIO]:
    """Opens a new file to write. A local folder has to be there already."""
    if not is_remote(path):
        return open(path, "wb")
    with _located(path) as (store, key):
        return store.create(key)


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
        return store.known_size(key)


def exists(path: str) -> bool:
    """Whether this is a file."""
    if not is_remote(path):
        return os.path.isfile(path)
    with _located(path) as (store, key):
        return bool(key) and not key.endswith("/") and store.size(key) is not None


def files_below(folder: str, start: str = "") -> dict[str, int]:
    """The size of each file at any depth, by its path from the folder, if that has this start."""
    if not is_remote(folder):
        paths = [join(parent, name) for parent, _, names in os.walk(folder) for name in names]
        names = {os.path.relpath(path, folder): path for path in paths}
        return {name: os.lstat(names[name]).st_size for name in names if name.startswith(start)}
    with _located(join(folder, "")) as (store, prefix):
        return {
            key.removeprefix(prefix): size
            for key, size in store.sizes(prefix + start)
            if not key.endswith("/")  # A console's placeholder for a folder.
        }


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
        os.rename(folder, f"{folder}-ended")
        folder += "-ended"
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
