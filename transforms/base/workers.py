"""Where a pipeline's steps run."""

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions

from .memory import cores
from .per_pipeline import PerPipeline

_LOCAL_RUNNERS = {"FnApiRunner", "SwitchingDirectRunner", "BundleBasedDirectRunner"}


class Workers(PerPipeline):
    local = False  # Whether they are all on this machine, and end with this process.
    subprocesses = False
    count = 1  # Of a local run, in all.
    bundles = 1  # That Beam runs at once.

    def prepare(self, pipeline: beam.Pipeline) -> None:
        direct = pipeline.options.view_as(DirectOptions)
        self.local = any(kind.__name__ in _LOCAL_RUNNERS for kind in type(pipeline.runner).__mro__)
        self.subprocesses = self.local and direct.direct_running_mode == "multi_processing"
        self.bundles = direct.direct_num_workers or cores()
        self.count = max(cores(), self.bundles)

    @property
    def threads(self) -> int:
        """For each bundle. A cluster has a bundle for each core already."""
        return self.count // self.bundles if self.local else 1
