from dataclasses import replace
from typing import Any

import apache_beam as beam

from ._engine.batches import batches_behind, elements_of
from ._engine.overlaps import CutTests, OverlapColumns, Overlaps, Seen, Words, measured, search
from ._engine.overlaps import Overlap as Overlap
from ._engine.panes import require_one_batch
from ._engine.places import with_recipe, write_in_order
from ._engine.threads import ThreadedMap
from ._engine.verbs import WordVerb
from .base.errors import UsageError, require_range
from .base.limits import MAX_N
from .settings.writing import Writing


class MeasureOverlap(WordVerb):
    """Takes lines, and gives an Overlap for each element of the side input `tests` that has a word.

    That is the test's n-grams, and how many of them the lines hold. One that is shorter than `n` is
    a single phrase. For a test `(group, line)` it gives `(group, Overlap)`. The options are those
    of Tokenize.
    """

    def __init__(self, tests: beam.PCollection, n: int = 13, **options: Any):
        require_range("n", n, 1, MAX_N)
        super().__init__(**options)
        if self.lists["stopwords"] is not None or self.recipe.stop_languages:
            raise UsageError("`stopwords` has no meaning for an overlap")
        self.recipe, self._tests, self._n = replace(self.recipe, sizes=range(n, n + 1)), tests, n

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        for collection in (lines, self._tests):
            require_one_batch(collection, "MeasureOverlap")
        once = lines.pipeline | beam.Impulse()
        tests = self._tests | CutTests(self.recipe, self.lists)
        # One step puts them in order, so that an n-gram has the same number on every worker.
        words = beam.Map(Words.gathered, beam.pvalue.AsIter(tests), self._n)
        known = beam.pvalue.AsSingleton(once | "All words" >> words.with_output_types(Words))

        batches = with_recipe(lines, self.recipe, **self.lists)
        searches = batches | "Search" >> ThreadedMap(search, Seen, known=known)
        seen = beam.pvalue.AsSingleton(searches | "Join" >> beam.CombineGlobally(Seen.joined))
        rows = tests | "Measure" >> ThreadedMap(measured, Overlaps, known=known, seen=seen)
        no_rows = beam.Map(lambda _, seen: Overlaps(seen.summary), seen).with_output_types(Overlaps)
        overlaps = (rows, once | "Summary" >> no_rows) | beam.Flatten()
        overlaps.element_type = Overlaps
        return elements_of(overlaps, Overlap if self._tests.element_type is str else Any)


class WriteOverlaps(beam.PTransform):
    """Follows MeasureOverlap with numbered tests, and writes a row for each record or line."""

    def __init__(self, output: str, writing: Writing, memory: int | None) -> None:
        self._how = OverlapColumns(), output, writing, memory

    def expand(self, overlaps: beam.PCollection) -> beam.PCollection:
        return write_in_order(batches_behind(overlaps, Overlaps), Overlaps.rows, *self._how)
