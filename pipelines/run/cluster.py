"""What running on any cluster takes: checks before, one submission, and a cancel if we stop."""

import abc
import contextlib
import tempfile
import threading
from collections.abc import Callable
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import (
    DebugOptions,
    GoogleCloudOptions,
    SetupOptions,
    StandardOptions,
)

from ...transforms import BeamcountError, UsageError
from ...transforms.io.files.finding import File
from ...transforms.io.files.inputs import Inputs
from ...transforms.io.scratch import Scratch
from ...transforms.io.stores import storage
from . import failures, wheel
from .choosing import Report, Runner, beams_internals, report_of

# A cancel takes one request. It takes longer only if the job is on its way to the cluster.
_CANCEL_SECONDS = 20
_OF_THIS_PROCESS = ("/dev/stdin", "/dev/fd/", "/proc/self/")


class Cluster(Runner, abc.ABC):
    title = "the cluster"
    way_on = "use a gs://, s3:// or hdfs:// path, or give `shared_files` if they do see it"

    def __init__(self, runner: Any, options: Any, *, shared_files: bool, in_process: bool) -> None:
        super().__init__(self._checked_pipeline)
        self._runner, self._options = runner, options
        self._shared_files, self._in_process = shared_files or in_process, in_process
        self.detached = options.view_as(StandardOptions).no_wait_until_finish
        if self.detached and in_process:
            raise UsageError("--no_wait_until_finish cannot be used with LOOPBACK workers")
        self._job: Any = None
        self._over = False
        self._submitting = threading.Lock()
        self._helpers = contextlib.ExitStack()  # Servers that have to outlast a cancel.

        setup = options.view_as(SetupOptions)
        setup.save_main_session = bool(setup.save_main_session)  # Ours has nothing for workers.
        # That would run pip, which is slow and may not be installed.
        options.view_as(DebugOptions).add_experiment("disable_logging_submission_environment")

    def require_visible(self, file: File) -> None:
        is_pipe = file.size is None or Scratch.of(self.pipeline).holds(file.path)  # Or its copy.
        if (is_pipe or file.path.startswith(_OF_THIS_PROCESS)) and not self._in_process:
            raise UsageError(
                f"workers on {self.title} cannot read {file.name}: save it where they can"
            )
        if not (self._shared_files or storage.is_remote(file.path)):
            raise UsageError(f"workers on {self.title} cannot see {file.name}: {self.way_on}")

    def temporary_parent(self) -> str:
        if self.detached:
            raise UsageError("a job that nobody waits for needs -o DIR")
        location = self._options.view_as(GoogleCloudOptions).temp_location
        if location and (self._shared_files or storage.is_remote(location)):
            return storage.as_path(location)
        if not self._in_process:
            raise UsageError(
                f"workers on {self.title} cannot write to standard output: "
                "give -o DIR, or a --temp_location that they can see"
            )
        return tempfile.gettempdir()

    def run(self, output: str) -> Report:
        cleanup = Scratch.of(self.pipeline).cleanup
        cleanup.callback(self._stop)
        with beams_internals():
            self._submit(output)
        if self.detached:
            job_id = self._hand_over()
            self._helpers.close()
            cleanup.pop_all()  # The job needs its staging folder, and removes it at the end.
            return Report(0, job_id)
        result = self._wait()
        self._over = True
        with contextlib.suppress(Exception):  # The result is there, with or without counters.
            return report_of(result)
        return Report(0)

    @abc.abstractmethod
    def _submit(self, output: str) -> None:
        """Prepares the job, and passes the last step to `_launch`."""

    @abc.abstractmethod
    def _hand_over(self) -> str | None:
        """The job's id, once it can go on without us."""

    @abc.abstractmethod
    def _wait(self) -> Any:
        """Gives Beam's result, or raises `_failure`."""

    @abc.abstractmethod
    def _cancel(self) -> None: ...

    def _checked_pipeline(self) -> beam.Pipeline:
        try:
            return beam.Pipeline(self._runner, self._options)
        except ValueError as error:
            raise UsageError(" ".join(str(error).split())) from error

    def _send_package(self, output: str) -> None:
        """Has Beam's containers install beamcount, with the clients that this job's paths need."""
        setup = self.pipeline.options.view_as(SetupOptions)
        paths = [output, *(file.path for file in Inputs.of(self.pipeline).files)]
        extras = set(filter(None, map(storage.extra_for, paths)))
        package = wheel.rebuild(Scratch.of(self.pipeline).new_folder(), extras)
        setup.extra_packages = [*(setup.extra_packages or ()), package]

    def _launch(self, start: Callable[[], Any]) -> Any:
        """A job either starts before a cancel, which then finds it, or does not start."""
        with self._submitting:
            if self._over:
                raise BeamcountError("the job was cancelled")
            self._job = start()
        return self._job

    def _failure(self, text: str, *, cancelled: bool) -> BeamcountError:
        self._over = True
        if cancelled:
            return BeamcountError(f"the job was cancelled on {self.title}")
        cause = failures.last_cause(text) or failures.first_line(text) or "no cause was given"
        return BeamcountError(
            failures.our_message(text) or f"the job failed on {self.title}: {cause}"
        )

    def _stop(self) -> None:
        stopped = threading.Event()

        def cancel() -> None:
            with self._submitting, contextlib.suppress(Exception):
                running, self._over = self._job is not None and not self._over, True
                if running:
                    self._cancel()
                stopped.set()

        with self._helpers:
            thread = threading.Thread(target=cancel, daemon=True)  # Clients retry for minutes.
            thread.start()
            thread.join(_CANCEL_SECONDS)
        if not stopped.is_set():
            raise BeamcountError(f"the job may still be running: cancel it on {self.title}")
