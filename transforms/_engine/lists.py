"""Lists on their way to the workers."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import apache_beam as beam

from ..base.errors import UsageError
from ..kernels.keys.wordlist import WordList, as_strings, pack
from .batches import batches_behind, batches_of, leave_unmeasured
from .threads import ThreadedMap

Entries: TypeAlias = Iterable[str] | beam.PCollection
Pairs: TypeAlias = dict[str, str] | Iterable[tuple[str, str]] | beam.PCollection

leave_unmeasured(WordList)


class AsWordList(beam.PTransform):
    """Packs a list for use as a side input: a million entries travel as a few elements."""

    def __init__(self, entries: Entries | Pairs) -> None:
        if isinstance(entries, str):
            raise UsageError("a list must be a PCollection or a list of strings, not one string")
        self._entries = getattr(entries, "pvalue", entries)  # It may be in an AsList already.

    def expand(self, begin: Any) -> beam.PCollection:
        from .keys import PendingKeys  # That module imports this one.

        entries = self._entries
        if not isinstance(entries, beam.PCollection):
            entries = begin | beam.Create(entries)
        batches = batches_behind(entries, WordList) or batches_behind(entries, PendingKeys)
        batches = batches or batches_of(entries, list, list)
        return batches | "Pack" >> ThreadedMap(_packs, bytes)


def _packs(batch: Any) -> Iterator[bytes]:
    if isinstance(batch, WordList):
        yield from batch.packs
    elif not isinstance(batch, list):
        yield from map(pack, batch.arrays())
    elif isinstance(batch[0], str):
        yield pack(as_strings(batch))
    else:
        yield pack(*map(as_strings, zip(*batch, strict=True)))
