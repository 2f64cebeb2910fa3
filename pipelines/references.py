"""References for `compare` that have been counted already."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import apache_beam as beam

from ..transforms import NGrams, ReadCounts
from ..transforms._engine.listing import Listing, copy_pipes
from ..transforms.base.errors import UsageError
from ..transforms.base.progress import Notices
from ..transforms.io.files.finding import MANIFEST, has_our_manifest
from ..transforms.io.results.frequencies import frequencies
from ..transforms.io.results.manifest import Manifest, require_alike
from ..transforms.io.results.summary import Summary
from ..transforms.io.scratch import Scratch
from ..transforms.io.stores import storage
from ..transforms.settings.reading import Decoding, Reading

if TYPE_CHECKING:
    from .compare import Settings


def are_results(paths: tuple[str, ...]) -> bool:
    """A folder with Hadoop's marker may well hold text, so its part has to look like counts."""
    found = [_is_result(storage.as_path(path)) for path in paths]
    if any(found) and not all(found):
        raise UsageError("`with_` takes text or results, not both: count the text first")
    return any(found)


def stored_counts(
    pipeline: beam.Pipeline, paths: tuple[str, ...], split: NGrams
) -> beam.PCollection:
    """Refuses other options before any work. Compare checks the lists, once they are read."""
    ours = _without_lists(split.recipe.settings(), split)
    for path in paths:
        manifest = Manifest.read(storage.as_path(path)) or Manifest()
        require_alike("the input", ours, path, _without_lists(manifest.summary.keys, split))
    return pipeline | ReadCounts(paths)


def _without_lists(keys: dict[str, object], split: NGrams) -> Summary:
    return Summary(keys={name: value for name, value in keys.items() if name not in split.lists})


def _is_result(folder: str) -> bool:
    with storage.naming("read", folder, UsageError):
        if has_our_manifest(folder):
            return True
        if not storage.exists(storage.join(folder, MANIFEST)):
            return False
        if not (parts := sorted(storage.files_below(folder, "part-r-"))):
            return False
        if os.path.splitext(parts[0])[1]:
            return True
        with storage.open_file(storage.join(folder, parts[0])) as file:
            rows = file.read(2**16).split(b"\n")[:-1]
    return bool(rows) and all(row.rpartition(b"\t")[2].isdigit() and b"\t" in row for row in rows)


def published_counts(
    pipeline: beam.Pipeline, settings: "Settings", split: beam.PTransform
) -> tuple[beam.PCollection, int]:
    """Rows whose entries have been through the same steps as the text, and the corpus's size."""
    name, reading = settings.with_counts or "", Reading(**settings.given(Decoding))
    listing = Listing(pipeline, [storage.as_path(name)])
    copy_pipes(listing.files, Scratch.of(pipeline))
    listed = sum(count for file in listing.files for count, _ in frequencies(file, reading))
    if not listed:
        raise UsageError(f"the list {name} has no counts")
    if (settings.with_total or listed) < listed:
        raise UsageError(f"`with_total` is less than {listed:,}, the sum of the counts in {name}")
    if settings.with_total is None:
        Notices.of(pipeline).say(
            f"used the sum of {name}, {listed:,}, as the size of its corpus: "
            "if the list is cut short, give `with_total`"
        )
    files = pipeline | "Find list" >> beam.ptransform_fn(listing.spread)(lambda _: False, tuple)
    entries = files | "Read list" >> beam.FlatMap(_entries, reading)
    # Each entry's count rides through the tokenizer as its group.
    rows = entries | "Split list" >> split | beam.MapTuple(_as_row)
    return rows, settings.with_total or listed


def _as_row(count: str, key: str) -> tuple[str, int]:
    return key, int(count)


def _entries(splits: Any, reading: Reading) -> Iterator[tuple[str, str]]:
    return ((str(n), entry) for split in splits for n, entry in frequencies(split.file, reading))
