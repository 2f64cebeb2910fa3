"""Amazon S3, and stores that speak its protocol."""

import contextlib
from collections.abc import Iterator
from typing import Any, BinaryIO

from apache_beam.io.aws.clients.s3.boto3_client import Client
from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
from botocore.handlers import disable_signing

from .store import UPLOAD_CHUNK_BYTES, Entry, Store

_TRANSFER = TransferConfig(UPLOAD_CHUNK_BYTES, 4, UPLOAD_CHUNK_BYTES)
_TRANSFER.max_in_memory_upload_chunks = 4
_DELETES_AT_ONCE = 1000


class Bucket(Store):
    errors = (Boto3Error, BotoCoreError, ClientError)

    def __init__(self, name: str, options: Any) -> None:
        self._name, self._signed_in = name, True
        with self.as_os_errors():
            self._client = Client(options).client
            try:
                self._client.generate_presigned_url("list_buckets")  # Signs, and sends nothing.
            except NoCredentialsError:  # A public bucket can be read with none.
                self._signed_in = False
                self._client.meta.events.register_first("choose-signer.s3", disable_signing)

    def stat(self, key: str) -> Entry | None:
        try:
            found = self._client.head_object(Bucket=self._name, Key=key)
        except ClientError as error:
            if _status(error) == 404 or (_status(error) == 403 and self._is_unlisted(key)):
                return None
            raise
        return Entry(key, False, found["ContentLength"], _version(found))

    def _is_unlisted(self, key: str) -> bool:
        """S3 tells a role that may list only under a prefix that any absent key is forbidden."""
        for prefix in (key, f"{key}/"):
            with contextlib.suppress(ClientError):
                page = self._client.list_objects_v2(Bucket=self._name, Prefix=prefix, MaxKeys=1)
                return all(item["Key"] != key for item in page.get("Contents", ()))
        return False

    def listing(self, prefix: str, *, deep: bool) -> Iterator[Entry]:
        pages, level = self._client.get_paginator("list_objects_v2"), {"Delimiter": "/"}
        for page in pages.paginate(Bucket=self._name, Prefix=prefix, **({} if deep else level)):
            for item in page.get("Contents", ()):
                yield Entry(item["Key"], False, item["Size"], _version(item))
            yield from (Entry(item["Prefix"], True) for item in page.get("CommonPrefixes", ()))

    def read(self, key: str, start: int, end: int) -> tuple[bytes, str | None]:
        found = self._client.get_object(
            Bucket=self._name, Key=key, Range=f"bytes={start}-{end - 1}"
        )
        return found["Body"].read(), _version(found)

    def write(self, key: str, stream: BinaryIO) -> None:
        self._client.upload_fileobj(stream, self._name, key, Config=_TRANSFER)

    def move(self, source: str, target: str) -> None:
        self._client.copy({"Bucket": self._name, "Key": source}, self._name, target)
        self.delete([source])

    def delete(self, keys: list[str]) -> None:
        for at in range(0, len(keys), _DELETES_AT_ONCE):
            some = {"Objects": [{"Key": key} for key in keys[at : at + _DELETES_AT_ONCE]]}
            answer = self._client.delete_objects(Bucket=self._name, Delete=some)
            for failure in answer.get("Errors", ()):  # Only whole requests are retried.
                self._client.delete_object(Bucket=self._name, Key=failure["Key"])

    def explain(self, error: Any) -> str:
        if not isinstance(error, ClientError):
            return str(error)
        if _status(error) in (401, 403) and not self._signed_in:
            return "no AWS credentials were found: run `aws configure`, or set AWS_PROFILE"
        return error.response["Error"].get("Message") or str(error)


def _status(error: Any) -> int:
    return error.response["ResponseMetadata"]["HTTPStatusCode"]


def _version(found: dict[str, Any]) -> str | None:
    return found.get("ETag", "").strip('"') or None
