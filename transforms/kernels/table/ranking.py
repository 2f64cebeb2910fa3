"""Picks and orders the rows of a table by their counts."""

import numpy as np

from ..text.spans import Spans, strings_from
from .joining import join_rows
from .summing import sort_table
from .tables import Table

_RANK_BYTES = 9  # Seven bits in each, which keeps a ranked key valid UTF-8.


def most_frequent(table: Table, limit: int) -> Table:
    """The `limit` rows with the highest counts, still in key order. Earlier keys win ties."""
    if len(table) <= limit:
        return table
    counts = table["count"].to_numpy()
    lowest = np.partition(counts, -limit)[-limit]
    keep = counts > lowest
    keep[np.flatnonzero(counts == lowest)[: limit - keep.sum()]] = True
    return table.filter(keep)


def ranked(table: Table) -> Table:
    """Prefixes each key so that key order is by falling count, and sorts the rows."""
    shifts = np.arange(_RANK_BYTES - 1, -1, -1) * 7
    digits = (~table["count"].to_numpy()[:, None] >> shifts & 127).astype(np.uint8)
    ranks = strings_from(digits.ravel(), np.arange(len(table) + 1) * _RANK_BYTES)
    return sort_table(table.set_column(0, "key", join_rows("", ranks, "", table["key"], "")))


def unranked(table: Table) -> Table:
    data, starts, ends = Spans.of(table["key"])
    return table.set_column(0, "key", Spans(data, starts + _RANK_BYTES, ends).strings())
