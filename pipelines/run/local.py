"""The runner for this machine."""

from collections.abc import Sequence
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions
from apache_beam.portability.api import beam_provision_api_pb2
from apache_beam.runners.portability.fn_api_runner import fn_runner
from apache_beam.runners.portability.portable_runner import JobServiceHandle

from ...transforms.base.errors import require_range
from ...transforms.base.memory import cores
from ...transforms.base.workers import Workers
from .engine import Engine
from .settings import MAX_WORKERS


class _Options(PipelineOptions):
    """Beam builds a new parser for each view, and asks for hundreds of views."""

    def view_as(self, kind: type) -> Any:
        views = self.__dict__.setdefault("_views", {})
        if kind not in views:
            views[kind] = super().view_as(kind)
        return views[kind]


def local_pipeline(workers: int | None = None, beam_args: Sequence[str] = ()) -> beam.Pipeline:
    """A pipeline on the DirectRunner's batch engine, whose counting has a thread for each core.

    Beam's stock DirectRunner would first download Prism, and its other modes open ports.
    """
    if workers is not None:
        require_range("workers", workers, 1, MAX_WORKERS)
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
    pipeline = beam.Pipeline(Engine(provision_info=provision), options)
    Workers.of(pipeline).count = workers
    return pipeline
