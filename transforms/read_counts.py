import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from ._engine.batches import elements_of
from ._engine.counts import Counts, row_type
from ._engine.listing import Listing, as_patterns
from .base.errors import UsageError
from .base.progress import Progress
from .io.files.finding import File
from .io.files.splits import Split
from .io.results.destination import MARKER
from .io.results.reader import Marker, ResultReader, is_part, is_splittable
from .io.stores import storage
from .kernels.table.tables import Table
from .settings.declaring import Paths
from .settings.writing import parse_columns


class ReadCounts(beam.PTransform):
    """Gives the `(string, count)` rows of earlier results, in any of our formats or Hadoop's.

    If `columns` has "docs", it gives `(string, count, docs)`. `columns` also says what the numbers
    are in a TSV file that is not in its result folder.
    """

    def __init__(self, paths: Paths, *, columns: Sequence[str] | str | None = None):
        self._patterns = as_patterns(paths)
        self._columns = parse_columns(columns) if columns else None

    def expand(self, begin: Any) -> beam.PCollection:
        listing = Listing(begin.pipeline, self._patterns)
        _check_folders(listing.files, self._patterns)
        docs = "docs" in (self._columns or ())
        wanted = ("count", "docs") if docs else ("count",)
        reader = ResultReader(wanted, self._columns, Progress.of(begin.pipeline))
        batches = listing.spread(begin, is_splittable, _StoredCounts, reader)
        return elements_of(batches, row_type(docs=docs))


@dataclass(frozen=True)
class _StoredCounts(Counts):
    splits: tuple[Split, ...]
    reader: ResultReader

    def _unfiltered(self) -> Iterator[Table]:
        return (table for split in self.splits for table in self.reader.tables(split))


def _check_folders(files: list[File], patterns: list[str]) -> None:
    """Only a file that the user named, or a glob of loose files, is taken on trust."""
    named, named_folders = set(patterns), tuple(storage.join(path, "") for path in patterns)
    folders = {
        os.path.dirname(file.path): os.path.dirname(file.name) or "."
        for file in files
        if file.name not in named and (is_part(file) or file.name.startswith(named_folders))
    }
    for path, name in folders.items():
        if not (marker := Marker.read(path)):
            raise UsageError(f"{name} has no {MARKER}, so it may not be a whole result")
        if marker.trimmed:
            raise UsageError(
                f"{name} was trimmed by `top` or `min_count`, so its sums would be too low: "
                "to add it all the same, name its part files"
            )
