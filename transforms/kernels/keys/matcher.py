"""A list, ready to be searched for. Stop words, wordlists, phrases and categories are all this.

Each distinct token of the entries is a symbol. A token of the text has a class: the symbols that
it matches, which with wildcards may be several. An entry is then a path in a trie of symbols.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..compiler.jit import Ints, OutInts
from ..text.spans import GrowingArray, Spans, Strings
from ..tokenizers.splitter import Splitter
from .entries import WILD, Entries, digest, joined, offsets_of, with_tokens
from .forms import differ, other_spellings
from .numbered import Numbers
from .trie import Trie, as_lists
from .wildcards import Patterns


class Matcher:
    """Shared between threads. `as_keys` makes of the entries' words what it makes of the text's."""

    def __init__(
        self,
        entries: Entries,
        splitter: Splitter,
        as_keys: Callable[[Strings], Strings] = lambda words: words,
    ) -> None:
        self.entries, words = entries, entries.phrases.flatten().dictionary_encode()
        is_wild = pc.match_substring(words.dictionary, WILD)
        keys = pc.if_else(is_wild, words.dictionary, as_keys(words.dictionary))
        self._keys = with_tokens(entries.phrases, keys.take(words.indices))
        self._offsets = offsets_of(self._keys)
        sizes = np.diff(self._offsets)
        self.lengths = range(sizes.min(), sizes.max() + 1) if len(sizes) else range(1, 2)

        symbols = keys.dictionary_encode().indices.to_numpy().astype(np.int64) + 1
        self._sequences = symbols[words.indices.to_numpy()]
        self._literal = Numbers(Spans.of(keys), symbols)
        places, others = other_spellings(words.dictionary, splitter)
        self._respelled = Numbers(Spans.of(others), symbols[places]) if len(others) else None
        wild = np.flatnonzero(is_wild)
        self._patterns = Patterns(keys.take(wild), symbols[wild]) if len(wild) else None
        self.is_literal = not (self._respelled or self._patterns)

    @cached_property
    def _rows(self) -> pa.DictionaryArray:
        categories = self.entries.values
        return (joined(self._keys) if categories is None else categories).dictionary_encode()

    @property
    def names(self) -> Strings:
        """Of the rows: the distinct entries as keys, or the categories."""
        return self._rows.dictionary

    @property
    def entry_rows(self) -> Ints:
        return self._rows.indices.to_numpy().astype(np.int64)

    @cached_property
    def trie(self) -> Trie:
        return Trie.of(self._sequences, self._offsets, self.entry_rows)

    @cached_property
    def digest(self) -> str:
        categories = self.entries.values
        return digest(joined(self._keys), *([] if categories is None else [categories]))

    def classes(self, words: Spans, keys: list[Spans], lists: GrowingArray) -> OutInts:
        """As the trie takes them. A literal entry matches `keys`, and a wildcard the word too."""
        sources = [self._literal(spelling) for spelling in keys]
        sources += [self._respelled(words)] if self._respelled else []
        if len(sources) == 1 and not self._patterns:
            return sources[0]
        pairs = [(np.flatnonzero(symbols), symbols[symbols != 0]) for symbols in sources]
        if self._patterns:
            pairs += self._patterns.matches(words)
            for spelling in filter(lambda spelling: spelling is not words, keys):
                changed = np.flatnonzero(differ(words, spelling))
                found = self._patterns.matches(spelling.select(changed))
                pairs += [(changed[places], symbols) for places, symbols in found]
        owners, starts, symbols = as_lists(*map(np.concatenate, zip(*pairs, strict=True)))
        classes = np.zeros(words.size, np.int64)
        several = -(lists.extend(symbols) + starts)
        classes[owners] = np.where(symbols[starts + 1], several, symbols[starts])
        return classes
