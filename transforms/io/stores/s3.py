"""Amazon S3, and stores that speak its protocol."""

import os
from collections.abc import Iterator
from typing import Any, BinaryIO

from apache_beam.io.aws.clients.s3.boto3_client import Client
from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

from .store import UPLOAD_CHUNK_BYTES, Store

_TRANSFER = TransferConfig(UPLOAD_CHUNK_BYTES, 4, UPLOAD_CHUNK_BYTES)
_TRANSFER.max_in_memory_upload_chunks = 4
_DELETES_AT_ONCE = 1000


class Bucket(Store):
    errors = (Boto3Error, BotoCoreError, ClientError)

    def __init__(self, name: str, options: Any) -> None:
        self._name = name
        with self.as_os_errors():
            self._client = Client(options).client

    def size(self, key: str) -> int | None:
        try:
            return self._client.head_object(Bucket=self._name, Key=key)["ContentLength"]
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] != 404:
                raise
            return None

    def sizes(self, prefix: str) -> Iterator[tuple[str, int]]:
        pages = self._client.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=self._name, Prefix=prefix):
            yield from ((item["Key"], item["Size"]) for item in page.get("Contents", ()))

    def read(self, key: str, start: int, end: int) -> bytes:
        span = f"bytes={start}-{end - 1}"
        return self._client.get_object(Bucket=self._name, Key=key, Range=span)["Body"].read()

    def write(self, key: str, stream: BinaryIO) -> None:
        self._client.upload_fileobj(stream, self._name, key, Config=_TRANSFER)

    def move(self, source: str, target: str) -> None:
        self._client.copy({"Bucket": self._name, "Key": source}, self._name, target)
        self.delete([source])

    def delete(self, keys: list[str]) -> None:
        for at in range(0, len(keys), _DELETES_AT_ONCE):
            some = {"Objects": [{"Key": key} for key in keys[at : at + _DELETES_AT_ONCE]]}
            answer = self._client.delete_objects(Bucket=self._name, Delete=some)
            for failure in answer.get("Errors", ()):
                raise OSError(f"{os.path.basename(failure['Key'])}: {failure['Message']}")

    def explain(self, error: Any) -> str:
        if isinstance(error, NoCredentialsError):
            return "no AWS credentials were found: run `aws configure`, or set AWS_PROFILE"
        if isinstance(error, ClientError):
            return error.response["Error"].get("Message") or str(error)
        return str(error)
