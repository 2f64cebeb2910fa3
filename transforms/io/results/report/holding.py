"""What a page holds of a result of any size. None of it depends on how the rows were cut."""

from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ....kernels.compiler.jit import Ints
from ....kernels.table.tables import Table
from ..formats import Shape

MAX_ROWS = 5_000
_CURVE_POINTS = 240
_SIGNED = ("g2", "log_ratio")


def kind_of(shape: Shape) -> str:
    """A word's neighbours are found by a comparison, but are read as its collocations."""
    keys = shape.summary.keys
    return "neighbours" if "window" in keys else str(keys.get("kind", ""))


class Ranking(NamedTuple):
    """Which rows matter most. With no column, the first do."""

    column: str | None
    compares: bool = False

    @classmethod
    def of(cls, shape: Shape) -> Self:
        if shape.ranked_by is None:  # Nobody reads an overlap for the tests that did not leak.
            return cls("share" if "share" in shape.schema.names[shape.groups :] else None)
        numbers = shape.schema.names[shape.groups + 1 :]
        compares = kind_of(shape) == "comparison" and bool({"reference", *_SIGNED} & {*numbers})
        wanted = (shape.ranked_by, *_SIGNED * compares, *numbers)
        return cls(next(name for name in wanted if name in numbers), compares)

    @property
    def has_two_ends(self) -> bool:
        return self.compares and self.column in _SIGNED


class TopRows:
    """Every group gives its best row before any gives its second, and so does each of two ends."""

    def __init__(self, shape: Shape) -> None:
        self.ranking, self.seen = Ranking.of(shape), 0
        self._groups = shape.groups
        self._held = pa.RecordBatch.from_pylist([], shape.schema)  # In the result's order.

    def add(self, table: Table) -> None:
        self.seen += len(table)
        if self.ranking.column is None:
            self._held = pa.concat_batches([self._held, table[: MAX_ROWS - len(self._held)]])
        else:
            self._held = self._best(pa.concat_batches([self._held, self._best(table)]))

    def rows(self) -> Table:
        """By group, and then falling."""
        if self.ranking.column is None:
            return self._held
        return self._held.take(np.lexsort((-self._values(self._held), self._group_of(self._held))))

    def _best(self, table: Table) -> Table:
        if len(table) <= MAX_ROWS:
            return table
        values, queue = self._values(table), self._group_of(table)
        if self.ranking.has_two_ends:
            queue = 2 * queue + (values < 0)
            values = np.where(np.isinf(values), values, abs(values))
        order = np.lexsort((-values, queue))
        sizes = np.bincount(queue)
        turn = np.arange(len(table)) - np.repeat(sizes.cumsum() - sizes, sizes)
        in_reach = turn <= np.searchsorted(np.bincount(turn).cumsum(), MAX_ROWS)
        order, turn = order[in_reach], turn[in_reach]
        return table.take(np.sort(order[np.lexsort((order, -values[order], turn))[:MAX_ROWS]]))

    def _values(self, table: Table) -> NDArray[Any]:
        column = table[self.ranking.column]
        return (column.fill_null(-np.inf) if column.null_count else column).to_numpy()

    def _group_of(self, table: Table) -> Ints:
        starts = np.zeros(len(table), bool)
        for column in table.columns[: self._groups]:
            starts[1:] |= pc.not_equal(column[1:], column[:-1]).to_numpy(zero_copy_only=False)
        return starts.cumsum()


class Spectrum:
    """How many keys have each count. N tokens have at most sqrt(2N) different counts."""

    def __init__(self) -> None:
        self._counts, self._keys = np.zeros(0, np.int64), np.zeros(0, np.int64)

    def add(self, table: Table) -> None:
        counts = table["count"].to_numpy()
        counts, keys = np.unique(counts[counts > 0], return_counts=True)
        self._counts, places = np.unique(np.append(self._counts, counts), return_inverse=True)
        keys, self._keys = np.append(self._keys, keys), np.zeros_like(self._counts)
        np.add.at(self._keys, places, keys)

    def curve(self) -> list[tuple[int, int]]:
        """Ranks at even steps of a logarithmic scale, each with its count."""
        if not len(last_ranks := self._keys[::-1].cumsum()):
            return []
        ranks = np.unique(np.geomspace(1, last_ranks[-1], _CURVE_POINTS).round().astype(np.int64))
        counts = self._counts[::-1][np.searchsorted(last_ranks, ranks)]
        return list(zip(ranks.tolist(), counts.tolist(), strict=True))
