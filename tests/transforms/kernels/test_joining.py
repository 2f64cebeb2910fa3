import pyarrow as pa
from hypothesis import example, given
from hypothesis import strategies as st

from beamcount.transforms.kernels.table.joining import join_rows

counts = st.integers(0, 2**63 - 1) | st.integers(0, 11)
fixed = st.text(max_size=3)


@given(st.lists(st.tuples(st.text(max_size=40), counts)), fixed, fixed, fixed)
@example([("", 10**power - less) for power in range(19) for less in (0, 1)], "", "\t", "\n")
def test_rows_are_as_python_writes_them(rows, opening, between, closing):
    keys = pa.array(["cut off", *(key for key, _ in rows)], pa.large_string())[1:]
    numbers = pa.array([count for _, count in rows], pa.int64())
    expected = [f"{opening}{key}{between}{count}{closing}" for key, count in rows]
    for column in (numbers, numbers.cast(pa.string())):
        assert join_rows(opening, keys, between, column, closing).to_pylist() == expected
