"""What a chain of transforms asks of a batch, as a value that can travel with it."""

import functools
from dataclasses import dataclass

from beamcount.transforms.kernels.finders import TOKENS, Finder, GramFinder
from beamcount.transforms.kernels.interner import Interner
from beamcount.transforms.kernels.phrases import PhraseFinder
from beamcount.transforms.kernels.splitter import Splitter
from beamcount.transforms.kernels.wordlist import WordList
from beamcount.transforms.limits import MIB


@dataclass(frozen=True)
class Recipe:
    """How to get keys from a batch. With no splitter, the batch is a list of the keys."""

    splitter: Splitter | None
    sizes: range = TOKENS
    stopwords: WordList | None = None
    phrases: WordList | None = None
    only: tuple[WordList, ...] = ()  # Filters, for whoever takes the keys to apply.

    def finder(self, *, units: bool = False, memory: int = 256 * MIB) -> Finder:
        """`memory` is for the pieces that it remembers."""
        if self.splitter is None:
            return Finder()
        if self.phrases is not None:
            return PhraseFinder(self.splitter, self.phrases, self.stop_index(), units, memory)
        return GramFinder(self.splitter, self.sizes, self.stop_index(), units, memory)

    def stop_index(self) -> Interner | None:
        return None if self.stopwords is None else _token_index(self.stopwords, self.splitter)


@functools.lru_cache(maxsize=4)
def _token_index(listed: WordList, splitter: Splitter) -> Interner:
    index = Interner()
    for found in Recipe(splitter).finder().find(listed):
        index.add(found.keys)
    return index
