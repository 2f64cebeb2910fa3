"""A part that is streamed holds what parts that are joined from files do."""

import pytest

from beamcount.pipelines import words
from beamcount.transforms.base.ahead import work_ahead
from beamcount.transforms.io.results.formats import tsv
from beamcount.transforms.io.results.manifest import Manifest
from beamcount.transforms.io.scratch import ENDED
from beamcount.transforms.io.stores import storage
from tests.support import joined_parts, meet_in, scaled_down, write_files

# 150 distinct words, 1 to 3 times each.
TEXT = "".join(f"w{n}\n" * (1 + n % 3) for n in range(150))


def count(folder, name="out", **options):
    write_files(folder, {"in": TEXT})
    with scaled_down(block=200, split=400):
        words.run(folder / "in", folder / name, **options)
    return folder / name


@pytest.mark.parametrize("options", [{}, {"order": "count"}, {"top": 7}, {"min_count": 4}])
def test_one_shard_has_the_rows_and_figures_of_several(options, tmp_path):
    options = {"columns": "per-million", **options}
    one, three = (count(tmp_path, str(n), shards=n, workers=3, **options) for n in (1, 3))
    assert joined_parts(one) == joined_parts(three)
    markers = [Manifest.read(str(folder)).summary for folder in (one, three)]
    assert [(marker.distinct, marker.totals.sum) for marker in markers] == [(150, 300)] * 2


def test_one_shard_is_written_once(tmp_path, monkeypatch):
    created, create = [], storage.create
    monkeypatch.setattr(storage, "create", lambda path: created.append(path) or create(path))
    assert joined_parts(count(tmp_path, workers=2)).count(b"\n") == 150
    assert len([path for path in created if not path.endswith(("_SUCCESS", ENDED))]) == 1


def test_all_workers_encode_one_shard(tmp_path, monkeypatch):
    meet_in(monkeypatch, tsv, "encode", 3)
    assert joined_parts(count(tmp_path, workers=3)).count(b"\n") == 150


@pytest.mark.parametrize("lead", [0, 3])
def test_work_ahead_keeps_the_order_and_its_distance(lead):
    items = iter(range(20))
    made = work_ahead(str, items, threads=2, lead=lead)
    assert [next(made), next(made)] == ["0", "1"]
    assert next(items) == 2 + lead
    assert list(made) == [str(n) for n in range(2, 20) if n != 2 + lead]
