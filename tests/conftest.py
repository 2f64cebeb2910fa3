import os
import signal

# Before Beam is imported: Google's and Amazon's clients would look for a metadata server.
os.environ.update(NO_GCE_CHECK="true", AWS_EC2_METADATA_DISABLED="true")

import apache_beam as beam
import pytest
from hypothesis import HealthCheck, Phase, settings

from beamcount.pipelines.runners import local_pipeline

# A shell starts a background job with Ctrl-C ignored, and the commands would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],  # Each step of shrinking would run a pipeline.
    max_examples=int(os.environ.get("BEAMCOUNT_EXAMPLES", 15)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def pipeline():
    """Not yet run: use it in a `with`."""
    if prism := os.environ.get("BEAMCOUNT_PRISM"):
        return beam.Pipeline(argv=[f"--prism_location={os.path.abspath(prism)}"])
    return local_pipeline(workers=2)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"No test may be skipped: {report.longrepr}"
    return report
