"""The columns that a result can have."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ..base.errors import UsageError


class Column(NamedTuple):
    """A measure is the function of its name in a module of kernels/measures/. Others are sums."""

    needs: tuple[str, ...]
    module: str = ""
    hint: str = ""  # For rows that lack what it needs.


# One cell of a table of two rows and two columns, the sums of its row and its column, and of all.
CONTINGENCY = ("count", "row_total", "column_total", "total")
COUNTED = ("count", "docs", "total", "holders", "groups")
DISPERSION = ("range", "dense_count", "dense_total")
_ASSOCIATION = Column(CONTINGENCY, "association", "it is for collocations and compare")
_ACROSS = "it needs `across`, or rows from CountAcross"

COLUMNS = {
    "count": Column(("count",)),
    "docs": Column(("docs",), hint="it needs rows from CountTokens(docs=True)"),
    "per_million": Column(("count", "total"), "frequency"),
    "tf_idf": Column(("count", "total", "holders", "groups"), "frequency", "it needs `by`"),
    "range": Column(("range",), hint=_ACROSS),
    "dp": Column(("count", "total", "dense_count", "dense_total"), "frequency", _ACROSS),
    "reference": _ASSOCIATION,
    "g2": _ASSOCIATION,
    "log_ratio": _ASSOCIATION,
    "log_dice": _ASSOCIATION,
    "pmi": _ASSOCIATION,
    "npmi": _ASSOCIATION,
    "t": _ASSOCIATION,
}


def columns_from(marginals: Sequence[str]) -> list[str]:
    return [name for name, column in COLUMNS.items() if set(column.needs) <= set(marginals)]


def shown(name: str) -> str:
    return name.replace("_", "-")


def group_columns(groups: Iterable[str], others: Collection[str]) -> list[str]:
    """A group whose name is taken gets `by_` before it."""
    names: list[str] = []
    for name in groups:
        while name in (*names, *others):
            name = f"by_{name}"
        names.append(name)
    return names


def parse_columns(
    columns: Sequence[str] | str, choices: Sequence[str] = tuple(COLUMNS), option: str = "columns"
) -> tuple[str, ...]:
    typed = columns.split(",") if isinstance(columns, str) else columns
    names = tuple(name.strip().lower().replace("-", "_") for name in typed)
    if not names or len(set(names)) < len(names) or not set(names) <= set(choices):
        offered = ", ".join(map(shown, choices))
        raise UsageError(f"`{option}` takes {offered}, not {','.join(typed)}")
    return names
