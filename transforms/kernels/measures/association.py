"""Measures of a table of two rows and two columns, from one cell, its row, its column and the sum.

All work from the exact difference between that cell and what is expected, since at 10^14 tokens
the textbook forms lose every digit.
"""

import math
from typing import Annotated, Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from ..compiler.jit import Ints, helper, kernel

Floats = Annotated[NDArray[np.float64], types.float64[::1]]


def determinant(joint: Ints, row: Ints, column: Ints, total: Ints) -> Floats:
    """`joint * total - row * column`. Integers give its low 64 bits, and floats the rest."""
    low = (joint * total - row * column).astype(np.float64)
    rough = joint * total.astype(np.float64) - row * column.astype(np.float64)
    return low + np.round((rough - low) / 2.0**64) * 2.0**64


def g2(joint: Ints, row: Ints, column: Ints, total: Ints) -> Floats:
    values = determinant(joint, row, column, total)
    _g2(joint, row, column, total, values)
    return values


def pmi(joint: Ints, row: Ints, column: Ints, total: Ints) -> Floats:
    return _log2(determinant(joint, row, column, total), joint * 1.0 * total, row * 1.0 * column)


def npmi(joint: Ints, row: Ints, column: Ints, total: Ints) -> Floats:
    surprise = _log2((total - joint) * 1.0, total * 1.0, joint * 1.0)
    return np.where(joint == total, 1.0, pmi(joint, row, column, total) / surprise)


def t(joint: Ints, row: Ints, column: Ints, total: Ints) -> Floats:
    return determinant(joint, row, column, total) / total / np.sqrt(joint)


def log_dice(joint: Ints, row: Ints, column: Ints, _: Ints) -> Floats:
    return 14 + np.log2(2.0 * joint / (row * 1.0 + column))


def reference(joint: Ints, _: Ints, column: Ints, __: Ints) -> Ints:
    return column - joint


def log_ratio(joint: Ints, row: Ints, column: Ints, total: Ints) -> Floats:
    ours, theirs = np.maximum(joint, 0.5) * (total - row), np.maximum(column - joint, 0.5) * row
    in_both = (joint > 0) & (column > joint)
    excess = np.where(in_both, determinant(joint, row, column, total), ours - theirs)
    return _log2(excess, ours, theirs)


def _log2(difference: Floats, above: NDArray[Any], below: NDArray[Any]) -> Floats:
    """Of `above / below`. Near 1, only their difference has the digits."""
    near = np.abs(difference) < below / 2
    return np.where(near, np.log1p(difference / below) / math.log(2), np.log2(above / below))


@helper
def _deviance(observed: int, expected: float, excess: float) -> float:
    """`o·ln(o/e) - (o - e)`, which is never negative. Over four cells, `o - e` adds up to 0."""
    if observed <= 0:
        return expected
    x = excess / expected
    if abs(x) < 0.01:
        series = 1 / 20 - x * (1 / 30 - x * (1 / 42 - x / 56))
        return excess * x * (1 / 2 - x * (1 / 6 - x * (1 / 12 - x * series)))
    return observed * (math.log1p(x) if x > -0.5 else math.log(observed / expected)) - excess


@kernel
def _g2(joint: Ints, rows: Ints, columns: Ints, totals: Ints, values: Floats) -> None:
    """`values` come in as the determinants."""
    for at in range(len(values)):
        # In a fixed order, so that a table and its transpose tie exactly.
        row, column = min(rows[at], columns[at]), max(rows[at], columns[at])
        cell, total = joint[at], totals[at]
        excess, share, rest = values[at] / total, row / total, (total - row) / total
        sum_ = _deviance(cell, share * column, excess)
        sum_ += _deviance(row - cell, share * (total - column), -excess)
        sum_ += _deviance(column - cell, rest * column, -excess)
        sum_ += _deviance(total - row - column + cell, rest * (total - column), excess)
        values[at] = math.copysign(2 * sum_, excess) if values[at] else 0.0
