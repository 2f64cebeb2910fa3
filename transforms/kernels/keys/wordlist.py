"""A list of strings in a form that is cheap to send, to compare and to search."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..table.arena import MISSING
from ..table.interner import Interner
from ..text.spans import Spans, Strings
from ..text.units import Text, join_units


def pack(entries: Strings) -> bytes:
    return pa.record_batch({"entry": entries}).serialize().to_pybytes()


@dataclass(frozen=True)
class WordList(Text):
    """As a Text, each entry is a unit."""

    packs: tuple[bytes, ...]

    def entries(self) -> Iterable[Strings]:
        schema = pa.schema({"entry": pa.large_string()})
        return (pa.ipc.read_record_batch(packed, schema)["entry"] for packed in self.packs)

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        return map(join_units, self.entries())

    @property
    def nbytes(self) -> int:
        return sum(map(len, self.packs))

    def new_index(self, cells: int = 1) -> Interner:
        index = Interner(cells)
        for entries in self.entries():
            index.add(Spans.of(entries))
        return index

    def index(self) -> Interner:
        """Shared between threads, so only to be searched."""
        return _shared_index(self)

    def holds(self, strings: Strings) -> NDArray[np.bool_]:
        return self.index().find(Spans.of(strings)) != MISSING


_shared_index = functools.lru_cache(maxsize=4)(WordList.new_index)
