"""What rates divide by: the keys of each length in each group, before any list or filter."""

import functools
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import UsageError
from ..compiler.jit import Ints
from ..text.spans import Spans, Strings, strings_from
from .arena import MISSING
from .groups import any_grouped, columns_of, prefixes_of, split_keys
from .interner import Interner
from .joining import concatenate, repeated
from .summing import add_tables, sort_table
from .tables import Table, changes, packed, read_table, table_of

_ROWS_AT_ONCE = 2**16


@functools.cache
def _no_rows() -> Table:
    return table_of(
        strings_from(np.zeros(0, np.uint8), np.zeros(1, np.int64)), count=np.zeros(0, np.int64)
    )


@dataclass(frozen=True)
class Totals:
    # Each key is a group's prefix, and a length in tokens as one byte.
    table: Table = field(default_factory=_no_rows)
    spaces_in_tokens: bool = False  # Then a key does not show its length.

    @classmethod
    def ungrouped(cls, lengths: Sequence[int], counts: Sequence[int]) -> Self:
        keys = strings_from(np.array(lengths, np.uint8), np.arange(len(lengths) + 1))
        return cls(table_of(keys, count=np.array(counts, np.int64)))

    @staticmethod
    def rows(prefixes: Spans, lengths: Ints, counts: Ints) -> Table:
        """Unsorted, and with repeats."""
        return table_of(_with_lengths(prefixes, lengths).strings(), count=counts)

    @classmethod
    def of_rows(cls, table: Table, lengths: Sequence[int]) -> Self:
        """For rows that come with no totals: their own sums."""
        counts = table["count"].to_numpy()
        if len(lengths) == 1 and not any_grouped(table["key"]):
            return cls.ungrouped(lengths, [counts.sum()])
        prefixes, keys = split_keys(table["key"])
        return cls(sort_table(cls.rows(prefixes, _lengths_of(keys, lengths), counts)))

    @classmethod
    def add(cls, several: Iterable["Totals"]) -> Self:
        some = [totals for totals in several if len(totals.table)] or [Totals()]
        tables = [totals.table for totals in some]
        return cls(add_tables(tables), any(totals.spaces_in_tokens for totals in some))

    @classmethod
    def from_json(cls, columns: dict[str, list[object]]) -> Self:
        lengths, counts = (np.array(columns[name], np.int64) for name in ("n", "count"))
        groups = [pa.array(values, pa.large_string()) for values in columns["groups"]]
        prefixes = prefixes_of(groups) if groups else repeated(b"", len(counts))
        return cls(sort_table(cls.rows(prefixes, lengths, counts)))

    def to_json(self) -> str:
        """A slice at a time: as Python's objects, a million groups would take 150 MB."""
        starts = range(0, max(len(self.table), 1), _ROWS_AT_ONCE)
        slices = (Totals(self.table[at : at + _ROWS_AT_ONCE])._json_items() for at in starts)
        *groups, lengths, counts = (f"[{', '.join(items)}]" for items in zip(*slices, strict=True))
        return f'{{"groups": [{", ".join(groups)}], "n": {lengths}, "count": {counts}}}'

    def _json_items(self) -> list[str]:
        prefixes, lengths = self._parts
        groups = columns_of(prefixes) if prefixes.lengths.any() else []
        columns = [column.dictionary_decode().to_pylist() for column in groups]
        columns += lengths.tolist(), self.table["count"].to_numpy().tolist()
        return [json.dumps(column)[1:-1] for column in columns]

    @property
    def sum(self) -> int:
        return int(self.table["count"].to_numpy().sum())

    @functools.cached_property
    def lengths(self) -> list[int]:
        return np.unique(self._parts[1]).tolist() or [1]

    def prefixes(self, *, with_text: bool = False) -> Spans:
        """Of each group, in order."""
        prefixes = self._parts[0]
        if with_text:
            prefixes = prefixes.select(self.table["count"].to_numpy() > 0)
        return prefixes.select(changes(prefixes))

    @functools.cached_property
    def overall(self) -> "Totals":
        return self.collapsed(0)

    def collapsed(self, values: int) -> "Totals":
        """Added up over all but the first so many values of each group."""
        prefixes, counts = split_keys(self.table["key"], values)[0], self.table["count"].to_numpy()
        table = sort_table(self.rows(prefixes, self._parts[1], counts))
        return Totals(table, self.spaces_in_tokens)

    def of(self, keys: Strings) -> Ints:
        """The total for each key. Totals that have no groups stand for every group."""
        if self.spaces_in_tokens and len(self.lengths) > 1:
            raise UsageError(
                "this `pattern` may match a space, so a key does not show how many words it has: "
                "for rates, count one length at a time"
            )
        is_grouped = any_grouped(self.table["key"][-1:])
        if len(self.table) < 2 and not is_grouped:
            return np.full(len(keys), self.sum)
        prefixes, words = split_keys(keys)
        prefixes = prefixes if is_grouped else repeated(b"", len(keys))
        ids = self._index.find(_with_lengths(prefixes, _lengths_of(words, self.lengths)))
        return np.where(ids == MISSING, 0, self._index.cells()[ids])

    def __getstate__(self) -> tuple[bytes, bool]:
        """Compressed, since a runner keeps many copies, and there may be millions of groups."""
        return packed(self.table, "zstd"), self.spaces_in_tokens

    def __setstate__(self, state: tuple[bytes, bool]) -> None:
        vars(self).update(table=read_table(state[0]), spaces_in_tokens=state[1])

    @property
    def _parts(self) -> tuple[Spans, Ints]:
        data, starts, ends = Spans.of(self.table["key"])
        return Spans(data, starts, ends - 1), data[ends - 1].astype(np.int64)

    @functools.cached_property
    def _index(self) -> Interner:
        index = Interner()
        ids = index.add(Spans.of(self.table["key"]))
        index.cells()[ids] = self.table["count"].to_numpy()
        return index


def _with_lengths(prefixes: Spans, lengths: Ints) -> Spans:
    return concatenate(prefixes, Spans(np.arange(128, dtype=np.uint8), lengths, lengths + 1))


def _lengths_of(keys: Spans, lengths: Sequence[int]) -> Ints:
    if len(lengths) == 1:
        return np.full(keys.size, lengths[0])
    return np.clip(pc.count_substring(keys.strings(), " ").to_numpy() + 1, lengths[0], lengths[-1])
