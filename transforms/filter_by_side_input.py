from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

import apache_beam as beam
import pyarrow as pa

from ._engine.batches import batches_behind, batches_of, elements_of
from ._engine.counts import Counts
from ._engine.keys import PendingKeys
from ._engine.lists import AsWordList, Entries
from ._engine.threads import ThreadedMap
from .kernels.keys.wordlist import WordList


class FilterBySideInput(beam.PTransform):
    """Keeps the strings, or the `(string, count)` pairs, that are in the PCollection `words`."""

    def __init__(self, words: Entries):
        self._words = AsWordList(words)

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        words = beam.pvalue.AsList(elements.pipeline | self._words)
        for kind in (PendingKeys, Counts):
            if (batches := batches_behind(elements, kind)) is not None:
                keep = ThreadedMap(_restrict, batches.element_type, packs=words)
                return elements_of(batches | "Keep" >> keep, elements.element_type)
        keep = beam.FlatMap(_keep_listed, words).with_output_types(elements.element_type)
        return batches_of(elements, list, list) | "Keep" >> keep


def _restrict(batch: Any, packs: Any) -> Iterator[Any]:
    words = WordList(tuple(packs))
    if isinstance(batch, PendingKeys):
        yield replace(batch, recipe=replace(batch.recipe, only=(*batch.recipe.only, words)))
    else:
        yield batch.restricted(words)


def _keep_listed(elements: Any, packs: Any) -> Iterator[Any]:
    keys = [element if isinstance(element, str) else element[0] for element in elements]
    return compress(elements, WordList(tuple(packs)).holds(pa.array(keys, pa.large_string())))
