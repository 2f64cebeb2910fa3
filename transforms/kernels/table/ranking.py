"""Picks and orders the rows of each group by a number for each row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiler.jit import Ints
from ..text.spans import Spans
from .groups import split_keys
from .joining import concatenate
from .tables import Table, changes, with_keys

_RANK_BYTES = 9  # A NUL, which no one takes for a group's tag, and 64 bits.


def standing(values: NDArray[Any]) -> Ints:
    """Integers in the same order as the values. What is not a number comes lowest."""
    if values.dtype == np.int64:
        return values
    bits = np.where(np.isnan(values), -np.inf, values + 0.0).view(np.int64)
    return bits ^ (bits >> 63 & 2**63 - 1)


def contenders(table: Table, standings: Ints, limit: int) -> NDArray[np.bool_]:
    """The `limit` highest rows of each group, and all that tie with them. Groups are in order."""
    firsts = changes(split_keys(table["key"])[0])
    if len(firsts) == 1:
        at = max(len(table) - limit, 0)
        return standings >= np.partition(standings, at)[at]
    sizes = np.diff(firsts, append=len(table))
    falling = np.lexsort((~standings, np.repeat(firsts, sizes)))
    return standings >= np.repeat(standings[falling[firsts + np.minimum(sizes, limit) - 1]], sizes)


def highest(table: Table, standings: Ints, limit: int) -> Table:
    """The `limit` highest rows of each group. Rows are in key order, and earlier ones win ties."""
    firsts = changes(split_keys(table["key"])[0])
    starts = np.repeat(firsts, np.diff(firsts, append=len(table)))
    keep = np.empty(len(table), np.bool_)
    keep[np.lexsort((~standings, starts))] = np.arange(len(table)) - starts < limit
    return table.filter(keep)


def ranked(table: Table, standings: Ints) -> Table:
    """Puts a rank between each group and its key, so that key order is by falling standing."""
    digits = np.zeros((len(table), _RANK_BYTES), np.uint8)
    digits[:, 1:] = (standings ^ 2**63 - 1).astype(">i8").view(np.uint8).reshape(-1, 8)
    edges = np.arange(len(table) + 1) * _RANK_BYTES
    ranks = Spans(digits.ravel(), edges[:-1], edges[1:])
    prefixes, keys = split_keys(table["key"])
    return with_keys(table, concatenate(prefixes, ranks, keys))


def unranked(table: Table) -> Table:
    prefixes, (data, starts, ends) = split_keys(table["key"])
    return with_keys(table, concatenate(prefixes, Spans(data, starts + _RANK_BYTES, ends)))
