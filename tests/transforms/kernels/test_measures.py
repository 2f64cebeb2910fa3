"""The measures against mpmath, where doubles in the textbook forms have no digits left."""

import random

import mpmath
import numpy as np
import pyarrow as pa
import pytest

from beamcount.transforms.kernels import measures
from beamcount.transforms.kernels.table.ranking import standing
from beamcount.transforms.settings.columns import CONTINGENCY
from tests.measures import MEASURES


def tables(seed):
    """Many are within a count or two of what is expected."""
    pick = random.Random(seed)
    for _ in range(400):
        total = pick.choice([10, 10**4, 10**9, 10**14, 10**17]) + pick.randrange(10)
        row, column = (int(total ** pick.random() % (total - 1)) + 1 for _ in "rc")
        lowest, highest = max(row + column - total, 1), min(row, column)
        near = row * column // total + pick.randrange(-1, 3)
        joint = pick.choice([near, near, lowest, highest, pick.randint(lowest, highest)])
        yield min(max(joint, lowest), highest), row, column, total


def computed(name, rows):
    return measures.column(pa.record_batch(list(zip(*rows, strict=True)), CONTINGENCY), name)


@pytest.mark.parametrize("name", MEASURES)
def test_twelve_digits_at_any_size(name):
    rows = [*tables(1), (5, 2 * 10**6, 10**8, 10**14), (10**3, 10**9, 11 * 10**3, 11 * 10**9)]
    with mpmath.workdps(80):
        expected = [float(MEASURES[name](*map(mpmath.mpf, row))) for row in rows]
    assert computed(name, rows) == pytest.approx(
        expected, rel=1e-11, abs=1e-13 * (name == "log_dice") + 1e-50
    )


def test_published_values():
    """Dunning (1993), and Manning and Schütze (1999)."""
    rows = [(110, 2552, 221, 31777), (150, 12593, 932, 14307668), (3, 3, 3, 3)]
    assert computed("g2", rows) == pytest.approx([270.7219, 1291.319, 0], rel=1e-6)
    assert computed("t", [(8, 15828, 4675, 14307668)]) == pytest.approx([0.999932], rel=1e-6)


def test_a_table_and_its_transpose_tie():
    rows = list(tables(2))
    turned = [(joint, column, row, total) for joint, row, column, total in rows]
    assert computed("g2", rows).tolist() == computed("g2", turned).tolist()


def test_fractions_rank_in_their_order():
    values = np.array([np.nan, -1e300, -1.5, -1e-300, 0.0, 1e-300, 2.0, 1e300])
    assert np.all(np.diff(standing(values).astype(object)) > 0)
    assert standing(np.array([-0.0])) == standing(np.array([0.0]))
