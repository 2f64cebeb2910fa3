"""Batches of lines and of keys, and the step that makes the one from the other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa

from ..base.limits import MIB
from ..kernels.compiler.jit import Ints
from ..kernels.keys.extractors import TOKENS
from ..kernels.keys.grouping import DocumentReader
from ..kernels.keys.recipe import Recipe
from ..kernels.keys.wordlist import WordList
from ..kernels.text.spans import Strings
from ..kernels.text.units import Documents, ListedText, Text
from .batches import batches_of, elements_of, leave_unmeasured
from .groups import KEY_TYPE, Key, as_elements, as_prefixes, key_type
from .lineage import Fact, notes, require, require_more_than_words
from .lists import AsWordList, Entries, Pairs

_REMEMBERED_BYTES = 256 * MIB


@dataclass
class Listed(ListedText):
    """Beam's elements. With no splitter, an extractor takes them for an array of keys."""

    groups: list[object] | None = None

    def __post_init__(self) -> None:
        self.is_grouped = self.groups is not None

    @classmethod
    def of(cls, elements: list[Any]) -> "Listed":
        if not isinstance(elements[0], tuple):
            return cls(elements)
        groups, units = map(list, zip(*elements, strict=True))
        return cls(units, groups)

    def documents(self) -> Iterable[Documents]:
        if self.groups is None:
            return super().documents()
        return [Documents(self, np.arange(len(self)), (as_prefixes(self.groups),))]

    def __len__(self) -> int:
        return len(self.units)

    def __arrow_array__(self, type: pa.DataType) -> Strings:
        return pa.array(self.units, type)


@dataclass(frozen=True)
class PendingKeys:
    """Text and a recipe. The step that takes this runs it, with its own vocabulary."""

    source: Text
    recipe: Recipe

    @property
    def holds_data(self) -> bool:
        return self.source.holds_data

    def with_units(self, wanted: bool = True) -> Iterator[tuple[Strings, Ints]]:
        """The keys, each behind its group's prefix."""
        grouped = self.source.is_grouped
        reader = DocumentReader(
            self.recipe, grouped=grouped, units=wanted, memory=_REMEMBERED_BYTES
        )
        for found in reader.find(self.source):
            keys, units = found.keys.strings(), found.units
            for words in () if grouped else self.recipe.only:
                kept = words.holds(keys)
                keys, units = keys.filter(kept), units[kept] if wanted else units
            yield keys, units

    def arrays(self) -> Iterator[Strings]:
        return (keys for keys, _ in self.with_units(wanted=False))

    def __iter__(self) -> Iterator[Key]:
        return (key for keys in self.arrays() for key in as_elements(keys))


leave_unmeasured(Text, PendingKeys)


def text_batches(lines: beam.PCollection, *, one_each: bool = False) -> beam.PCollection:
    return batches_of(lines, Text, Listed.of, KEY_TYPE, one_each=one_each)


def key_batches(keys: beam.PCollection) -> beam.PCollection:
    return batches_of(keys, PendingKeys, _listed_keys, KEY_TYPE)


def find_keys(
    lines: beam.PCollection, recipe: Recipe, **lists: Entries | Pairs | None
) -> beam.PCollection:
    """The keys that a recipe finds in lines. `lists` fill its fields from side inputs."""
    sides = {
        name: beam.pvalue.AsList(lines.pipeline | name.title() >> AsWordList(entries))
        for name, entries in lists.items()
        if entries is not None
    }
    text, kind = text_batches(lines), recipe.splitter and recipe.splitter.kind
    if recipe.sizes[-1] > 1 or "phrases" in sides:
        require_more_than_words(text)
    if kind == "keywords":  # A quoted one may run over lines.
        require(Fact.FILES, text, "SplitKeywords")
    batches = text | "Split" >> beam.Map(_apply_recipe, recipe, **sides)
    facts = notes(batches).facts = {Fact.UNITS}
    if sides or len(recipe.sizes) > 1 or recipe.stop_languages:
        facts.add(Fact.TOTALS)
    if kind == "words" and recipe.sizes == TOKENS and sides.keys() <= {"stopwords", "map"}:
        facts.add(Fact.WORDS)
    return elements_of(batches, key_type(lines.element_type))


def _listed_keys(keys: list[Key]) -> PendingKeys:
    return PendingKeys(Listed.of(keys), Recipe(None))


def _apply_recipe(text: Text, recipe: Recipe, **lists: Any) -> PendingKeys:
    filled: Any = {name: WordList(tuple(packs)) for name, packs in lists.items()}
    return PendingKeys(text, replace(recipe, **filled))
