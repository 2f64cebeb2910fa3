"""The hash table, the sort and the merge, against dict, sorted and Counter."""

import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamcount.transforms import BeamcountError
from beamcount.transforms._engine.keys import Listed
from beamcount.transforms.kernels.keys.recipe import Recipe
from beamcount.transforms.kernels.keys.tally import KeyTally
from beamcount.transforms.kernels.table import interner
from beamcount.transforms.kernels.table.arena import MISSING
from beamcount.transforms.kernels.table.interner import Interner
from beamcount.transforms.kernels.table.summing import add_tables, sort_table
from beamcount.transforms.kernels.table.tables import table_of
from beamcount.transforms.kernels.text.spans import Spans, Uncut


def strings(values):
    return pa.array(values, pa.large_string())


def random_keys(seed, count):
    """Long shared prefixes, NULs and every length around the edges of a machine word."""
    pick = random.Random(seed)
    stems = ["", "\0", "prefix_", "a" * 14, "é" * 20]
    return [
        pick.choice(stems) + "".join(pick.choices("\0ab\x7f学", k=pick.randrange(10)))
        for _ in range(count)
    ]


seeds, counts = st.integers(0, 2**32), st.integers(0, 5000)


@given(seeds, counts)
def test_interner_is_one_to_one(seed, count):
    keys, others, table = random_keys(seed, count), random_keys(seed + 1, 200), Interner()
    ids = np.concatenate([table.add(Spans.of(strings(part))) for part in (keys[:99], keys[99:])])
    known = table.spans(table.ids()).strings().to_pylist()
    assert table.spans(ids).strings().to_pylist() == keys
    assert sorted(known) == sorted(set(keys))
    id_of = dict(zip(keys, ids.tolist(), strict=True))
    found = table.find(Spans.of(strings(others)))
    assert found.tolist() == [id_of.get(key, MISSING) for key in others]


@given(seeds, counts, st.booleans())
def test_interner_counts(seed, count, add):
    listed, keys, table = random_keys(seed + 1, 200), random_keys(seed, count), Interner(cells=3)
    table.add(Spans.of(strings(listed)))
    table.count(Spans.of(strings(keys)), add=add)
    expected = Counter(key for key in keys if add or key in listed)
    ids, total = table.counted()
    counted = zip(table.spans(ids).strings().to_pylist(), table.cells()[ids].tolist(), strict=True)
    assert (dict(counted), total) == (expected, expected.total())
    assert not table.cells(1)[ids].any() and not table.cells(2)[ids].any()


@pytest.mark.parametrize("longest", [1, 9, 40, 300_000])
def test_pieces_are_counted_across_windows_and_growth(longest):
    pick, table = random.Random(longest), Interner()
    sizes = [pick.randint(1, longest) for _ in range(min(30_000, 10**7 // longest))]
    vocabulary = [pick.randbytes(size).hex()[:size].encode() for size in sizes]
    pieces = pick.choices(vocabulary, k=4 * len(vocabulary))
    text = b"".join(piece + pick.choice([b" ", b" ", b"\n", b"\t "]) for piece in pieces)
    for block in (text, text.rstrip(), b"", b" " * 200_000):
        table.count_pieces(Uncut(block, b" \t"))
    ids, _ = table.counted()
    keys = table.spans(ids).joined(b"\n").split()
    assert dict(zip(keys, table.cells()[ids].tolist(), strict=True)) == Counter(2 * pieces)


def test_keys_whose_hashes_collide_stay_apart():
    pick = random.Random(1)
    keys = [f"{pick.getrandbits(96):024x}" for _ in range(400_000)]
    table = Interner()
    ids = table.add(Spans.of(strings(keys * 2)))
    hashes = table._index.reshape(-1, 2, 8)[:, 0]
    assert len(set(hashes[hashes != 0].tolist())) < len(keys), "no hashes collided"
    assert table.spans(ids).strings().to_pylist() == keys * 2


def test_a_key_past_the_limit_is_refused():
    with pytest.raises(BeamcountError, match="64 MiB"):
        Interner().count(Spans.of(strings(["x" * (interner.MAX_TOKEN_BYTES + 1)])))
    with pytest.raises(BeamcountError, match="64 MiB"):
        Interner().count_pieces(Uncut(b"a " + b"x" * (interner.MAX_TOKEN_BYTES + 1), b" "))


@given(seeds, counts, st.integers(1, 9))
def test_sorted_tables_add_up(seed, count, runs):
    keys = random_keys(seed, count)
    parts = [keys[run::runs] for run in range(runs)]
    tables = [sort_table(table_of(strings(p), count=np.full(len(p), 2**33))) for p in parts]
    expected = sorted(Counter(keys).items(), key=lambda row: row[0].encode())
    total = add_tables(tables).to_pydict()
    assert list(zip(*total.values(), strict=True)) == [(key, n * 2**33) for key, n in expected]


def test_a_tally_counts_past_32_bits():
    tally = KeyTally(Recipe(None), 2**30)
    assert not list(tally.add(Listed(["x"])))
    tally._keys.cells()[tally._keys.ids()] = 2**32 - 1
    assert not list(tally.add(Listed(["x", "x"])))
    assert [table.to_pylist() for table in tally.flush()] == [[{"key": "x", "count": 2**32 + 1}]]


def test_a_sum_of_tables_past_64_bits_is_refused():
    table = table_of(strings(["x"]), count=np.array([2**62]))
    with pytest.raises(BeamcountError, match="64 bits"):
        add_tables([table, table])


def test_tables_with_and_without_docs_are_not_added():
    keys, one = strings(["x"]), np.array([1])
    with pytest.raises(BeamcountError, match="docs"):
        add_tables([table_of(keys, count=one, docs=one), table_of(keys, count=one)])
