"""Records of each format."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import reference
from tests.pipelines.test_properties import BOTH, tokens_by_unit
from tests.strategies import running, scales, scopes, texts
from tests.support import run_job, scaled_down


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
