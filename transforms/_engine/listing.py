"""The step that every reader starts with: list the files, and spread their splits over workers."""

import os
import pickle
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from ..base.errors import BeamcountError, UsageError
from ..io.files import splits
from ..io.files.finding import STANDARD_INPUT, File, find_files
from ..io.files.inputs import Inputs
from ..io.scratch import Scratch
from ..io.stores import storage
from ..settings.declaring import Paths


def as_patterns(paths: Paths) -> list[str]:
    several = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not several:
        raise UsageError("no input was given")
    return [storage.as_path(path) for path in several]


class Listing:
    """Finds the files now, so that a bad path is refused before any work."""

    def __init__(
        self,
        pipeline: beam.Pipeline,
        patterns: list[str],
        find: Callable[[list[str], str], list[File]] = find_files,
    ) -> None:
        self._inputs, self._find = Inputs.of(pipeline), partial(find, patterns, os.getcwd())
        self.files = self._find()
        self._number = len(self._inputs.listings)
        self._inputs.listings.append(self.files)

    def spread(
        self,
        begin: Any,
        splittable: Callable[[File], bool],
        kind: type,
        *arguments: object,
        copied: Callable[[list[File]], list[File]] = list,
    ) -> beam.PCollection:
        """Gives `kind(splits, *arguments)` for each tuple of splits.

        If there are pipes, the files go through `copied` once those can be read.
        """
        # The graph holds patterns, not files: Dataflow takes a request of 10 MB at most.
        source = self._inputs, Scratch.of(begin.pipeline), self._number, self._find, copied
        groups = begin | beam.Impulse() | "Plan" >> beam.FlatMap(_plan, *source, splittable)
        if not _has_one_worker(begin.pipeline):
            groups |= beam.Reshuffle()
        opened = beam.Map(lambda group: kind(pickle.loads(group), *arguments))
        return groups | "Open" >> opened.with_output_types(kind)


def _has_one_worker(pipeline: Any) -> bool:
    workers = pipeline.options.view_as(DirectOptions).direct_num_workers
    return isinstance(pipeline.runner, FnApiRunner) and workers == 1


def copy_pipes(files: list[File], scratch: Scratch) -> None:
    """A pipe can be read only once and by one worker, so a temporary file takes its place."""
    for index, file in enumerate(files):
        if file.size is None:
            path = os.path.join(scratch.new_folder(), "input")
            source = sys.stdin.fileno() if file.path == STANDARD_INPUT else file.path
            with (
                storage.naming(f"copy {file.name} to", path),
                open(source, "rb", closefd=isinstance(source, str)) as pipe,
                open(path, "wb") as copy,
            ):
                shutil.copyfileobj(pipe, copy, splits.BLOCK_BYTES)
            files[index] = File(file.name, path, os.path.getsize(path))


def _plan(
    _: bytes,
    inputs: Inputs,
    scratch: Scratch,
    number: int,
    find: Any,  # Beam would check these callables against their hints.
    copied: Any,
    splittable: Any,
) -> Iterator[bytes]:
    if inputs.listings:  # Only in the process that built the pipeline.
        files = inputs.listings[number]
        if any(file.size is None for file in files):
            copy_pipes(files, scratch)
            files = copied(files)
    else:
        files = find()
    for file in files:
        if file.size is None:
            raise BeamcountError(f"workers in other processes cannot read {file.name}")
    # As bytes, or Beam would encode each group again at each step, to measure it.
    return map(pickle.dumps, splits.plan(files, splittable))
