"""The quickest count: of single tokens, in no order."""

from collections.abc import Iterator
from functools import cached_property

from ..table.arena import MISSING
from ..table.sorting import peak_bytes
from ..table.tables import Table, sorted_tables
from ..text.units import Text
from ..tokenizers.lexicon import Lexicon
from .recipe import Recipe


class PieceTally:
    """Counts tokens, whose order does not matter, by way of their pieces."""

    def __init__(self, recipe: Recipe, memory: int) -> None:
        assert recipe.splitter
        self._splitter, self._stops, self._memory = recipe.splitter, recipe.stop_index(), memory
        self.total = 0  # Of all tokens, stop words too.

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self._splitter, self._memory)

    def add(self, source: Text) -> Iterator[Table]:
        for pieces, times in self._splitter.gather(source):
            self._lexicon.count(pieces, times)
            if peak_bytes(self._lexicon.vocabulary) + self._lexicon.rewrite_bytes > self._memory:
                yield from self.flush()

    def flush(self) -> Iterator[Table]:
        tokens = self._lexicon.credit_tokens()
        del self._lexicon
        if self._stops:
            stopped = tokens.find(self._stops.spans(self._stops.ids()))
            self.total += int(tokens.cells()[stopped[stopped != MISSING]].sum())
            tokens.cells()[stopped] = 0
        tokens.drop_index()
        ids, total = tokens.counted()
        self.total += total
        return sorted_tables(tokens, ids, ["count"])
