from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ._engine.batches import batches_behind, elements_of, leave_unmeasured
from ._engine.keys import PendingKeys
from ._engine.lists import Entries
from ._engine.places import (
    place_keys,
    split_places,
    summary_after,
    with_groups,
    with_recipe,
    write_in_order,
)
from ._engine.sought import require_words
from ._engine.verbs import WordVerb
from .base.errors import UsageError, require_range
from .base.limits import MAX_N, MIB
from .io.results.formats import Shape
from .io.results.summary import Summary
from .kernels.compiler.jit import Ints
from .kernels.keys.concordance import Concordance, Matches
from .kernels.table.groups import prefixes_of, split_keys, texts_of
from .kernels.table.joining import concatenate
from .kernels.table.tables import Table, table_of
from .kernels.text.units import Documents
from .settings.writing import Writing

_REMEMBERED_BYTES = 64 * MIB
_TEXTS = ("left", "match", "right")


class Occurrence(NamedTuple):
    left: str
    match: str
    right: str
    line: int  # On which the match starts, inside its element and from 0.


class FindInContext(WordVerb):
    """Takes lines and gives an Occurrence for each match of the `phrases`, overlaps too.

    For `(group, line)` it gives `(group, Occurrence)`. The text is as it was written, with white
    space as one space, and with `context` words on each side. The options are those of Tokenize.
    """

    def __init__(self, phrases: Entries, *, context: int = 5, **options: Any):
        require_range("context", context, 0, MAX_N)
        super().__init__(**options)
        splitter = self.recipe.splitter
        assert splitter
        if self.lists["stopwords"] is not None or self.recipe.stop_languages:
            raise UsageError("`stopwords` has no meaning for a search")
        if splitter.hadoop or (splitter.entries_are_keys and "pattern" not in splitter.settings()):
            raise UsageError(
                "a search finds words: `hadoop` and a model's `tokenizer` do not apply"
            )
        if isinstance(phrases, tuple | list):
            require_words(self.recipe, phrases)
        self.lists["phrases"], self._context = phrases, context

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        search = beam.Map(_Search, self._context).with_output_types(_Search)
        batches = with_recipe(lines, self.recipe, **self.lists) | "Search" >> search
        return elements_of(batches, Occurrence if lines.element_type is str else Any)


class WriteOccurrences(beam.PTransform):
    """Follows FindInContext on numbered text. With `ids`, its one group names each record."""

    def __init__(self, output: str, writing: Writing, memory: int | None, *, ids: bool) -> None:
        self._how = _Columns(ids), output, writing, memory

    def expand(self, occurrences: beam.PCollection) -> beam.PCollection:
        return write_in_order(batches_behind(occurrences, _Search), _Search.rows, *self._how)


@dataclass(frozen=True)
class _Search:
    """The step that takes this runs it."""

    pending: PendingKeys
    context: int

    @property
    def holds_data(self) -> bool:
        return self.pending.holds_data

    def __iter__(self) -> Iterator[Any]:
        for documents, owners, matches in self._matches():
            rows = zip(matches.texts.strings().to_pylist(), matches.lines.tolist(), strict=True)
            found = (Occurrence._make([*text.split("\t"), line]) for text, line in rows)
            yield from with_groups([column.take(owners) for column in documents.groups], found)

    def rows(self) -> Iterator[Table | Summary]:
        done = 0
        for documents, owners, matches in self._matches():
            *ids, files, numbers = (column.take(owners) for column in documents.groups)
            lines = numbers.to_numpy() + matches.lines * (not documents.records)
            names = [pa.array(lines)] if ids and not documents.records else ids
            rest = concatenate(prefixes_of(names), matches.texts) if ids else matches.texts
            # No line or record is in two batches, so a count within this one orders its rows.
            turns = np.arange(done, done := done + len(lines))
            yield table_of(place_keys(files, lines, turns, rest), count=np.ones_like(lines))
        source, recipe = self.pending.source, self.pending.recipe
        yield summary_after(source, recipe, kind="occurrences", context=self.context)

    def _matches(self) -> Iterator[tuple[Documents, Ints, Matches]]:
        """With the document that each is in."""
        concordance = Concordance(self.pending.recipe, self.context, _REMEMBERED_BYTES)
        for documents in self.pending.source.documents():
            for matches in concordance.find(documents.text):
                owners = documents.first_units.searchsorted(matches.units, "right") - 1
                yield documents, owners, matches


leave_unmeasured(_Search)


@dataclass(frozen=True)
class _Columns:
    ids: bool

    def shape(self, summary: Summary) -> Shape:
        text = pa.large_string()
        places = {"file": text, "line": text if self.ids else pa.int64()}
        return Shape(pa.schema(places | dict.fromkeys(_TEXTS, text)), len(places))

    def of(self, table: Table, shape: Shape) -> Table:
        # An archive may hold two files of one name, whose equal rows have been added up.
        counts = table["count"].to_numpy()
        keys = table["key"].take(np.arange(len(table)).repeat(counts))
        files, lines, rest = split_places(keys)
        ids, texts = split_keys(rest)
        cells = pc.split_pattern(texts.strings(), "\t")
        parts = (pc.list_element(cells, at) for at in range(len(_TEXTS)))
        columns = [files, texts_of(ids) if self.ids else lines, *parts]
        return pa.record_batch(columns, shape.schema.names)
