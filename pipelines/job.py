"""What all jobs share. Like the jobs, this imports Beam only when a pipeline is built."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from .. import transforms as bc
from ..transforms.settings.declaring import Path, Paths, option
from ..transforms.settings.reading import Reading
from ..transforms.settings.words import Tokenizing
from ..transforms.settings.writing import Selecting, Writing, parse_columns
from .run.settings import Memory, Running

if TYPE_CHECKING:
    from apache_beam import PCollection as PCollection
    from apache_beam import Pipeline as Pipeline

    from .run.choosing import Report


class JobSettings(Writing, Running):
    section = "output"
    examples: ClassVar[tuple[str, ...]]  # For `--help`, after the command's name.

    inputs: tuple[str, ...] = option("", default=(), repeats=True)
    output: str | None = option(
        "write a result folder, not to standard output",
        default=None,
        metavar="DIR",
        flags="-o --output",
    )

    @property
    def has_keys(self) -> bool:
        """Whether a terminal should show the top keys, or else all rows."""
        return True

    def write(self, rows: PCollection, output: str) -> PCollection:
        return rows | bc.WriteCounts(output, **self.given(Writing, Selecting))


class ReadingJob(Reading, Memory, JobSettings):
    def read(self, pipeline: Pipeline, **changes: object) -> PCollection:
        # A model has tokens for line ends, which only a whole document keeps.
        whole = isinstance(self, Tokenizing) and self.uses_model
        reading = {"scope": "document" if whole else None} | self.given(Reading) | changes
        return pipeline | bc.ReadText(self.inputs, **reading)

    def memory_of_worker(self, pipeline: Pipeline) -> int | None:
        """On this machine the option is for all workers together."""
        from ..transforms.base.memory import table_budget
        from ..transforms.base.workers import Workers

        if not (workers := Workers.of(pipeline)).local:
            return self.memory
        return table_budget(self.memory and max(self.memory // workers.count, 1), workers.count)


class CountingJob(Selecting, ReadingJob):
    def counting(self, pipeline: Pipeline) -> dict[str, Any]:
        """The keywords for CountTokens."""
        docs = "docs" in parse_columns(self.columns or "count")
        return {"docs": docs, "memory": self.memory_of_worker(pipeline)}


S = TypeVar("S", bound=JobSettings)


@dataclass(frozen=True)
class Job(Generic[S]):
    settings: type[S]
    build: Callable[[Pipeline, S], PCollection]

    def __call__(self, inputs: Paths, output: Path, **options: object) -> Report:
        """Takes the command's options, with `_` for `-`."""
        name = self.build.__module__.rpartition(".")[2]
        return self.start(self.settings.parse(options | {"inputs": inputs, "output": output}, name))

    def start(self, settings: S) -> Report:
        from .run.choosing import choose

        output = settings.output or ""
        runner = choose(**settings.given(Running))
        return runner.run_job(lambda p: settings.write(self.build(p, settings), output), output)
