"""The steps of MeasureOverlap: cut the tests, mark their n-grams in the text, count the marks."""

import functools
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import apache_beam as beam
import numpy as np
import pyarrow as pa

from ..base.errors import BeamcountError
from ..base.limits import MIB
from ..base.workers import Workers
from ..io.results.formats import Shape
from ..io.results.summary import Summary
from ..kernels.compiler.jit import Bytes, Ints
from ..kernels.keys.recipe import Recipe
from ..kernels.keys.shared_grams import GramSet, packed
from ..kernels.table.tables import Table, table_of
from ..kernels.text.spans import count_bytes, offsets_from
from .batches import leave_unmeasured
from .keys import PendingKeys
from .places import place_keys, split_places, summary_after, with_groups, with_recipe
from .threads import ThreadedStep

MAX_TEST_WORDS = 25_000_000  # Every worker holds them all. Each test's end counts as one.
_REMEMBERED_BYTES = 64 * MIB

_building = threading.Lock()


def _none() -> Ints:
    return np.zeros(0, np.int64)


class Overlap(NamedTuple):
    ngrams: int  # Repeats included.
    found: int
    share: float


@dataclass(frozen=True)
class Overlaps:
    """Some tests: first their words, and in the end their numbers. A document is one or more."""

    summary: Summary = field(default_factory=Summary)
    words: bytes = b""
    first_units: Ints = field(default_factory=_none)
    groups: tuple[pa.Array, ...] = ()
    ngrams: Ints = field(default_factory=_none)
    found: Ints = field(default_factory=_none)
    holds_data = True

    def __iter__(self) -> Iterator[Any]:
        units = np.flatnonzero(self.ngrams)
        owners = self.first_units.searchsorted(units, "right") - 1
        pairs = zip(self.ngrams[units].tolist(), self.found[units].tolist(), strict=True)
        rows = (Overlap(ngrams, found, found / ngrams) for ngrams, found in pairs)
        return with_groups([column.take(owners) for column in self.groups], rows)

    def rows(self) -> Iterator[Table | Summary]:
        yield self.summary
        if self.groups:
            files, lines = self.groups[0], self.groups[1].to_numpy()
            edges = np.append(self.first_units, len(self.ngrams))
            ngrams, found = (np.diff(offsets_from(n)[edges]) for n in (self.ngrams, self.found))
            yield table_of(place_keys(files, lines, 0 * lines), count=ngrams, found=found)


@dataclass(frozen=True)
class Words:
    """Those of all tests."""

    parts: tuple[bytes, ...]
    n: int

    @classmethod
    def gathered(cls, _: bytes, tests: Iterable[Overlaps], n: int) -> Self:
        parts, size = [], 0
        for some in tests:
            _require_room(size := size + count_bytes(some.words, b"\r"))
            parts.append(some.words)
        return cls(tuple(parts), n)

    def grams(self) -> GramSet:
        with _building:
            return _gram_set(self.parts, self.n)


_gram_set = functools.lru_cache(maxsize=1)(GramSet)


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


leave_unmeasured(Overlaps, Words, Seen)


class CutTests(beam.PTransform):
    """Takes lines and gives Overlaps that have words."""

    def __init__(self, recipe: Recipe, lists: dict[str, Any]) -> None:
        self._recipe, self._lists = recipe, lists

    def expand(self, tests: beam.PCollection) -> beam.PCollection:
        cut = beam.ParDo(_Cut(Workers.of(tests.pipeline))).with_output_types(Overlaps)
        return with_recipe(tests, self._recipe, **self._lists) | cut


class _Cut(ThreadedStep):
    def begin(self) -> None:
        self._size = 0  # So that a corpus in the place of the tests is refused at once.

    def take(self, batch: PendingKeys, window: Any, /, **_: Any) -> Iterator[Overlaps]:
        reader = batch.recipe.reader(_REMEMBERED_BYTES)
        for text, first_units, groups, *_details in batch.source.documents():
            words = []
            for tokens in reader.read(text):
                self._size += tokens.size
                _require_room(self._size)
                words.append(packed(tokens.keys))
            yield Overlaps(Summary(), b"".join(words), first_units, groups)
        yield Overlaps(Summary(remarks=batch.source.remarks()))


def search(batch: PendingKeys, known: Words) -> Iterator[Seen]:
    tokens = batch.recipe.reader(_REMEMBERED_BYTES).read(batch.source, ahead=known.n - 1)
    bits = known.grams().search(some.keys for some in tokens)
    yield Seen(bits, summary_after(batch.source, batch.recipe, kind="overlap"))


def measured(tests: Overlaps, known: Words, seen: Seen) -> Overlaps:
    grams = known.grams()
    units = grams.measure(tests.words, grams.search([]) if seen.bits is None else seen.bits)
    ngrams, found = (np.bincount(of, minlength=count_bytes(tests.words, b"\n")) for of in units)
    return replace(tests, words=b"", ngrams=ngrams, found=found)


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

    def of(self, table: Table, summary: Summary) -> Table:
        files, lines, _ = split_places(table["key"])
        ngrams, found = table["count"].to_numpy(), table["found"].to_numpy()
        columns = [files, lines, ngrams, found, found / np.maximum(ngrams, 1)]
        return pa.record_batch(columns, self.shape(summary).schema.names)
