"""The files that a pipeline reads."""

from ...base.per_pipeline import PerPipeline
from .finding import File


class Inputs(PerPipeline):
    def __init__(self) -> None:
        super().__init__()
        self.listings: list[list[File]] = []  # One for each step that reads.

    @property
    def files(self) -> list[File]:
        return [file for listing in self.listings for file in listing]
