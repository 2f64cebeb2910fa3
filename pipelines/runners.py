"""Chooses a runner from Beam's options, and runs a pipeline on it."""

from collections.abc import Sequence
from typing import Any

import apache_beam as beam
from apache_beam.metrics.metric import MetricsFilter
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, StandardOptions
from apache_beam.portability.api import beam_provision_api_pb2
from apache_beam.runners.portability.fn_api_runner import fn_runner
from apache_beam.runners.portability.portable_runner import JobServiceHandle

from beamcount.transforms import UsageError
from beamcount.transforms.errors import require_range
from beamcount.transforms.io.decoding import REPLACED
from beamcount.transforms.memory import cores

_MAX_WORKERS = 1024


def local_pipeline(workers: int | None = None, beam_args: Sequence[str] = ()) -> beam.Pipeline:
    """A pipeline on the DirectRunner's batch engine, with a thread for each core.

    Beam's stock DirectRunner would first download Prism, and its other modes open ports.
    """
    options = PipelineOptions(list(beam_args))
    direct = options.view_as(DirectOptions)
    if workers is not None:
        require_range("--workers", workers, 1, _MAX_WORKERS)
    named = any(flag.startswith("--direct_num_workers") for flag in beam_args)
    direct.direct_num_workers = workers or (named and direct.direct_num_workers) or cores()
    provision = None
    if direct.direct_running_mode != "in_memory":
        encoded = JobServiceHandle.encode_pipeline_options(options.get_all_options())
        provision = fn_runner.ExtendedProvisionInfo(
            beam_provision_api_pb2.ProvisionInfo(pipeline_options=encoded)
        )
    return beam.Pipeline(fn_runner.FnApiRunner(provision_info=provision), options)


class Runner:
    def __init__(self, beam_args: Sequence[str] = (), workers: int | None = None) -> None:
        options = PipelineOptions(list(beam_args))
        name = options.view_as(StandardOptions).runner or "DirectRunner"
        self.local_workers = None
        if name.lower() in ("direct", "directrunner"):
            self.pipeline = local_pipeline(workers, beam_args)
            self.local_workers = self.pipeline.options.view_as(DirectOptions).direct_num_workers
        elif workers is not None:
            raise UsageError(f"--workers is for the DirectRunner, not {name}")
        else:
            self.pipeline = beam.Pipeline(options=options)

    def run(self, output: str) -> int:
        """Runs to the end, and gives the number of invalid sequences that were replaced."""
        result = self.pipeline.run()
        result.wait_until_finish()
        return _replaced(result)


def _replaced(result: Any) -> int:
    found = result.metrics().query(MetricsFilter().with_name(REPLACED.metric_name.name))
    return sum(counter.result for counter in found["counters"])
