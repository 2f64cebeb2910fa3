"""Records of each format."""

import csv
import io
import json

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamcount.pipelines.runners import local_pipeline
from beamcount.transforms import BeamcountError, ReadText
from tests import reference
from tests.pipelines.test_properties import BOTH, tokens_by_unit
from tests.strategies import running, scales, scopes, texts
from tests.support import run_job, scaled_down, write_files


def as_records(form, values):
    if form == "parquet":
        sink = io.BytesIO()
        pq.write_table(pa.table({"id": range(len(values)), "body": values}), sink, 2)
        return sink.getvalue()
    if form == "jsonl":
        rows = (json.dumps({"body": v, "id": n}, ensure_ascii=n % 2) for n, v in enumerate(values))
        return "\n".join(rows)
    sink = io.StringIO()
    csv.writer(sink, delimiter="," if form == "csv" else "\t").writerows(
        [("id", "body", "more"), *((n, value, "x, y") for n, value in enumerate(values))]
    )
    return sink.getvalue()


@pytest.mark.parametrize("form", ["jsonl", "csv", "tsv", "parquet"])
@given(st.lists(texts | st.none(), max_size=6), scopes, scales, running)
def test_records(form, values, scope, scale, run):
    values = ["a b", *values]
    with scaled_down(**scale):
        given_files = {f"in.{form}": as_records(form, values)}
        rows = run_job("ngrams", given_files, n=(1, 2), field="body", scope=scope, **BOTH, **run)
    units = tokens_by_unit([f"\ufeff{value or ''}" for value in values], scope, {})
    assert rows == reference.rows(reference.ngrams(tokens, 1, 2) for tokens in units)


def elements(folder, files, **options):
    """What a user's own step gets."""
    write_files(folder, files)
    with local_pipeline(2) as pipeline:
        read = pipeline | ReadText([folder / name for name in files], **options)
        _ = read | beam.Map(json.dumps) | beam.io.WriteToText(str(folder / "out"), num_shards=1)
    return sorted(map(json.loads, next(folder.glob("out*")).read_text().splitlines()))


@pytest.mark.parametrize("option", ["field", "by", "where"])
def test_a_field_may_come_late_but_must_come(option, tmp_path):
    files = {"a.jsonl": '{"text": "x"}\n' * 60 + '{"text": "y", "late": "y"}\n'}
    with scaled_down():
        with pytest.raises(BeamcountError, match="no field lost; the fields are: text"):
            elements(tmp_path, files, **{option: "lost" + "=y" * (option == "where")})
        assert not list(tmp_path.glob("out*"))
        found = elements(tmp_path, files, **{option: "late" + "=y" * (option == "where")})
    assert found[-1] == (["y", "y"] if option == "by" else "y")


@pytest.mark.parametrize("form", ["jsonl", "csv", "parquet"])
def test_records_are_numbered_from_the_start_of_their_file(form, tmp_path):
    files = {f"a.{form}": as_records(form, [f"r{n}\n\nend" for n in range(30)])}
    with scaled_down():
        found = elements(tmp_path, files, field="body", where="id>=5", numbered=True)
    name = str(tmp_path / f"a.{form}")
    assert found == [[[name, n + 1], f"r{n}\n\nend"] for n in range(5, 30)]


@pytest.mark.parametrize(
    ("scope", "starts"), [("line", [1, 2, 3, 4]), ("sentence", [1, 1, 2]), ("paragraph", [1])]
)
def test_plain_units_are_numbered_by_their_first_line(scope, starts, tmp_path):
    with scaled_down():
        found = elements(
            tmp_path, {"a": "Go. We\r\nran. So.\n\n\n" * 20}, scope=scope, numbered=True
        )
    assert [group[1] for group, _ in found] == [4 * n + at for n in range(20) for at in starts]
