"""What the process that `cases.py` forks from imports."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # A fork keeps no threads.

import beamcount.pipelines.cli.running
import tests.cases  # noqa: F401

for name in beamcount.transforms.__all__:
    getattr(beamcount.transforms, name)
