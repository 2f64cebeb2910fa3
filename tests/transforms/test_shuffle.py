"""The shuffle stays within bounds at sizes that cannot be run here."""

import random
from collections import Counter
from unittest import mock

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pytest

from beamcount import transforms as bc
from beamcount.transforms._engine import parts, ranges
from beamcount.transforms._engine.counts import RangeCounts
from beamcount.transforms._engine.runs import Run, Survey
from beamcount.transforms._engine.stored import StoredTable
from beamcount.transforms.base.limits import MIB
from beamcount.transforms.base.workers import Workers
from beamcount.transforms.kernels.table import sampling
from beamcount.transforms.kernels.table.summing import sort_table
from beamcount.transforms.kernels.table.tables import table_of
from benchmarks.simulation import SIZES, simulate
from tests.support import joined_parts, scaled_down


@pytest.mark.parametrize(
    "size", ["10 GB", *(pytest.param(size, marks=pytest.mark.large) for size in ("1 TB", "10 TB"))]
)
def test_bounds_on_a_thousand_workers(size):
    found = simulate(SIZES[size])
    assert found.sample <= 128 * MIB
    assert found.elements <= found.runs / (100 * 1024)  # Linear, and of a useful size.
    assert found.largest_element < 400 * MIB
    assert found.most_memory < 1024 * MIB
    assert found.largest_part < 600 * MIB and found.parts < 100_000


def counted(keys):
    table = table_of(pa.array(keys, pa.large_string()), count=np.ones(len(keys), np.int64))
    return StoredTable.of(sort_table(table))


def test_a_combiner_gains_from_adding():
    keys = [f"{random.Random(number).random()}" for number in range(5000)]
    piece = RangeCounts((counted(keys),), 0)
    total = sum([piece] * 100)
    assert sum(stored.nbytes for stored in total.stored) < 5 * piece.stored[0].nbytes
    assert total.table()["count"].to_pylist() == [100] * len(keys)
    assert 0 + piece == piece + 0 == piece


@pytest.mark.parametrize("first", ["a", "я", "学"])
def test_windowed_ranges_are_even_in_any_script(first):
    run = Run(counted([f"{first}{number}" for number in range(50_000)]), Survey())
    sizes = [len(counts.table()) for _, counts in ranges._cut_by_hash(run, False)]
    assert len(sizes) == 256 and max(sizes) < 1.3 * sum(sizes) / 256


def test_a_cluster_cuts_twice_and_shards_by_size(pipeline, tmp_path):
    pick = random.Random(1)
    words = [f"w{pick.randrange(500)}" for _ in range(2000)]
    Workers.of(pipeline).local = False
    with (
        scaled_down(),
        mock.patch.multiple(ranges, MOST_PIECES=4, REGROUPED_BYTES=5000),
        mock.patch.object(ranges, "regrouped", wraps=ranges.regrouped) as regrouped,
        mock.patch.multiple(sampling, SAMPLE_BYTES=2000),
        mock.patch.multiple(parts, PART_BYTES=2000),
        pipeline,
    ):
        pipeline | beam.Create(words) | bc.CountTokens(memory=2000) | bc.WriteCounts(tmp_path / "o")
    expected = "".join(f"{word}\t{count}\n" for word, count in sorted(Counter(words).items()))
    assert joined_parts(tmp_path / "o").decode() == expected
    assert regrouped.call_count > 1 and len(list(tmp_path.glob("o/part-*"))) > 2
