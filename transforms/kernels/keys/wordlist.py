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

# The value is the second column of a list that has two. In other lists it is null for a line,
# which may hold several entries, and empty for what is known to be one entry.
_SCHEMA = pa.schema({"entry": pa.large_string(), "value": pa.large_string()})


def as_strings(strings: Iterable[str | bytes]) -> Strings:
    return pa.array(strings, pa.large_string())


def pack(entries: Strings, values: Strings | None = None) -> bytes:
    values = pa.nulls(len(entries), pa.large_string()) if values is None else values
    return pa.record_batch([entries, values], schema=_SCHEMA).serialize().to_pybytes()


@dataclass(frozen=True)
class WordList(Text):
    """As a Text, each entry is a unit."""

    packs: tuple[bytes, ...]

    @classmethod
    def of(cls, lines: Iterable[str]) -> "WordList":
        return cls((pack(as_strings(lines)),))

    def _batches(self) -> list[pa.RecordBatch]:
        return [pa.ipc.read_record_batch(packed, _SCHEMA) for packed in self.packs]

    def entries(self) -> Iterable[Strings]:
        return (batch["entry"] for batch in self._batches())

    def columns(self) -> tuple[Strings, Strings]:
        """All the entries, and their values."""
        table = pa.Table.from_batches(self._batches(), _SCHEMA)
        return table["entry"].combine_chunks(), table["value"].combine_chunks()

    def __iter__(self) -> Iterator[str]:
        return (entry for entries in self.entries() for entry in entries.to_pylist())

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        return map(join_units, self.entries())

    @property
    def nbytes(self) -> int:
        return sum(entries.nbytes for entries in self.entries())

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
