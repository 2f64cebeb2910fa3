"""Runs a job on Apache Flink."""

import json
import time
import urllib.request
import uuid
from typing import Any

from apache_beam.options.pipeline_options import (
    FlinkRunnerOptions,
    GoogleCloudOptions,
    PortableOptions,
)
from apache_beam.runners.portability.flink_runner import MAGIC_HOST_NAMES
from apache_beam.runners.runner import PipelineState

from .portable import Portable, parse_address, require_listening

_POLL_SECONDS, _REQUEST_SECONDS = 0.1, 10
_ENDED = ("FINISHED", "FAILED", "CANCELED")


class Flink(Portable):
    title = "Flink"

    def __init__(self, runner: Any, options: Any, *, shared_files: bool) -> None:
        master = options.view_as(FlinkRunnerOptions).flink_master.strip()
        self._master = None if master in MAGIC_HOST_NAMES else master
        self._starts_job_server = not options.view_as(PortableOptions).job_endpoint
        # The job server does not give Flink's id for a job, so we find ours by its name.
        named = options.view_as(GoogleCloudOptions)
        self._name = named.job_name = f"{named.job_name or 'beamcount'}-{uuid.uuid4().hex[:12]}"
        super().__init__(runner, options, shared_files=shared_files)

    def _default_workers(self, options: Any) -> str:
        return "DOCKER" if self._master else "LOOPBACK"

    def _connect(self, options: Any) -> Any:
        if self._master and self._starts_job_server:
            require_listening("Flink", self._master)
        return super()._connect(options)

    def _hand_over(self) -> str:
        if self._master and (job := self._awaited()):
            return job["jid"]
        if PipelineState.is_terminal(self._job.state):
            self._wait()
        return self._name

    def _cancel(self) -> None:
        if not self._master:
            super()._cancel()
            return
        if not self._starts_job_server:
            job = self._awaited()
        elif not (job := self._listed()):
            self._helpers.close()  # That ends an upload of jars, which takes many seconds.
            job = self._listed()
        # The job server's own cancel only stops it from watching the job.
        if job and job["state"] not in _ENDED:
            self._request("PATCH", f"jobs/{job['jid']}?mode=cancel")

    def _listed(self) -> Any:
        jobs = self._request("GET", "jobs/overview")["jobs"]
        return next((job for job in jobs if job["name"] == self._name), None)

    def _awaited(self) -> Any:
        """Waits for the job to reach Flink. None if it ended on the way."""
        while not ((job := self._listed()) or PipelineState.is_terminal(self._job.state)):
            time.sleep(_POLL_SECONDS)
        return job

    def _request(self, method: str, path: str) -> Any:
        url = f"{parse_address(self._master or '').geturl().rstrip('/')}/{path}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # As Flink's client.
        request = urllib.request.Request(url, method=method)
        with direct.open(request, timeout=_REQUEST_SECONDS) as answer:
            return json.load(answer)
