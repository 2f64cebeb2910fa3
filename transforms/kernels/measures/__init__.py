"""The functions of the measures in settings/columns.py: one array in for each need, and one out.

A value that has no meaning, such as a rate in no text, is NaN. Results show it as empty.
"""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...base.errors import BeamcountError
from ...settings.columns import COLUMNS, shown
from ..compiler.jit import Ints
from ..table.tables import Table


def type_of(name: str) -> pa.DataType:
    """A measure's is that of its function's annotation."""
    is_whole = not COLUMNS[name].module or _function(name).__annotations__["return"] is Ints
    return pa.int64() if is_whole else pa.float64()


def _function(name: str) -> Callable[..., NDArray[Any]]:
    return getattr(importlib.import_module(f".{COLUMNS[name].module}", __name__), name)


def column(table: Table, name: str) -> NDArray[Any]:
    if name in table.schema.names:
        return table[name].to_numpy()
    needs, module, hint = COLUMNS[name]
    if not module or not set(needs) <= set(table.schema.names):
        raise BeamcountError(f"these rows have no {shown(name)}: {hint}")
    with np.errstate(all="ignore"):
        values = _function(name)(*(table[need].to_numpy() for need in needs))
    return values if values.dtype == np.int64 else np.where(np.isinf(values), np.nan, values + 0.0)
