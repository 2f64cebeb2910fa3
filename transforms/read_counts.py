import functools
import itertools
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam

from ._engine.batches import elements_of
from ._engine.counts import Counts, row_type
from ._engine.lineage import Fact, notes
from ._engine.listing import Listing, as_patterns
from .base.errors import UsageError
from .base.progress import Progress
from .io.files import compression
from .io.files.finding import MANIFEST, File
from .io.files.splits import Split
from .io.results.manifest import Manifest, require_alike
from .io.results.reader import ResultReader, is_part, verify
from .io.results.summary import Summary
from .io.stores import storage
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
        listing = Listing(begin.pipeline, self._patterns)
        manifests = _whole_results(listing.files, self._patterns)
        known = [(name, found) for name, found in manifests.values() if found.summary.keys]
        for (name, manifest), (other_name, other) in itertools.pairwise(known):
            require_alike(name, manifest.summary, other_name, other.summary)
        groups = _groups(list(manifests.values()))
        wanted = ("count", "docs") if self._docs else ("count",)
        reader = ResultReader(wanted, self._columns, Progress.of(begin.pipeline))
        lengths = known[0][1].summary.totals.lengths if known else [1]
        batches = listing.spread(begin, _can_split, _StoredCounts, reader, set(manifests), lengths)
        notes(batches).groups, notes(batches).facts = (
            groups or None,
            {Fact.TOTALS} if known else set(),
        )
        return elements_of(batches, row_type(tuple[Any, str] if groups else Any, docs=self._docs))


@dataclass(frozen=True)
class _StoredCounts(Counts):
    splits: tuple[Split, ...]
    reader: ResultReader
    whole: set[str]  # The folders of which all parts are read.
    lengths: list[int]

    def unfiltered(self) -> Iterator[Table]:
        return (made for made in self._read() if isinstance(made, Table))

    def summarized(self) -> Iterator[Table | Summary]:
        return (self.filtered(made) if isinstance(made, Table) else made for made in self._read())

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


def _whole_results(files: list[File], patterns: list[str]) -> dict[str, tuple[str, Manifest]]:
    """Each folder's name and manifest. Files that the user named, or loose ones, are taken on trust."""
    named, named_folders = set(patterns), tuple(storage.join(path, "") for path in patterns)
    folders: dict[str, list[File]] = {}
    for file in files:
        if file.name not in named and (is_part(file) or file.name.startswith(named_folders)):
            folders.setdefault(os.path.dirname(file.path), []).append(file)
    manifests = {}
    for path, found in folders.items():
        name = os.path.dirname(found[0].name) or "."
        if not (manifest := Manifest.read(path)):
            raise UsageError(f"{name} has no {MANIFEST}, so it may not be a whole result")
        if manifest.trimmed:
            raise UsageError(
                f"{name} was trimmed by `top`, `min_count` or `min_docs`, so its sums would be too "
                "low: to add it all the same, name its part files"
            )
        _check_parts(name, found, manifest)
        manifests[path] = name, manifest
    return manifests


def _check_parts(folder: str, files: list[File], manifest: Manifest) -> None:
    sizes = {os.path.basename(file.name): file.size for file in files}
    for name, facts in (manifest.parts or {}).items():
        if sizes.get(name) != facts.size:
            what = "has been changed since it was written" if name in sizes else "is missing"
            raise UsageError(f"{storage.join(folder, name)} {what}")
    numbers = Counter(name.partition(".")[0] for name in sizes)
    for name in sorted(sizes, reverse=True):
        if manifest.parts is None and numbers[name.partition(".")[0]] > 1:
            raise UsageError(f"{storage.join(folder, name)} may be a copy of a part: move one away")


def _groups(results: list[tuple[str, Manifest]]) -> tuple[str, ...]:
    for (name, manifest), (other_name, other) in itertools.pairwise(results):
        if manifest.groups != other.groups:
            ours, theirs = (", ".join(found.groups) or "nothing" for found in (manifest, other))
            raise UsageError(f"{name} was counted `by` {ours}, and {other_name} by {theirs}")
    return results[0][1].groups if results else ()
