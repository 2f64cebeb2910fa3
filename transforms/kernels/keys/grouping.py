"""Follows an extractor through documents: gives each key its group, and keeps the totals."""

from collections.abc import Iterator

import numpy as np

from ...base.limits import MIB
from ..compiler.jit import Ints
from ..table.groups import prefixes_of
from ..table.joining import concatenate
from ..table.summing import Pile
from ..table.totals import Totals
from ..text.spans import Spans
from ..text.units import Documents, Text
from .extractors import Found
from .recipe import Recipe

_PREFIX_BYTES_AT_ONCE = 16 * MIB


class DocumentReader:
    """With `units`, the units of a document that is `whole` all get the number of its first."""

    def __init__(self, recipe: Recipe, *, grouped: bool, units: bool, memory: int) -> None:
        self._extractor = recipe.extractor(units=units or grouped, memory=memory)
        self._recipe, self._grouped, self._units = recipe, grouped, units
        self._lengths = np.array(self._extractor.lengths)
        self._sums, self._group_sums = np.zeros(len(self._lengths), np.int64), Pile()
        self._open_words = 0  # So far, in the unit that has not ended.
        self.open_unit = self._extractor.unit

    @property
    def nbytes(self) -> int:
        return self._extractor.nbytes

    def totals(self) -> Totals:
        spaces = bool(self._recipe.splitter and self._recipe.splitter.has_spaces)
        if self._grouped:
            return Totals(Totals.add(map(Totals, self._group_sums.flush())).table, spaces)
        return Totals(Totals.ungrouped(self._lengths.tolist(), self._sums.tolist()).table, spaces)

    def find(self, text: Text) -> Iterator[Found]:
        """Keys of a group have been through the recipe's filters, and others have not."""
        if self._grouped or self._units:
            for documents in text.documents():
                yield from self._find_in(documents)
            return
        for found in self._extractor.find(text):
            self._sums += self._grams(found).sum(axis=1)
            yield found

    def _find_in(self, documents: Documents) -> Iterator[Found]:
        first_units = documents.first_units + (unit := self._extractor.unit)
        prefixes = prefixes_of(documents.groups) if self._grouped else None
        sums = np.zeros((len(self._lengths), len(first_units)), np.int64)
        for found in self._extractor.find(documents.text):
            grams, places = self._grams(found), found.units
            if prefixes or documents.whole:
                touched = np.arange(unit, unit + len(found.words))
                owners = np.searchsorted(first_units, touched, "right") - 1
                places = owners[found.units - unit]
            unit = self.open_unit = self._extractor.unit
            if documents.whole:
                found = found._replace(units=first_units[places])
                self.open_unit = first_units[owners[-1]]
            if not prefixes:
                self._sums += grams.sum(axis=1)
                yield found
                continue
            for row, counts in zip(sums, grams, strict=True):
                np.add.at(row, owners, counts)
            yield from self._prefixed(found, prefixes, places)
        if prefixes:
            for length, row in zip(self._lengths, sums, strict=True):
                self._group_sums.add(Totals.rows(prefixes, np.full(len(row), length), row))

    def _grams(self, found: Found) -> Ints:
        """For each length, the n-grams that end in each of the units that were read."""
        words, before = found.words.copy(), self._open_words
        words[0] += before
        self._open_words = int(words[-1])
        grams = np.maximum(words + 1 - self._lengths[:, None], 0)
        grams[:, 0] -= np.maximum(before + 1 - self._lengths, 0)
        return grams

    def _prefixed(self, found: Found, prefixes: Spans, owners: Ints) -> Iterator[Found]:
        keys, units = found.keys, found.units
        for words in self._recipe.only:
            kept = np.flatnonzero(words.index().find(keys))
            keys, units, owners = keys.select(kept), units[kept], owners[kept]
        step = _PREFIX_BYTES_AT_ONCE // int(prefixes.lengths.max(initial=1)) + 1
        for some in (slice(at, at + step) for at in range(0, keys.size, step)):
            grouped = concatenate(prefixes.select(owners[some]), keys.select(some))
            yield found._replace(keys=grouped, units=units[some])
