from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

import apache_beam as beam
import pyarrow as pa

from ._engine.batches import batches_behind, batches_of, elements_of
from ._engine.counts import ROW_TYPE, Counts
from ._engine.groups import KEY_TYPE
from ._engine.keys import PendingKeys
from ._engine.lineage import Fact, notes
from ._engine.lists import AsWordList, Entries
from ._engine.threads import ThreadedMap
from .kernels.keys.wordlist import WordList


@beam.typehints.with_input_types(beam.typehints.Union[KEY_TYPE, ROW_TYPE])
class FilterBySideInput(beam.PTransform):
    """Keeps the keys, or the rows, whose string is in the PCollection `words`."""

    def __init__(self, words: Entries):
        self._words = AsWordList(words)

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        words = beam.pvalue.AsList(elements.pipeline | self._words)
        if batches := batches_behind(elements, PendingKeys) or batches_behind(elements, Counts):
            kept = batches | "Keep" >> ThreadedMap(_restrict, batches.element_type, packs=words)
            notes(kept).summary = notes(batches).summary
            notes(kept).facts = {Fact.TOTALS}
            return elements_of(kept, elements.element_type)
        keep = beam.FlatMap(_keep_listed, words).with_output_types(elements.element_type)
        listed = batches_of(elements, list, list)
        notes(listed).facts = {Fact.TOTALS}
        notes(kept := listed | "Keep" >> keep).are_elements = True
        return kept


def _restrict(batch: PendingKeys | Counts, packs: Any) -> Iterator[PendingKeys | Counts]:
    words = WordList(tuple(packs))
    if isinstance(batch, PendingKeys):
        yield replace(batch, recipe=replace(batch.recipe, only=(*batch.recipe.only, words)))
    else:
        yield batch.restricted(words)


def _keep_listed(elements: Any, packs: Any) -> Iterator[Any]:
    strings = pa.array(map(_string_of, elements), pa.large_string(), size=len(elements))
    return compress(elements, WordList(tuple(packs)).holds(strings))


def _string_of(element: Any) -> str:
    """Of a string, of `(group, string)`, or of a row that starts with either."""
    if isinstance(element, str):
        return element
    return element[1] if isinstance(element[1], str) else _string_of(element[0])
