"""What all jobs share. Like the jobs, this imports Beam only when a pipeline is built."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Generic,
    Protocol,
    TypeVar,
    overload,
    runtime_checkable,
)

from .. import transforms as bc
from ..transforms.settings.columns import COUNTED, DISPERSION, columns_from, parse_columns
from ..transforms.settings.declaring import Path, Paths, option
from ..transforms.settings.reading import Reading
from ..transforms.settings.words import Tokenizing
from ..transforms.settings.writing import Selecting, Writing
from .run.settings import Memory, Running

if TYPE_CHECKING:
    import pyarrow as pa
    from apache_beam import PCollection as PCollection
    from apache_beam import Pipeline as Pipeline

    from .run.choosing import Report

_FIRST_ONLY = ("by", "where", "input_format", "include")


class JobSettings(Writing, Memory, Running):
    section = "output"
    examples: ClassVar[tuple[str, ...]]  # For `--help`, after the command's name.
    lined_up: ClassVar[str] = ""  # The column at which a terminal lines up rows that are not keys.

    inputs: tuple[str, ...] = option("", default=(), repeats=True)
    output: str | None = option(
        "write a result folder, or one file if the name ends as a format's does",
        default=None,
        metavar="PATH",
        flags="-o --output",
    )

    @property
    def has_keys(self) -> bool:
        """Whether a terminal should show the top keys, or else all rows."""
        return False

    def write(self, rows: PCollection, output: str) -> PCollection:
        raise NotImplementedError

    def memory_of_worker(self, pipeline: Pipeline) -> int | None:
        """On this machine the option is for all workers together."""
        from ..transforms.base.memory import table_budget
        from ..transforms.base.workers import Workers

        if not (workers := Workers.of(pipeline)).local:
            return self.memory
        return table_budget(self.memory and max(self.memory // workers.count, 1), workers.count)


class TableJob(Selecting, JobSettings):
    """Its rows are keys with numbers."""

    marginals: ClassVar[tuple[str, ...]]  # What they can have for the columns to work from.

    def check(self) -> None:
        offered = columns_from(self.marginals)
        parse_columns(self.columns, offered)
        parse_columns([self.order or "key"], ("key", *offered), "order")
        if "docs" not in offered:
            self.refuse(["min_docs"], "here")

    @property
    def has_keys(self) -> bool:
        return True

    def write(self, rows: PCollection, output: str) -> PCollection:
        memory = self.memory_of_worker(rows.pipeline)
        return rows | bc.WriteCounts(output, memory=memory, **self.given(Writing, Selecting))


class ReadingJob(Reading, JobSettings):
    def reading(self) -> dict[str, Any]:
        """The keywords for ReadText."""
        # A model has tokens for line ends, which only a whole document keeps.
        whole = isinstance(self, Tokenizing) and self.uses_model
        return {"scope": "document" if whole else None} | self.given(Reading)

    def read(self, pipeline: Pipeline, **changes: object) -> PCollection:
        return pipeline | bc.ReadText(self.inputs, **self.reading() | changes)


class SecondInput(ReadingJob):
    section = "what to count"

    with_field: tuple[str, ...] = option(
        "the field of the other input (default: the same)", default=(), metavar="NAME", repeats=True
    )

    def read_other(self, pipeline: Pipeline, paths: Paths, **changes: object) -> PCollection:
        """Groups, filters and the named format are the first input's alone."""
        shared = {name: value for name, value in self.reading().items() if name not in _FIRST_ONLY}
        fields = {"field": self.with_field or self.field, "field_is_borrowed": not self.with_field}
        read = bc.ReadText(paths, field_option="with_field", **shared | fields | changes)
        return pipeline | "Read other" >> read


class CountingJob(TableJob, ReadingJob):
    section = "input"
    marginals = (*COUNTED, *DISPERSION)

    across: tuple[str, ...] = option(
        "as --by, but one row for each key, which can have range and dp",
        default=(),
        metavar="FIELD",
        repeats=True,
    )

    def check(self) -> None:
        if "tf_idf" in self.used and not self.by:
            raise bc.UsageError("tf-idf compares groups, so it needs `by`")
        if (spread := self.used & {"range", "dp"}) and not self.across:
            raise bc.UsageError(f"{min(spread)} needs `across`, such as `across='file'`")

    def reading(self) -> dict[str, Any]:
        return super().reading() | {"by": self.by + self.across}

    def counting(self, pipeline: Pipeline) -> dict[str, Any]:
        """The keywords for CountTokens."""
        return {"docs": "docs" in self.used, "memory": self.memory_of_worker(pipeline)}

    def write(self, rows: PCollection, output: str) -> PCollection:
        if self.across:
            rows |= bc.CountAcross(len(self.across), memory=self.memory_of_worker(rows.pipeline))
        return super().write(rows, output)


@runtime_checkable
class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


S = TypeVar("S", bound=JobSettings)


@dataclass(frozen=True)
class Job(Generic[S]):
    settings: type[S]
    build: Callable[[Pipeline, S], PCollection]

    @overload
    def __call__(self, inputs: Paths | ArrowStream, output: Path, **options: object) -> Report: ...
    @overload
    def __call__(self, inputs: Paths | ArrowStream, **options: object) -> pa.Table: ...
    def __call__(self, inputs: Any, output: Any = None, **options: object) -> Any:
        """Takes the command's options, with `_` for `-`. With no `output`, it gives the rows.

        Any input may be a table in memory, such as a frame of pandas or Polars.
        """
        from .run import in_memory
        from .run.choosing import choose

        name, options = self.build.__module__.rpartition(".")[2], options | {"inputs": inputs}
        tables = {key: value for key, value in options.items() if isinstance(value, ArrowStream)}
        settings = self.settings.parse(
            options | dict.fromkeys(tables, "-") | {"output": output}, name
        )
        if output is not None and not tables:
            return self.start(settings)
        with in_memory.temporary_folder(
            choose(**settings.given(Running)).temporary_parent()
        ) as folder:
            paths: dict[str, Any] = {
                key: in_memory.save(table, f"{folder}/{key}.parquet")
                for key, table in tables.items()
            }
            settings = replace(settings, **paths)
            if output is not None:
                return self.start(settings)
            settings.refuse(Writing.options(), "without `output`")
            self.start(replace(settings, output=(result := f"{folder}/result.parquet")))
            return in_memory.load(result)

    def start(self, settings: S) -> Report:
        from .run.choosing import choose

        output = settings.output or ""
        runner = choose(**settings.given(Running))
        return runner.run_job(lambda p: settings.write(self.build(p, settings), output), output)
