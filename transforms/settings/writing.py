"""Which rows a result has, and how it is written."""

import os
from collections.abc import Sequence

from ..base.errors import UsageError
from ..base.limits import MAX_SHARDS
from .columns import COLUMNS, COUNTED, DISPERSION, columns_from, parse_columns, shown
from .declaring import Settings, option

# Each is the module of its name in io/results/formats/. A part of the first has no suffix.
OUTPUT_FORMATS = ("tsv", "csv", "jsonl", "parquet", "html")


class Writing(Settings):
    section = "output"

    overwrite: bool = option("replace the result that is there", default=False)
    format: str | None = option(
        "(default: what the output's name says, or tsv)", default=None, choices=OUTPUT_FORMATS
    )
    shards: int | None = option(
        "write a folder of N parts (default: 1, or by size on a cluster)",
        default=None,
        metavar="N",
        between=(1, MAX_SHARDS),
    )
    command: str = option("", default="")  # That would repeat the run, for a report to show.

    def check(self) -> None:
        if self.format == "html" and (self.shards or 1) > 1:
            raise UsageError("a report is one page, so `shards` has no meaning for it")

    def file_format(self, output: str) -> str | None:
        """The format, if this output is one file and not a folder."""
        named = os.path.splitext(output)[1][1:].lower()
        if named not in OUTPUT_FORMATS or self.shards:
            return None
        if self.format not in (None, named):
            raise UsageError(
                f"{output} would be a file in another format than `format={self.format!r}`: "
                "for a folder, end its name with a slash"
            )
        return named


class Selecting(Settings):
    section = "output"

    columns: Sequence[str] | str = option(
        f"any of {', '.join(map(shown, columns_from(COUNTED + DISPERSION)))}",
        default="count",
        metavar="LIST",
    )
    top: int | None = option(
        "keep the K highest of each group", default=None, metavar="K", between=(1,)
    )
    order: str | None = option(
        "key, or a column, falling (default: key, or what --top ranks by)",
        default=None,
        metavar="COLUMN",
    )
    min_count: int = option(
        "keep what occurs N times or more", default=0, metavar="N", between=(0,)
    )
    min_docs: int = option(
        "keep what is in N documents or more", default=0, metavar="N", between=(0,)
    )
    ranking: str | None = option("", default=None)  # What `top` ranks by, if `order` is key.

    def check(self) -> None:
        _ = self.needs

    @property
    def names(self) -> tuple[str, ...]:
        return parse_columns(self.columns)

    @property
    def ranked_by(self) -> str:
        if self.order and self.sorted_by != "key":
            return self.sorted_by
        return self.ranking or ("count" if "count" in self.names else self.names[0])

    @property
    def sorted_by(self) -> str:
        if self.order:
            return parse_columns([self.order], ("key", *COLUMNS), "order")[0]
        return self.ranked_by if self.top or self.ranking else "key"

    @property
    def used(self) -> set[str]:
        """The columns that are shown, or that rows are chosen by."""
        return {*self.names, self.ranked_by, *["docs"] * bool(self.min_docs)}

    @property
    def needs(self) -> set[str]:
        return {need for name in self.used for need in COLUMNS[name].needs}

    @property
    def trims(self) -> bool:
        return self.top is not None or self.min_count > 1 or self.min_docs > 1
