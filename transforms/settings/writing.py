"""Which rows a result has, and how it is written."""

from collections.abc import Sequence

from ..base.errors import UsageError
from ..base.limits import MAX_SHARDS
from .declaring import Settings, option

COLUMNS = ("count", "docs", "per_million")


class Writing(Settings):
    section = "output"

    overwrite: bool = option("replace the result that is there", default=False)
    shards: int | None = option(
        "write N parts (default: 1)", default=None, metavar="N", between=(1, MAX_SHARDS)
    )
    format: str | None = option(
        "(default: tsv)", default=None, choices=("tsv", "csv", "jsonl", "parquet")
    )


class Selecting(Settings):
    section = "output"

    columns: Sequence[str] | str | None = option(
        "any of count,docs,per-million (default: count)", default=None, metavar="LIST"
    )
    top: int | None = option("keep the K most frequent", default=None, metavar="K", between=(1,))
    min_count: int = option(
        "keep what occurs N times or more", default=0, metavar="N", between=(0,)
    )
    order: str | None = option(
        "(default: key, or count with --top)", default=None, choices=("key", "count")
    )


def parse_columns(columns: Sequence[str] | str) -> tuple[str, ...]:
    typed = columns.split(",") if isinstance(columns, str) else columns
    names = tuple(name.strip().replace("-", "_") for name in typed)
    if not names or len(set(names)) < len(names) or not set(names) <= set(COLUMNS):
        raise UsageError(f"`columns` takes count, docs and per-million, not {','.join(typed)}")
    return names
