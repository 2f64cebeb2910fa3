"""Runs a job through one of Beam's job servers."""

import socket
import urllib.parse
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from apache_beam.options.pipeline_options import (
    PortableOptions,
    SetupOptions,
    StandardOptions,
)
from apache_beam.portability.api import beam_fn_api_pb2_grpc
from apache_beam.runners import runner as beam_runner
from apache_beam.runners.portability import job_server, portable_runner
from apache_beam.runners.worker import sdk_worker_main, worker_pool_main

from ...transforms import BeamcountError, UsageError
from .cluster import Cluster
from .graph import declare_edges

_CONNECT_SECONDS = 10
_CANCELLED = ("in state CANCELLED", "JobCancellationException", "Job was cancelled")


class Portable(Cluster):
    def __init__(self, runner: Any, options: Any, *, shared_files: bool) -> None:
        portable, setup = options.view_as(PortableOptions), options.view_as(SetupOptions)
        if setup.sdk_location == "default":
            setup.sdk_location = "container"
        portable.environment_type = portable.environment_type or self._default_workers(options)
        in_process = portable.environment_type == "LOOPBACK"
        super().__init__(runner, options, shared_files=shared_files, in_process=in_process)

    def _default_workers(self, options: Any) -> str:
        return "DOCKER" if options.view_as(PortableOptions).job_endpoint else "LOOPBACK"

    def _submit(self, output: str) -> None:
        options = self.pipeline.options
        portable = options.view_as(PortableOptions)
        if self._in_process:
            portable.environment_type = "EXTERNAL"
            portable.environment_config = self._start_workers(options)
        elif portable.environment_type == "DOCKER":
            self._send_package(output)
        self.pipeline.visit(beam_runner.group_by_key_input_visitor())
        graph = self._runner.get_proto_pipeline(self.pipeline, options)
        declare_edges(graph)
        options.view_as(StandardOptions).runner = None  # Java would look for a class of that name.
        try:
            service = self._connect(options)
            prepared = service.prepare(graph)
            address = service.artifact_endpoint or prepared.artifact_staging_endpoint.url
            service.stage(graph, address, prepared.staging_session_token)
            self._launch(
                lambda: portable_runner.PipelineResult(
                    service.job_service, *service.run(prepared.preparation_id)
                )
            )
        except grpc.RpcError as error:
            raise self._failure(error.details() or str(error), cancelled=False) from error

    def _hand_over(self) -> str:
        return self._job._job_id

    def _wait(self) -> Any:
        try:
            self._job.wait_until_finish()
        except grpc.RpcError as error:
            raise BeamcountError(f"lost touch with the job server: {error.details()}") from error
        except RuntimeError as error:
            cancelled = any(sign in str(error) for sign in _CANCELLED)
            raise self._failure(self._job._last_error_message(), cancelled=cancelled) from error
        return self._job

    def _cancel(self) -> None:
        self._job.cancel()

    def _connect(self, options: Any) -> Any:
        if endpoint := options.view_as(PortableOptions).job_endpoint:
            if endpoint != "embed":
                require_listening("the job server", endpoint)
            return self._runner.create_job_service(options)
        try:
            server = self._runner.default_job_server(options)
        except NotImplementedError as error:
            raise UsageError("this runner needs --job_endpoint") from error
        if isinstance(server, job_server.StopOnExitJobServer):
            server = server._job_server  # The wrapper takes over Ctrl-C, from the main thread only.
        self._helpers.callback(server.stop)
        return self._runner.create_job_service_handle(server.start(), options)

    def _start_workers(self, options: Any) -> str:
        """LOOPBACK workers. Beam's own bind "localhost", where a job now and then misses them."""
        pool = worker_pool_main.BeamFnExternalWorkerPoolServicer(
            state_cache_size=sdk_worker_main._get_state_cache_size_bytes(options)
        )
        server = grpc.server(ThreadPoolExecutor(), options=[("grpc.so_reuseport", 0)])
        beam_fn_api_pb2_grpc.add_BeamFnExternalWorkerPoolServicer_to_server(pool, server)
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        self._helpers.callback(server.stop, 1)
        return f"127.0.0.1:{port}"


def parse_address(address: str) -> urllib.parse.SplitResult:
    return urllib.parse.urlsplit(address if "://" in address else f"http://{address}")


def require_listening(what: str, address: str) -> None:
    """Beam would wait for minutes, and say nothing."""
    try:
        url = parse_address(address)
        port = url.port or socket.getservbyname(url.scheme)
        socket.create_connection((url.hostname, port), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        why = getattr(error, "strerror", None) or error
        raise BeamcountError(f"cannot reach {what} at {address}: {why}") from error
