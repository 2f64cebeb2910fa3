"""A number for each of some strings."""

import numpy as np

from ..compiler.jit import Ints, OutInts
from ..table.arena import MISSING
from ..table.interner import Interner
from ..text.spans import Spans


class Numbers:
    """Threads may share it. A string that is given twice has its last number."""

    def __init__(self, strings: Spans, numbers: Ints) -> None:
        self._index = Interner()
        ids = self._index.add(strings)
        self._index.cells()[ids] = numbers
        self._index.cells()[np.array([MISSING], np.uint32)] = 0

    def __call__(self, words: Spans) -> OutInts:
        """0 for a word that is not one of the strings."""
        return self._index.cells()[self._index.find(words)]
