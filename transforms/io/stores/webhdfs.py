"""HDFS, through the HTTP port of its name node."""

import os
import posixpath
from collections.abc import Iterator
from typing import Any, BinaryIO

from apache_beam.options.pipeline_options import HadoopFileSystemOptions
from hdfs import HdfsError, InsecureClient
from requests import RequestException
from urllib3.exceptions import HTTPError

from ...base.limits import MIB
from .store import Store

_DEFAULT_PORT = 9870
_TIMEOUT_SECONDS = 10, 300  # To connect, and to wait for a byte.


class NameNode(Store):
    errors = (HdfsError, RequestException, HTTPError)

    def __init__(self, address: str, options: Any) -> None:
        self._address = address if ":" in address else f"{address}:{_DEFAULT_PORT}"
        user = options.view_as(HadoopFileSystemOptions).hdfs_user or os.getenv("HADOOP_USER_NAME")
        self._client = InsecureClient(f"http://{self._address}", user, timeout=_TIMEOUT_SECONDS)

    def size(self, key: str) -> int | None:
        status = self._unless_missing(self._client.status, key)
        return status["length"] if status and status["type"] == "FILE" else None

    def sizes(self, prefix: str) -> Iterator[tuple[str, int]]:
        folder, start = posixpath.split(prefix)
        for name, status in self._unless_missing(self._client.list, folder, status=True) or ():
            if name.startswith(start):
                key = posixpath.join(folder, name)
                is_file = status["type"] == "FILE"
                yield from [(key, status["length"])] if is_file else self.sizes(f"{key}/")

    def read(self, key: str, start: int, end: int) -> bytes:
        with self._client.read(f"/{key}", start, end - start) as stream:
            return stream.read()

    def write(self, key: str, stream: BinaryIO) -> None:
        self._client.write(f"/{key}", iter(lambda: stream.read(MIB), b""), overwrite=True)

    def move(self, source: str, target: str) -> None:
        if self.size(target) is not None:
            self.known_size(source)  # Or else another attempt has moved it, and it must stay.
            self.delete([target])
        self._client.rename(f"/{source}", f"/{target}")

    def delete(self, keys: list[str]) -> None:
        for key in keys:
            self._client.delete(f"/{key}")

    def delete_folder(self, key: str) -> None:
        self._client.delete(f"/{key}", recursive=True)

    def explain(self, error: Any) -> str:
        if isinstance(error, HdfsError) and "Hadoop IPC port" not in str(error):
            return str(error)
        return (
            f"no answer from WebHDFS at {self._address} or from a data node: "
            f"the URL takes the name node's HTTP port, often {_DEFAULT_PORT}"
        )

    def _unless_missing(self, request: Any, key: str, **arguments: Any) -> Any:
        try:
            return request(f"/{key}", **arguments)
        except HdfsError as error:
            if error.exception == "FileNotFoundException" or "is not a directory" in str(error):
                return None
            raise
