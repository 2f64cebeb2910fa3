"""The keyword options that several transforms and jobs share."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

Entries: TypeAlias = Iterable[str] | Any  # Or a PCollection of strings.


class ReadOptions(TypedDict, total=False):
    encoding: str
    errors: Literal["strict", "replace"]
    input_format: Literal["text", "jsonl", "parquet", "csv", "tsv"] | None
    field: str | None
    scope: Literal["line", "paragraph", "document"] | None
    hadoop: bool


class CaseOptions(TypedDict, total=False):
    case: Literal["keep", "lower", "fold"]
    locale: str | None
    hadoop: bool


class WordOptions(CaseOptions, total=False):
    tokenizer: Literal["whitespace", "unicode"] | None
    pattern: str | None


class WriteOptions(TypedDict, total=False):
    format: Literal["tsv", "csv", "jsonl", "parquet"]
    columns: Sequence[str] | str
    order: Literal["key", "count"] | None
    top: int | None
    min_count: int
    shards: int
    overwrite: bool
