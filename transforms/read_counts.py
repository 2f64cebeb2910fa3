import functools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam

from ._engine.batches import elements_of
from ._engine.counts import Counts, row_type
from ._engine.lineage import Fact, notes
from ._engine.listing import Listing, as_patterns
from .base.progress import Notices, Progress
from .io.files import compression
from .io.files.finding import File
from .io.files.splits import Split
from .io.results.folders import Results
from .io.results.manifest import Manifest
from .io.results.reader import ResultReader, is_part, verify
from .io.results.summary import Summary
from .kernels.table.tables import Table
from .kernels.table.totals import Totals
from .settings.columns import parse_columns
from .settings.declaring import Paths


class ReadCounts(beam.PTransform):
    """Gives the `(key, count)` rows of earlier results, in any of our formats or Hadoop's.

    With `docs`, or if `columns` has it, it gives `(key, count, docs)`. `columns` says what the
    numbers are in a TSV file that is not in its result folder.
    """

    def __init__(
        self, paths: Paths, *, columns: Sequence[str] | str | None = None, docs: bool = False
    ):
        self._patterns = as_patterns(paths)
        self._columns = parse_columns(columns) if columns else None
        self._docs = docs or "docs" in (self._columns or ())

    def expand(self, begin: Any) -> beam.PCollection:
        results = Results.find(self._patterns, os.getcwd())
        if results.strays:
            left_out = ", ".join(results.strays[:3]) + " and more" * bool(results.strays[3:])
            Notices.of(begin.pipeline).say(f"left out what is no part of its result: {left_out}")
        listing = Listing(begin.pipeline, self._patterns, _files)
        known = [found.summary.totals for found in results.whole.values() if found.parts]
        groups = results.groups
        wanted = ("count", "docs") if self._docs else ("count",)
        reader = ResultReader(wanted, self._columns, Progress.of(begin.pipeline))
        lengths = known[0].lengths if known else [1]
        batches = listing.spread(
            begin, _can_split, _StoredCounts, reader, set(results.whole), lengths
        )
        notes(batches).groups = groups or None
        notes(batches).facts = {Fact.TOTALS} if known else set()
        return elements_of(batches, row_type(tuple[Any, str] if groups else Any, docs=self._docs))


@dataclass(frozen=True)
class _StoredCounts(Counts):
    splits: tuple[Split, ...]
    reader: ResultReader
    whole: set[str]  # The folders of which all parts are read.
    lengths: list[int]

    def unfiltered(self) -> Iterator[Table]:
        return (made for made in self._read() if not isinstance(made, Summary))

    def summarized(self) -> Iterator[Table | Summary]:
        return (made if isinstance(made, Summary) else self.filtered(made) for made in self._read())

    def _read(self) -> Iterator[Table | Summary]:
        manifest_of = functools.cache(Manifest.read)
        for split in self.splits:
            folder, name = os.path.split(split.file.path)
            manifest = manifest_of(folder) if is_part(split.file) else None
            parts = manifest.parts if manifest and folder in self.whole else None
            if manifest and parts and split.start == 0:
                verify(split.file, parts[name])
                if name == min(parts):
                    yield replace(manifest.summary, distinct=0)
            for table in self.reader.tables(split, manifest):
                yield table
                if not parts:
                    yield Summary(Totals.of_rows(table, self.lengths))


def _can_split(file: File) -> bool:
    return not compression.extensions(file.name)[1]


def _files(patterns: list[str], base: str) -> list[File]:
    return Results.find(patterns, base).files
