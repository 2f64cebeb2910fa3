"""The quickest count: of single tokens, in no order."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..compiler.jit import Ids, Ints, OutBytes, kernel
from ..table.arena import cell_of, prefetch_ahead, set_cell
from ..table.interner import Interner
from ..table.sorting import peak_bytes
from ..table.tables import Table, sorted_tables
from ..text.spans import Spans
from ..text.units import Text
from ..tokenizers.lexicon import Lexicon
from .forms import differ
from .recipe import Recipe
from .trie import distinct_pairs

_TOKENS_AT_ONCE = 2**16


class PieceTally:
    """Counts tokens, whose order does not matter, by way of their pieces."""

    def __init__(self, recipe: Recipe, memory: int) -> None:
        self._recipe, self._steps, self._memory = recipe, recipe.steps(), memory
        self.total = 0  # Of all tokens, stop words too.

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self._steps.splitter, self._memory)

    def add(self, source: Text) -> Iterator[Table]:
        for pieces, times in self._steps.splitter.gather(source):
            self._lexicon.count(pieces, times)
            if peak_bytes(self._lexicon.vocabulary) + self._lexicon.rewrite_bytes > self._memory:
                yield from self.flush()

    def flush(self) -> Iterator[Table]:
        keys = self._lexicon.credit_tokens()
        del self._lexicon
        ids, total = keys.counted()
        self.total += total
        if self._steps.matchers or self._steps.changes_words:
            keys = self._as_keys(keys, ids)
            ids, _ = keys.counted()
        keys.drop_index()
        return sorted_tables(keys, ids, ["count"])

    def _as_keys(self, tokens: Interner, ids: Ids) -> Interner:
        """Moves the count of each token to its key or to its rows. A stop word's is dropped."""
        listed, counts = self._steps.listed, tokens.cells()[ids]
        keys = Interner() if listed else tokens
        for start in range(0, len(ids), _TOKENS_AT_ONCE):
            part = slice(start, start + _TOKENS_AT_ONCE)
            some, moving = ids[part], counts[part]
            reader, words = self._recipe.reader(), tokens.spans(some)
            found = reader.examine(words, distinct=True)
            if listed:
                places, _, rows = reader.matches(found)
                places, rows = distinct_pairs(places, rows)  # A word counts once for a category.
                _add(keys.add(Spans.of(listed.names).select(rows)), moving[places], keys.data)
                continue
            stopped = np.zeros(len(some), bool) if found.stopped is None else found.stopped
            changed = differ(words, found.keys) & ~stopped
            _add(some[stopped | changed], -moving[stopped | changed], keys.data)
            _add(keys.add(found.keys.select(changed)), moving[changed], keys.data)
        return keys


@kernel
def _add(ids: Ids, counts: Ints, records: OutBytes) -> None:
    for at in range(len(ids)):
        prefetch_ahead(records, ids, at)
        set_cell(records, ids[at], 0, cell_of(records, ids[at], 0) + counts[at])
