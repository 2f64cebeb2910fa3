"""Runs a job on Google Cloud Dataflow."""

import contextlib
import functools
import time
from collections.abc import Iterator
from typing import Any

from apache_beam.options.pipeline_options import GoogleCloudOptions, TestOptions
from apache_beam.runners.dataflow.dataflow_metrics import DataflowMetrics
from apache_beam.runners.dataflow.dataflow_runner import DataflowPipelineResult
from apache_beam.runners.dataflow.internal import apiclient
from apache_beam.runners.runner import PipelineState
from google.api_core import retry

from ...transforms import BeamcountError, UsageError
from ...transforms.io.stores import gcs
from . import failures
from .cluster import Cluster
from .graph import declare_edges

_MAX_POLL_SECONDS = 5.0
_MESSAGE_SECONDS = 30  # The cause of a failure may come some time after the state.
# Beam repeats a request after a server's error, but not after "too many requests" or a timeout.
_patiently = retry.Retry(
    lambda error: getattr(error, "code", None) in (408, 429), initial=1, maximum=60, timeout=None
)


class Dataflow(Cluster):
    title = "Dataflow"
    way_on = "use a gs:// path"

    def __init__(self, runner: Any, options: Any, *, shared_files: bool) -> None:
        super().__init__(runner, options, shared_files=shared_files, in_process=False)
        cloud = options.view_as(GoogleCloudOptions)
        cloud.temp_location = cloud.temp_location or cloud.staging_location
        for name in ("project", "region", "temp_location"):
            if not getattr(cloud, name):
                raise UsageError(f"Dataflow needs --{name}")
        if not cloud.temp_location.startswith("gs://"):  # Or else Beam makes a bucket, unasked.
            raise UsageError(f"--temp_location must be a gs:// path, not {cloud.temp_location}")
        if not (cloud.no_auth or gcs.has_credentials()):
            raise UsageError(gcs.NO_CREDENTIALS)
        self.detached = self.detached or bool(cloud.template_location)

    def _submit(self, output: str) -> None:
        self._send_package(output)
        # A dry run builds the request and stops, which leaves the moment of sending it to us.
        self.pipeline.options.view_as(TestOptions).dry_run = True
        job = self.pipeline.run(test_runner_api=False).job
        job.options.view_as(TestOptions).dry_run = False
        declare_edges(job.proto_pipeline)
        with _naming("submit the job to Dataflow"):
            client = apiclient.DataflowApplicationClient(job.options, job.root_staging_location)
            self._client = self._runner.dataflow_client = client
            send = functools.partial(client.submit_job_description, job)
            client.submit_job_description = lambda _: self._launch(send)
            self._result = DataflowPipelineResult(client.create_job(job), self._runner, job.options)
        self._result.metric_results = DataflowMetrics(client, self._result, job)
        client.get_job_metrics = _patiently(client.get_job_metrics)

    def _hand_over(self) -> str | None:
        return self._job.id if self._job else None  # A template is not a job yet.

    def _wait(self) -> Any:
        pause = 0.1
        with _naming(f"follow job {self._job.id} on Dataflow"):
            while not PipelineState.is_terminal(state := self._state()):
                time.sleep(pause := min(2 * pause, _MAX_POLL_SECONDS))
            if state == PipelineState.DONE:
                return self._result
            self._over = True
            failed = state == PipelineState.FAILED
            raise self._failure(self._errors() if failed else "", cancelled=not failed)

    def _state(self) -> str:
        return _patiently(lambda: self._result.state)()

    def _cancel(self) -> None:
        _patiently(self._client.modify_job_state)(self._job.id, "JOB_STATE_CANCELLED")

    def _errors(self) -> str:
        for _ in range(_MESSAGE_SECONDS):
            messages, _ = _patiently(self._client.list_messages)(
                self._job.id, minimum_importance="JOB_MESSAGE_ERROR"
            )
            if messages:
                return "\n".join(message.message_text for message in messages)
            time.sleep(1)
        return ""


@contextlib.contextmanager
def _naming(action: str) -> Iterator[None]:
    try:
        yield
    except (*gcs.Bucket.errors, OSError, apiclient.DataflowJobAlreadyExistsError) as error:
        raise BeamcountError(f"cannot {action}: {failures.first_line(str(error))}") from error
