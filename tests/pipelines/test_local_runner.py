"""What `local_pipeline` changes in Beam's engine, it changes for that pipeline alone."""

import shlex
import sys
import time

import apache_beam as beam
import pytest
from apache_beam.runners.worker import statesampler
from apache_beam.testing.util import assert_that, equal_to

from beamcount.pipelines.runners import local_pipeline

PROCESSES = ["--direct_running_mode=multi_processing"]


def python_at(path, script):
    path.parent.mkdir()
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def test_no_bundle_has_a_profiler_to_wait_for():
    def is_profiled(_):
        time.sleep(0.05)
        return statesampler.get_current_tracker().get_info().time_since_transition > 0

    with local_pipeline() as pipeline:
        assert_that(pipeline | beam.Impulse() | beam.Map(is_profiled), equal_to([False]))


def test_workers_start_from_a_path_with_a_space(tmp_path, monkeypatch):
    script = f'exec {shlex.quote(sys.executable)} "$@"'
    monkeypatch.setattr(sys, "executable", python_at(tmp_path / "it's my $folder/python", script))
    with local_pipeline(1, PROCESSES) as pipeline:
        assert_that(pipeline | beam.Create([-1]) | beam.Map(abs), equal_to([1]))


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_worker_that_does_not_start_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", python_at(tmp_path / "bin/python", "exit 3"))
    failure = pytest.raises(RuntimeError, match="a worker did not start")
    with failure, local_pipeline(2, PROCESSES) as pipeline:
        pipeline | beam.Create([-1, -2]) | beam.Map(abs)
