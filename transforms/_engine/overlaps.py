"""The steps of MeasureOverlap: cut the tests, mark their n-grams in the text, count the marks."""

import functools
import threading
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import apache_beam as beam
import numpy as np
import pyarrow as pa

from ..base.errors import BeamcountError
from ..base.limits import MIB
from ..base.workers import Workers
from ..io.results.formats import Shape
from ..io.results.summary import Summary
from ..io.scratch import Scratch
from ..kernels.compiler.jit import Bytes, Ints
from ..kernels.keys.recipe import Recipe
from ..kernels.keys.shared_grams import GramSet, packed
from ..kernels.table.tables import Table, table_of
from ..kernels.text.spans import Spans, count_bytes, offsets_from, one_string
from .batches import leave_unmeasured
from .keys import PendingKeys
from .places import place_keys, split_places, summary_after, with_groups, with_recipe
from .stored import StoredTable
from .threads import ThreadedStep

MAX_TEST_WORDS = 25_000_000  # Every worker holds them all. Each test's end counts as one.
_REMEMBERED_BYTES = 64 * MIB

_building = threading.Lock()


class Overlap(NamedTuple):
    ngrams: int  # Repeats included.
    found: int
    share: float


@dataclass(frozen=True)
class Tests:
    """Some of them, cut into words. They are stored, or the local runner would copy them often."""

    words: StoredTable | None = None  # One row. There is none if this only has a summary.
    documents: StoredTable | None = None  # The first test of each, and then its groups.
    size: int = 0  # In words.
    summary: Summary = field(default_factory=Summary)


@dataclass(frozen=True)
class Overlaps:
    """The numbers of some Tests, or only a summary."""

    summary: Summary = field(default_factory=Summary)
    documents: StoredTable | None = None
    ngrams: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    found: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    def __iter__(self) -> Iterator[Any]:
        if self.documents:
            first_units, *groups = self.documents.load().columns
            units = np.flatnonzero(self.ngrams)
            owners = first_units.to_numpy().searchsorted(units, "right") - 1
            pairs = zip(self.ngrams[units].tolist(), self.found[units].tolist(), strict=True)
            rows = (Overlap(ngrams, found, found / ngrams) for ngrams, found in pairs)
            yield from with_groups([column.take(owners) for column in groups], rows)

    def rows(self) -> Iterator[Table | Summary]:
        """One for each document."""
        yield self.summary
        if self.documents:
            first_units, files, numbers = self.documents.load().columns
            edges, lines = np.append(first_units, len(self.ngrams)), numbers.to_numpy()
            ngrams, found = (np.diff(offsets_from(n)[edges]) for n in (self.ngrams, self.found))
            yield table_of(place_keys(files, lines, 0 * lines), count=ngrams, found=found)


@dataclass(frozen=True)
class Words:
    """Those of all tests. `name` lets a worker know them again."""

    parts: tuple[StoredTable, ...] = field(compare=False)
    n: int
    name: uuid.UUID = field(default_factory=uuid.uuid4)

    @classmethod
    def gathered(cls, _: bytes, tests: Iterable[Tests], n: int) -> Self:
        parts: list[StoredTable] = []
        size = 0
        for some in tests:
            _require_room(size := size + some.size)
            parts += [some.words] if some.words else []
        return cls(tuple(parts), n)

    def grams(self) -> GramSet:
        with _building:
            return _gram_set(self)


@functools.lru_cache(maxsize=1)
def _gram_set(words: Words) -> GramSet:
    return GramSet(map(_loaded, words.parts), words.n)


def _loaded(words: StoredTable) -> bytes:
    return Spans.of(words.load()["key"]).joined()


@dataclass(frozen=True)
class Seen:
    """A bit for each of the tests' n-grams. There are none if no text was searched."""

    bits: Bytes | None = None
    summary: Summary = field(default_factory=Summary)

    @classmethod
    def joined(cls, several: Iterable["Seen"]) -> Self:
        bits, summary = None, Summary()
        for seen in several:
            if seen.bits is not None:
                bits = seen.bits if bits is None else bits | seen.bits
            summary += seen.summary
        return cls(bits, summary)


leave_unmeasured(Tests, Overlaps, Words, Seen)


class CutTests(beam.PTransform):
    """Takes lines and gives Tests."""

    def __init__(self, recipe: Recipe, lists: dict[str, Any]) -> None:
        self._recipe, self._lists = recipe, lists

    def expand(self, tests: beam.PCollection) -> beam.PCollection:
        cut = beam.ParDo(_Cut(tests.pipeline)).with_output_types(Tests)
        return with_recipe(tests, self._recipe, **self._lists) | cut


class _Cut(ThreadedStep):
    def __init__(self, pipeline: beam.Pipeline) -> None:
        super().__init__(Workers.of(pipeline))
        self._scratch = Scratch.of(pipeline)

    def begin(self) -> None:
        self._size = 0  # So that a corpus in the place of the tests is refused at once.

    def take(self, batch: PendingKeys, window: Any, /, **_: Any) -> Iterator[Tests]:
        reader = batch.recipe.reader(_REMEMBERED_BYTES)
        for documents in batch.source.documents():
            words, before = [], self._size
            for tokens in reader.read(documents.text):
                self._size += tokens.size
                _require_room(self._size)
                words.append(packed(tokens.keys))
            columns = [documents.first_units, *documents.groups]
            places = pa.record_batch(columns, [*map(str, range(len(columns)))])
            text = StoredTable.of(table_of(one_string(b"".join(words))), self._scratch)
            yield Tests(text, StoredTable.of(places, self._scratch), self._size - before)
        yield Tests(summary=Summary(remarks=batch.source.remarks()))


def search(batch: PendingKeys, known: Words) -> Iterator[Seen]:
    tokens = batch.recipe.reader(_REMEMBERED_BYTES).read(batch.source, ahead=known.n - 1)
    bits = known.grams().search(some.keys for some in tokens)
    yield Seen(bits, summary_after(batch.source, batch.recipe, kind="overlap"))


def measured(tests: Tests, known: Words, seen: Seen) -> Iterator[Overlaps]:
    yield Overlaps(tests.summary)
    if tests.words:
        grams, words = known.grams(), _loaded(tests.words)
        units = grams.measure(words, grams.search([]) if seen.bits is None else seen.bits)
        ngrams, found = (np.bincount(of, minlength=count_bytes(words, b"\n")) for of in units)
        yield Overlaps(Summary(), tests.documents, ngrams, found)


def _require_room(words: int) -> None:
    if words > MAX_TEST_WORDS:
        raise BeamcountError(
            f"the tests have more than the limit of {MAX_TEST_WORDS:,} words: "
            "check them a part at a time"
        )


@dataclass(frozen=True)
class OverlapColumns:
    def shape(self, summary: Summary) -> Shape:
        numbers = dict.fromkeys(["line", "ngrams", "found"], pa.int64())
        return Shape(pa.schema({"file": pa.large_string(), **numbers, "share": pa.float64()}), 2)

    def of(self, table: Table, shape: Shape) -> Table:
        files, lines, _ = split_places(table["key"])
        ngrams, found = table["count"].to_numpy(), table["found"].to_numpy()
        columns = [files, lines, ngrams, found, found / np.maximum(ngrams, 1)]
        return pa.record_batch(columns, shape.schema.names)
