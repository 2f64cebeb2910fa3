"""Chooses a runner from Beam's options, and runs a pipeline on it."""

import functools
import importlib
import os
import tempfile
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.metrics.metric import MetricsFilter
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, StandardOptions
from apache_beam.portability.api import beam_provision_api_pb2
from apache_beam.runners.portability.fn_api_runner import fn_runner
from apache_beam.runners.portability.portable_runner import JobServiceHandle
from apache_beam.runners.runner import create_runner

from beamcount.pipelines import beam_patches
from beamcount.transforms import UsageError
from beamcount.transforms.errors import require_range
from beamcount.transforms.io import storage
from beamcount.transforms.io.decoding import REPLACED
from beamcount.transforms.io.finding import File
from beamcount.transforms.io.workspace import Workspace
from beamcount.transforms.memory import cores

OPTIONS = ("beam_args", "workers", "shared_files")  # Those of a job that `choose` takes.

_MAX_WORKERS = 1024
_CLUSTERS = {"DataflowRunner": "Dataflow", "FlinkRunner": "Flink", "PortableRunner": "Portable"}


class Report(NamedTuple):
    replaced: int  # Invalid sequences that became U+FFFD.
    job_id: str | None = None  # Of a job that was left running.


class _Options(PipelineOptions):
    """Beam builds a new parser for each view, and asks for hundreds of views."""

    def view_as(self, kind: type) -> Any:
        views = self.__dict__.setdefault("_views", {})
        if kind not in views:
            views[kind] = super().view_as(kind)
        return views[kind]


class _Engine(fn_runner.FnApiRunner):
    """Beam turns a Ctrl-C inside a step into a RuntimeError, which a script might catch."""

    def run_pipeline(self, pipeline: beam.Pipeline, options: Any) -> Any:
        try:
            return super().run_pipeline(pipeline, options)
        except RuntimeError as error:
            if isinstance(error.__context__, KeyboardInterrupt):
                raise error.__context__ from None
            raise


def local_pipeline(workers: int | None = None, beam_args: Sequence[str] = ()) -> beam.Pipeline:
    """A pipeline on the DirectRunner's batch engine, whose counting has a thread for each core.

    Beam's stock DirectRunner would first download Prism, and its other modes open ports.
    """
    if workers is not None:
        require_range("--workers", workers, 1, _MAX_WORKERS)
    beam_patches.apply()
    options: Any = _Options(list(beam_args))
    direct, provision = options.view_as(DirectOptions), None
    has_flag = any(flag.startswith("--direct_num_workers") for flag in beam_args)
    in_memory = direct.direct_running_mode == "in_memory"
    workers = workers or (has_flag and direct.direct_num_workers) or cores()
    # Unless Beam's own workers are asked for, ours are threads inside its one bundle.
    direct.direct_num_workers = workers if has_flag or not in_memory else 1
    if not in_memory:
        encoded = JobServiceHandle.encode_pipeline_options(options.get_all_options())
        provision = fn_runner.ExtendedProvisionInfo(
            beam_provision_api_pb2.ProvisionInfo(pipeline_options=encoded)
        )
    pipeline = beam.Pipeline(_Engine(provision_info=provision), options)
    Workspace.of(pipeline).workers = workers
    return pipeline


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

    def run(self, output: str) -> Report:
        result = self.pipeline.run()
        result.wait_until_finish()
        return Report(count_replaced(result))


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
        raise UsageError(f"--workers is for the DirectRunner, not {name}")
    for kind in type(runner).__mro__:
        if kind.__name__ in _CLUSTERS:
            return _cluster(_CLUSTERS[kind.__name__])(runner, options, shared_files=shared_files)
    return Runner(lambda: beam.Pipeline(runner, options))


def count_replaced(result: Any) -> int:
    found = result.metrics().query(MetricsFilter().with_name(REPLACED.metric_name.name))
    return sum(counter.result for counter in found["counters"])


def _cluster(name: str) -> Any:
    """Imported only now, so that a local run does not pay for it."""
    try:
        return getattr(importlib.import_module(f"beamcount.pipelines.{name.lower()}"), name)
    except ImportError as error:
        if name != "Dataflow":
            raise
        raise storage.missing_extra(name, "gcp") from error
