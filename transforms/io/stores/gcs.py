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
from requests import RequestException

from .store import UPLOAD_CHUNK_BYTES, Store

NO_CREDENTIALS = "no Google credentials were found: run `gcloud auth application-default login`"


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
        client = gcsio.create_storage_client(options, self._signed_in)
        self._bucket, self._batches = client.bucket(name), gcsio.GcsIO(client, options)

    def size(self, key: str) -> int | None:
        blob = self._bucket.get_blob(key)
        return blob and blob.size

    def sizes(self, prefix: str) -> Iterator[tuple[str, int]]:
        try:
            yield from ((blob.name, blob.size) for blob in self._bucket.list_blobs(prefix=prefix))
        except NotFound as error:
            raise OSError("The specified bucket does not exist") from error

    def read(self, key: str, start: int, end: int) -> bytes:
        blob = self._bucket.blob(key)
        return blob.download_as_bytes(start=start, end=end - 1, raw_download=True, checksum=None)

    def write(self, key: str, stream: BinaryIO) -> None:
        with self._bucket.blob(key).open("wb", chunk_size=UPLOAD_CHUNK_BYTES) as upload:
            shutil.copyfileobj(stream, upload)

    def move(self, source: str, target: str) -> None:
        old, new, token = self._bucket.blob(source), self._bucket.blob(target), None
        while token := new.rewrite(old, token)[0]:
            pass
        self.delete([source])

    def delete(self, keys: list[str]) -> None:
        urls = [f"gs://{self._bucket.name}/{key}" for key in keys]
        for url, status in self._batches.delete_batch(urls):
            if status:
                raise OSError(f"deleting {url} gave HTTP status {status}")

    def explain(self, error: Any) -> str:
        if not self._signed_in and isinstance(error, GoogleAuthError | Unauthorized | Forbidden):
            return NO_CREDENTIALS
        details = getattr(error, "errors", None)
        return (details and details[0].get("message")) or str(error)
