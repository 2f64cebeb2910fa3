"""Beam's batch engine, with what a local run needs changed on its own objects alone."""

import shlex
import sys
import threading
import time
from typing import Any

import apache_beam as beam
from apache_beam.portability import python_urns
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability.fn_api_runner import fn_runner, worker_handlers

_WATCH_SECONDS = 0.1


class Engine(fn_runner.FnApiRunner):
    def run_pipeline(self, pipeline: beam.Pipeline, options: Any) -> Any:
        self._prepared: set[Any] = set()
        try:
            return super().run_pipeline(pipeline, options)
        except RuntimeError as error:
            # Beam turns a Ctrl-C inside a step into a RuntimeError, which a script might catch.
            if isinstance(error.__context__, KeyboardInterrupt):
                raise error.__context__ from None
            raise
        finally:
            self._prepared.clear()

    def run_via_runner_api(self, graph: Any, options: Any) -> Any:
        for environment in graph.components.environments.values():
            if environment.urn == python_urns.SUBPROCESS_SDK:  # Beam gives this line to a shell.
                line = environment.payload.decode()
                environment.payload = line.replace(
                    sys.executable, shlex.quote(sys.executable), 1
                ).encode()
        return super().run_via_runner_api(graph, options)

    def _execute_bundle(self, run: Any, bundle: Any, *arguments: Any) -> Any:
        for worker in set(bundle.worker_handlers) - self._prepared:
            self._prepared.add(worker)
            if isinstance(worker, worker_handlers.EmbeddedWorkerHandler):
                _leave_unprofiled(worker.bundle_processor_cache)
            elif isinstance(worker, worker_handlers.SubprocessSdkWorkerHandler):
                threading.Thread(target=self._watch, args=[worker], daemon=True).start()
        return super()._execute_bundle(run, bundle, *arguments)

    def _watch(self, worker: Any) -> None:
        """Answers for a worker whose process has ended. Beam would wait for it for ever."""
        worker.worker_thread.join()
        answer = beam_fn_api_pb2.InstructionResponse(error="a worker did not start, or died")
        while worker in self._prepared:
            for request in list(worker.control_conn._futures_by_id.values()):
                request.set(answer)
            time.sleep(_WATCH_SECONDS)


def _leave_unprofiled(processors: Any) -> None:
    """A bundle would end by waiting up to 200 ms for the thread that times its steps."""
    get = processors.get

    def get_unprofiled(*arguments: Any) -> Any:
        processor = get(*arguments)
        processor.state_sampler.run = lambda: None
        return processor

    processors.get = get_unprofiled
