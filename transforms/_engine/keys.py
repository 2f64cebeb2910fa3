"""Batches of keys, and the step that makes them from lines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam

from ..kernels.keys.recipe import Recipe
from ..kernels.keys.wordlist import WordList
from ..kernels.text.spans import Strings
from ..kernels.text.units import ListedText, Text
from .batches import batches_of, elements_of, leave_unmeasured
from .lists import AsWordList, Entries, Pairs


@dataclass(frozen=True)
class PendingKeys:
    """Text and a recipe. The step that takes this runs it, with its own vocabulary."""

    source: Text | list[str]
    recipe: Recipe

    @property
    def holds_data(self) -> bool:
        return isinstance(self.source, list) or self.source.holds_data

    def arrays(self) -> Iterator[Strings]:
        for found in self.recipe.extractor().find(self.source):
            keys = found.keys.strings()
            for words in self.recipe.only:
                keys = keys.filter(words.holds(keys))
            yield keys

    def __iter__(self) -> Iterator[str]:
        return (key for keys in self.arrays() for key in keys.to_pylist())


leave_unmeasured(Text, PendingKeys)


def text_batches(lines: beam.PCollection) -> beam.PCollection:
    return batches_of(lines, Text, ListedText)


def key_batches(strings: beam.PCollection) -> beam.PCollection:
    return batches_of(strings, PendingKeys, _listed_keys)


def find_keys(
    lines: beam.PCollection, recipe: Recipe, **lists: Entries | Pairs | None
) -> beam.PCollection:
    """The strings that a recipe finds in lines. `lists` fill its fields from side inputs."""
    sides = {
        name: lines.pipeline | name.title() >> AsWordList(entries)
        for name, entries in lists.items()
        if entries is not None
    }
    sides = {name: beam.pvalue.AsList(packs) for name, packs in sides.items()}
    batches = text_batches(lines) | "Split" >> beam.Map(_apply_recipe, recipe, **sides)
    return elements_of(batches, str)


def _listed_keys(strings: list[str]) -> PendingKeys:
    return PendingKeys(strings, Recipe(None))


def _apply_recipe(text: Text, recipe: Recipe, **lists: Any) -> PendingKeys:
    filled: Any = {name: WordList(tuple(packs)) for name, packs in lists.items()}
    return PendingKeys(text, replace(recipe, **filled))
