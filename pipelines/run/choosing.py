"""Chooses a runner from Beam's options, and runs a pipeline on it."""

import contextlib
import functools
import importlib
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions
from apache_beam.runners.runner import create_runner

from ...transforms import BeamcountError, UsageError
from ...transforms.base.progress import SAID, Notices
from ...transforms.io.files.decoding import REPLACED
from ...transforms.io.files.finding import File
from ...transforms.io.files.inputs import Inputs
from ...transforms.io.scratch import Scratch
from ...transforms.io.stores import storage
from .local import local_pipeline

_CLUSTERS = {"DataflowRunner": "Dataflow", "FlinkRunner": "Flink", "PortableRunner": "Portable"}


class Report(NamedTuple):
    replaced: int  # Invalid sequences that became U+FFFD.
    job_id: str | None = None  # Of a job that was left running.
    notices: tuple[str, ...] = ()  # What the run left out or assumed.
    footnotes: tuple[str, ...] = ()


class Runner:
    """One of Beam's runners that works inside this process."""

    def __init__(self, new_pipeline: Callable[[], beam.Pipeline]) -> None:
        self._new_pipeline = new_pipeline

    @functools.cached_property
    def pipeline(self) -> beam.Pipeline:
        pipeline = self._new_pipeline()
        os.rmdir(pipeline.local_tempdir)  # We have no use for it, and only a run would remove it.
        return pipeline

    def require_visible(self, file: File) -> None:
        """Refuses an input or an output that the workers cannot reach."""

    def temporary_parent(self) -> str:
        """Where workers can leave a result for this process to print."""
        return tempfile.gettempdir()

    def run_job(self, build: Callable[[beam.Pipeline], object], output: str) -> Report:
        """Builds, checks and runs the pipeline, and removes its temporary files."""
        output = storage.as_path(output)
        self.require_visible(File(output, output, 0))
        try:
            build(self.pipeline)
            for file in Inputs.of(self.pipeline).files:
                self.require_visible(file)
            report, notices = self.run(output), Notices.of(self.pipeline)
        finally:
            Scratch.of(self.pipeline).close()
        return report._replace(
            notices=(*notices.said, *report.notices), footnotes=tuple(notices.footnotes)
        )

    def run(self, output: str) -> Report:
        result = self.pipeline.run()
        result.wait_until_finish()
        return report_of(result)


def choose(
    beam_args: Sequence[str] = (), workers: int | None = None, shared_files: bool = False
) -> Runner:
    options = PipelineOptions(list(beam_args))
    name = options.view_as(StandardOptions).runner or "DirectRunner"
    if name.lower() in ("direct", "directrunner"):
        return Runner(lambda: local_pipeline(workers, beam_args))
    try:
        runner = create_runner(name)
    except (ValueError, ImportError, AttributeError, TypeError) as error:
        raise UsageError(
            f"--runner {name} is not a runner here: try DirectRunner, FlinkRunner or DataflowRunner"
        ) from error
    if workers is not None:
        raise UsageError(f"`workers` is for the DirectRunner, not {name}")
    for kind in type(runner).__mro__:
        if kind.__name__ in _CLUSTERS:
            return _cluster(_CLUSTERS[kind.__name__])(runner, options, shared_files=shared_files)
    return Runner(lambda: beam.Pipeline(runner, options))


def report_of(result: Any) -> Report:
    """Workers report through Beam's counters. The name of one in `SAID` is a whole sentence."""
    counters = result.metrics().query()["counters"]
    replaced = sum(c.result for c in counters if c.key.metric == REPLACED.metric_name)
    said = {c.key.metric.name for c in counters if c.key.metric.namespace == SAID}
    return Report(replaced, notices=tuple(sorted(said)))


@contextlib.contextmanager
def beams_internals() -> Iterator[None]:
    """Submitting uses parts of Beam that may change in any release. Names the one that has."""
    try:
        yield
    except (AttributeError, ImportError, TypeError) as error:
        raise BeamcountError(
            f"beamcount cannot submit a job with Apache Beam {beam.__version__}: {error}"
        ) from error


def _cluster(name: str) -> Any:
    """Imported only now, so that a local run does not pay for it."""
    with beams_internals():
        try:
            return getattr(importlib.import_module(f".{name.lower()}", __package__), name)
        except ImportError as error:
            if name != "Dataflow" or (error.name or "").startswith("apache_beam"):
                raise
            raise storage.missing_extra(name, "gcp") from error
