"""What every job does around its transforms: sort out the options, read lists, and run."""

import os
from collections.abc import Mapping, Sequence
from types import TracebackType
from typing import Any

import apache_beam as beam

from beamcount.pipelines import runners
from beamcount.pipelines.runners import Report as Report
from beamcount.transforms import ReadText, UsageError
from beamcount.transforms.errors import require_range
from beamcount.transforms.io import storage
from beamcount.transforms.io.finding import File
from beamcount.transforms.io.listing import copy_pipes
from beamcount.transforms.io.reading import FileText, Reading
from beamcount.transforms.io.splits import Split
from beamcount.transforms.io.workspace import Workspace
from beamcount.transforms.kernels.recipe import Recipe
from beamcount.transforms.kernels.splitter import Splitter
from beamcount.transforms.kernels.words import word_splitter
from beamcount.transforms.memory import table_budget
from beamcount.transforms.options import CaseOptions, ReadOptions, WordOptions, WriteOptions
from beamcount.transforms.write_counts import parse_columns

Path = str | os.PathLike[str]


class Options(ReadOptions, WordOptions, WriteOptions, total=False):
    """The command line's options, with `_` for `-`. A job refuses those it has no use for."""

    stopwords: Path
    workers: int
    memory: int  # In bytes.
    shared_files: bool
    beam_args: Sequence[str]


class Job:
    """As a context, gives a pipeline to build on, and runs it at the end."""

    def __init__(self, name: str, output: Path, options: Mapping[str, Any]) -> None:
        self._name, self._output = name, storage.as_path(output)
        self._options, self._unused = options, set(options)
        self._runner = runners.choose(**self.take(*runners.OPTIONS))
        self._runner.require_visible(File(self._output, self._output, 0))
        self._pipeline = self._runner.pipeline
        self._workspace = Workspace.of(self._pipeline)
        self.report = Report(0)

    def __enter__(self) -> beam.Pipeline:
        return self._pipeline

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> None:
        try:
            if error is None:
                for name in sorted(self._unused):
                    raise UsageError(f"--{name.replace('_', '-')} has no meaning for {self._name}")
                self._require_visible_inputs()
                self.report = self._runner.run(self._output)
        finally:
            self._workspace.close()

    def take(self, *names: str) -> dict[str, Any]:
        """Those of these options that were given."""
        self._unused -= set(names)
        return {name: self._options[name] for name in names if name in self._options}

    @property
    def reading(self) -> Any:
        return self.take(*ReadOptions.__annotations__)

    @property
    def reading_lines(self) -> Any:
        return self.take(*ReadOptions.__annotations__.keys() - {"scope"}) | {"scope": "line"}

    @property
    def casing(self) -> Any:
        return self.take(*CaseOptions.__annotations__)

    @property
    def tokenizing(self) -> Any:
        return self.take(*WordOptions.__annotations__)

    @property
    def counting(self) -> Any:
        docs = "docs" in parse_columns(self._options.get("columns", "count"))
        return {"docs": docs, "memory": self.memory}

    @property
    def writing(self) -> Any:
        return self.take(*WriteOptions.__annotations__)

    @property
    def writing_few_rows(self) -> Any:
        return self.take("format", "shards", "overwrite")

    @property
    def memory(self) -> int | None:
        """For each worker. On this machine the option is for all of them together."""
        asked, workers = self.take("memory").get("memory"), self._workspace.workers
        if asked is not None:
            require_range("--memory", asked, 1)
        if not self._workspace.local:
            return asked
        return table_budget(asked and max(asked // workers, 1), workers)

    def stopwords(self, splitter: Splitter | None = None) -> beam.PCollection | None:
        path = self.take("stopwords").get("stopwords")
        return None if path is None else self.read_list("stopwords", path, splitter)

    def read_list(
        self, role: str, path: Path, splitter: Splitter | None = None
    ) -> beam.PCollection:
        """The lines of a list, which must have something in it."""
        options = self.take("encoding", "errors", "hadoop")
        # Hadoop's job reads its list with Java's `Files.readString`, which keeps a BOM.
        options |= {"input_format": "text", "keep_bom": options.get("hadoop", False)}
        lines = self._pipeline | f"Read {role}" >> ReadText(path, **options)
        self._require_visible_inputs()
        copy_pipes(files := self._workspace.listings[-1], self._workspace)
        whole = tuple(Split(file, 0, file.size or 0) for file in files)
        text = FileText(whole, Reading(**options), "")
        finder = Recipe(splitter or word_splitter(**self.tokenizing)).finder()
        if not any(found.keys.size for found in finder.find(text)):
            raise UsageError(f"the list {path} has no entries")
        return lines

    def _require_visible_inputs(self) -> None:
        for file in self._workspace.inputs:
            self._runner.require_visible(file)
