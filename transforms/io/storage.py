"""Files by path or URL, through Beam's FileSystems."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa
from apache_beam.io.filesystem import BeamIOError, CompressionTypes
from apache_beam.io.filesystems import FileSystems

from beamcount.transforms.errors import BeamcountError, UsageError

_EXTRAS = {"gs": "gcp", "s3": "aws", "hdfs": "hdfs"}
_MIME_TYPE = "application/octet-stream"


def is_remote(path: str) -> bool:
    return bool(re.match(r"[A-Za-z][-A-Za-z0-9+.]+://", path))


def as_path(path: str | os.PathLike[str]) -> str:
    return os.fspath(path).removeprefix("file://")


def join(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}"


@contextlib.contextmanager
def naming(action: str, name: str, kind: type[BeamcountError] = BeamcountError) -> Iterator[None]:
    """Words a file system's failure as "cannot {action} {name}: {why}"."""
    try:
        yield
    except BeamIOError as error:
        why = next(iter((error.exception_details or {}).values()), error)
        raise kind(f"cannot {action} {name}: {why}") from error
    except OSError as error:
        raise kind(f"cannot {action} {name}: {error.strerror or error}") from error


def open_file(path: str) -> BinaryIO:
    # Beam's own decompression takes a cut file for a whole one.
    return _system(path).open(path, _MIME_TYPE, CompressionTypes.UNCOMPRESSED)


def create(path: str) -> BinaryIO:
    """Opens a new file to write. A local folder has to be there already."""
    if not is_remote(path):
        return open(path, "wb")
    return _system(path).create(path, _MIME_TYPE, CompressionTypes.UNCOMPRESSED)


def read_whole(path: str) -> pa.Buffer:
    if not is_remote(path):
        with pa.memory_map(path) as file:
            return file.read_buffer()
    with open_file(path) as file:
        return pa.py_buffer(file.read())


def size(path: str) -> int:
    return _system(path).size(path)


def exists(path: str) -> bool:
    return _system(path).exists(path)


def files_below(folder: str) -> dict[str, int]:
    """The size of each file at any depth, by its path from the folder."""
    if not is_remote(folder):
        paths = [join(parent, name) for parent, _, names in os.walk(folder) for name in names]
        return {os.path.relpath(path, folder): os.lstat(path).st_size for path in paths}
    prefix = join(folder, "")
    return {
        file.path.removeprefix(prefix): file.size_in_bytes
        for file in _system(folder)._list(prefix)
        if not file.path.endswith("/")  # A console's placeholder for a folder.
    }


def move(source: str, target: str) -> None:
    _system(source).rename([source], [target])


def delete(paths: list[str]) -> None:
    if paths:
        _system(paths[0]).delete(paths)


def delete_folder(folder: str) -> None:
    if is_remote(folder):
        delete([join(folder, name) for name in files_below(folder)])
    else:
        shutil.rmtree(folder, ignore_errors=True)


def _system(path: str) -> Any:
    if not is_remote(path):
        return FileSystems.get_filesystem("/")
    scheme = path.partition("://")[0]
    try:
        return FileSystems.get_filesystem(path)
    except (ValueError, ImportError) as error:
        if scheme not in _EXTRAS:
            raise UsageError(f"{path}: {scheme}:// is not a known kind of storage") from error
        raise UsageError(
            f"{path} needs the {_EXTRAS[scheme]} extra: "
            f"in beamcount's checkout, run pip install '.[{_EXTRAS[scheme]}]'"
        ) from error
