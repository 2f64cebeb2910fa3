"""What a chain of transforms asks of a batch, as a value that can travel with it."""

import functools
from dataclasses import dataclass

from ...base.limits import MIB
from ..table.interner import Interner
from ..tokenizers.splitter import Splitter
from .extractors import TOKENS, Extractor, GramExtractor
from .phrases import PhraseExtractor
from .wordlist import WordList


@dataclass(frozen=True)
class Recipe:
    """How to get keys from a batch. With no splitter, the batch is a list of the keys."""

    splitter: Splitter | None
    sizes: range = TOKENS
    stopwords: WordList | None = None
    phrases: WordList | None = None
    only: tuple[WordList, ...] = ()  # Filters, for whoever takes the keys to apply.

    def extractor(self, *, units: bool = False, memory: int = 256 * MIB) -> Extractor:
        """`memory` is for the pieces that it remembers."""
        if self.splitter is None:
            return Extractor()
        if self.phrases is not None:
            return PhraseExtractor(self.splitter, self.phrases, self.stop_index(), units, memory)
        return GramExtractor(self.splitter, self.sizes, self.stop_index(), units, memory)

    @property
    def counts_pieces(self) -> bool:
        """Whether the order of the tokens does not matter, so that a PieceTally will do."""
        return bool(self.splitter) and self.sizes == TOKENS and not (self.phrases or self.only)

    def settings(self) -> dict[str, object]:
        """How the keys are made, as JSON. Results can be added up only if these are the same."""
        made = self.splitter.settings() if self.splitter else {}
        if self.sizes != TOKENS:
            made["n"] = [self.sizes[0], self.sizes[-1]]
        return made

    def stop_index(self) -> Interner | None:
        return None if self.stopwords is None else _token_index(self.stopwords, self.splitter)


@functools.lru_cache(maxsize=4)
def _token_index(listed: WordList, splitter: Splitter) -> Interner:
    index = Interner()
    for found in Recipe(splitter).extractor().find(listed):
        index.add(found.keys)
    return index
