"""Google Cloud Storage."""

import shutil
from collections.abc import Iterator
from typing import Any, BinaryIO

import google.auth
from apache_beam.io.gcp import gcsio
from apache_beam.options.pipeline_options import GoogleCloudOptions
from google.api_core.exceptions import Forbidden, GoogleAPIError, NotFound, Unauthorized
from google.auth.exceptions import DefaultCredentialsError, GoogleAuthError
from google.cloud.storage.exceptions import DataCorruption, InvalidResponse
from google.cloud.storage.retry import DEFAULT_RETRY
from requests import RequestException

from .store import UPLOAD_CHUNK_BYTES, Entry, Store

NO_CREDENTIALS = "no Google credentials were found: run `gcloud auth application-default login`"
_DELETES_AT_ONCE = 100


def has_credentials() -> bool:
    """Beam would look again and again, for half a minute."""
    try:
        google.auth.default()
    except DefaultCredentialsError:
        return False
    return True


class Bucket(Store):
    errors = (GoogleAPIError, GoogleAuthError, DataCorruption, InvalidResponse, RequestException)

    def __init__(self, name: str, options: Any) -> None:
        # A public bucket can be read with no credentials.
        self._signed_in = not options.view_as(GoogleCloudOptions).no_auth and has_credentials()
        self._bucket = gcsio.create_storage_client(options, self._signed_in).bucket(name)

    def stat(self, key: str) -> Entry | None:
        blob = self._bucket.get_blob(key)
        return blob and _entry(blob)

    def listing(self, prefix: str, *, deep: bool) -> Iterator[Entry]:
        blobs = self._bucket.list_blobs(prefix=prefix, delimiter=None if deep else "/")
        try:
            yield from map(_entry, blobs)
        except NotFound as error:
            raise OSError("The specified bucket does not exist") from error
        yield from (Entry(folder, True) for folder in blobs.prefixes)

    def read(self, key: str, start: int, end: int) -> tuple[bytes, str | None]:
        blob = self._bucket.blob(key)
        data = blob.download_as_bytes(start=start, end=end - 1, raw_download=True, checksum=None)
        return data, blob.generation and str(blob.generation)

    def write(self, key: str, stream: BinaryIO) -> None:
        with self._bucket.blob(key).open("wb", chunk_size=UPLOAD_CHUNK_BYTES) as upload:
            shutil.copyfileobj(stream, upload)
            upload.close()  # In here, a failure ends the upload. Else it is tried again when freed.

    def move(self, source: str, target: str) -> None:
        old, new, token = self._bucket.blob(source), self._bucket.blob(target), None
        while token := new.rewrite(old, token, retry=DEFAULT_RETRY)[0]:
            pass
        self.delete([source])

    def delete(self, keys: list[str]) -> None:
        for at in range(0, len(keys), _DELETES_AT_ONCE):
            some = keys[at : at + _DELETES_AT_ONCE]
            try:
                with self._bucket.client.batch():
                    self._bucket.delete_blobs(some)
            except self.errors:  # Only single requests are retried.
                self._bucket.delete_blobs(some, on_error=lambda _: None, retry=DEFAULT_RETRY)

    def explain(self, error: Any) -> str:
        if not self._signed_in and isinstance(error, GoogleAuthError | Unauthorized | Forbidden):
            return NO_CREDENTIALS
        details = getattr(error, "errors", None)
        return (details and details[0].get("message")) or str(error)


def _entry(blob: Any) -> Entry:
    compression = ".gz" if blob.content_encoding == "gzip" else None
    return Entry(blob.name, False, blob.size, str(blob.generation), compression)
