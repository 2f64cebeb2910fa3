"""How frequent a key is, and how evenly it is spread."""

import numpy as np

from ..compiler.jit import Ints
from .association import Floats, determinant


def per_million(count: Ints, total: Ints) -> Floats:
    return count * 1e6 / np.maximum(total, 1)


def tf_idf(count: Ints, total: Ints, holders: Ints, groups: Ints) -> Floats:
    return np.where(count > 0, count / total * np.log1p((groups - holders) / holders), 0.0)


def dp(count: Ints, total: Ints, dense_count: Ints, dense_total: Ints) -> Floats:
    """Gries's deviation of proportions.

    The shares on each side add up to 1, so half the sum of all differences is the sum of the
    positive ones: those of the groups in which the key is denser than in the whole.
    """
    return determinant(dense_count, dense_total, count, total) / count / total
