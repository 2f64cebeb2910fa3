"""HDFS, through the HTTP port of its name node."""

import contextlib
import itertools
import os
import posixpath
import time
from collections.abc import Iterator
from typing import Any, BinaryIO

from apache_beam.options.pipeline_options import HadoopFileSystemOptions
from hdfs import HdfsError, InsecureClient
from requests import RequestException, Response, Session
from urllib3.exceptions import HTTPError

from ...base.limits import MIB
from .store import Entry, Store

_DEFAULT_PORT = 9870
_TIMEOUT_SECONDS = 10, 300  # To connect, and to wait for a byte.
_PAUSE_SECONDS = 0.1, 0.2, 0.5, 1, 2, 4, 8  # Between the attempts of a request.


class _Retrying(Session):
    def request(self, *arguments: Any, **named: Any) -> Response:
        for pause in () if isinstance(named.get("data"), Iterator) else _PAUSE_SECONDS:
            with contextlib.suppress(RequestException):
                if not _is_transient(answer := super().request(*arguments, **named)):
                    return answer
            time.sleep(pause)
        return super().request(*arguments, **named)


def _is_transient(answer: Response) -> bool:
    return answer.status_code in (408, 429, 500, 502, 503, 504) or (
        not answer.ok and ("RetriableException" in answer.text or "StandbyException" in answer.text)
    )


class NameNode(Store):
    errors = (HdfsError, RequestException, HTTPError)
    flat = False

    def __init__(self, address: str, options: Any) -> None:
        self._address = address if ":" in address else f"{address}:{_DEFAULT_PORT}"
        user = options.view_as(HadoopFileSystemOptions).hdfs_user or os.getenv("HADOOP_USER_NAME")
        self._client = InsecureClient(
            f"http://{self._address}", user, timeout=_TIMEOUT_SECONDS, session=_Retrying()
        )

    def stat(self, key: str) -> Entry | None:
        status = self._unless_missing(self._client.status, key)
        return _entry(key, status) if status and status["type"] == "FILE" else None

    def listing(self, prefix: str, *, deep: bool) -> Iterator[Entry]:
        folder, start = posixpath.split(prefix)
        for name, status in self._unless_missing(self._client.list, folder, status=True) or ():
            if name.startswith(start):
                key = posixpath.join(folder, name)
                if status["type"] == "FILE":
                    yield _entry(key, status)
                else:
                    yield from (
                        self.listing(f"{key}/", deep=True) if deep else [Entry(f"{key}/", True)]
                    )

    def read(self, key: str, start: int, end: int) -> tuple[bytes, None]:
        with self._client.read(f"/{key}", start, end - start) as stream:
            return stream.read(), None

    def write(self, key: str, stream: BinaryIO) -> None:
        first, rest = stream.read(MIB), iter(lambda: stream.read(MIB), b"")
        data = first if len(first) < MIB else itertools.chain([first], rest)  # Bytes can be resent.
        self._client.write(f"/{key}", data, overwrite=True)

    def move(self, source: str, target: str) -> None:
        if self.stat(target):
            self.existing(source)  # Or else another attempt has moved it, and it must stay.
            self.delete([target])
        try:
            self._client.rename(f"/{source}", f"/{target}")
        except HdfsError:
            if self.stat(source) or not self.stat(target):  # Or else only an answer was lost.
                raise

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


def _entry(key: str, status: dict[str, Any]) -> Entry:
    version = f"{status.get('fileId')}-{status['modificationTime']}-{status['length']}"
    return Entry(key, False, status["length"], version)
