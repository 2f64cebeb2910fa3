"""One file, and tables in memory."""

import os

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from beamcount.pipelines import compare, stats, words
from beamcount.transforms import UsageError
from tests.cases import command, rows_of
from tests.support import beamcount, refusal, write_files

ROWS = [{"key": "x", "count": 2}, {"key": "y", "count": 1}]


def test_a_name_with_a_formats_suffix_is_one_file(tmp_path):
    write_files(tmp_path, {"a": "x y x"})
    for output in ("c.TSV", "c.parquet", "d.csv/", "e.csv --shards 1"):
        rows_of(f"words a -o {output}", tmp_path)
    assert (tmp_path / "c.TSV").read_text() == "x\t2\ny\t1\n"
    assert pq.read_table(tmp_path / "c.parquet").to_pylist() == ROWS
    assert (tmp_path / "d.csv/_SUCCESS").exists() and (tmp_path / "e.csv/_SUCCESS").exists()
    assert rows_of("merge c.TSV c.parquet", tmp_path) == "x\t4\ny\t2\n"
    refusal(command("words a -o c.TSV", tmp_path), "c.TSV", "--overwrite")
    refusal(command("words a -o f.csv --format jsonl", tmp_path), "f.csv", "slash")


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"text": ["x y", None, "x"]}),
        pl.DataFrame({"text": ["x y", None, "x"]}),
        pl.Series(["x y", "x"]),
        pd.Series(["x y", "x"]),
        pa.table({"text": ["x y", "x"]}).to_reader(),
    ],
    ids=lambda table: type(table).__module__,
)
def test_a_frame_in_and_a_table_out(table, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert words.run(table).to_pylist() == ROWS
    assert not os.listdir(tmp_path)


def test_frames_have_fields_and_groups():
    frame = pd.DataFrame({"body": ["x x y", "y"], "year": [2020, 2021]})
    found = words.run(frame, field="body", by="year", top=1).to_pylist()
    assert found == [{"year": "2020"} | ROWS[0], {"year": "2021"} | ROWS[1]]
    assert compare.run(frame, with_=frame, field="body")["g2"].to_pylist() == [0, 0]
    assert {"key": "words", "value": 4} in stats.run(frame, field="body").to_pylist()
    with pytest.raises(UsageError, match="`shards` has no meaning without `output`"):
        words.run(frame, shards=2)


def test_closed_streams_and_odd_names(tmp_path):
    write_files(tmp_path, {"a": "x"})
    refusal(beamcount("words -", tmp_path, preexec_fn=lambda: os.close(0)), "standard input")
    refusal(beamcount("words a", tmp_path, preexec_fn=lambda: os.close(1)), "standard output")
    name = os.fsdecode(b"caf\xe9")
    run = beamcount(
        f"words a -o {name} --shards 2", tmp_path, preexec_fn=lambda: os.closerange(0, 3)
    )
    assert run.returncode == 0 and rows_of(f"merge {name}", tmp_path) == "x\t1\n"
    rows_of(f"words a -o {name}.csv", tmp_path)
