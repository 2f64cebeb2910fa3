"""Fields, groups and filters, against plain Python."""

import contextlib
import csv
import datetime
import io
import json
import operator
import re
import subprocess
import sys
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamcount.transforms import BeamcountError
from beamcount.transforms.io.readers import kinds
from beamcount.transforms.kernels.text.units import split_units
from tests.strategies import scales
from tests.support import scaled_down
from tests.transforms.io.reader import read, texts_of

FORMS = ["jsonl", "json", "objects.json", "lines.json", "parquet", "csv", "tsv"]


def saved(form, records):
    if form == "parquet":
        pq.write_table(pa.Table.from_pylist(records), sink := io.BytesIO(), 3)
        return sink.getvalue()
    if form in ("csv", "tsv"):
        rows = csv.DictWriter(sink := io.StringIO(), records[0], delimiter=",\t"[form == "tsv"])
        rows.writeheader()
        rows.writerows(records)
        return sink.getvalue()
    if form == "json":
        return json.dumps(records, indent=len(records) % 2 or None)
    indent = 1 if form == "objects.json" else None
    return "\n".join(
        json.dumps(r, ensure_ascii=n % 2, indent=indent) for n, r in enumerate(records)
    )


def lines(*records):
    return {"a.jsonl": "".join(f"{r if isinstance(r, str) else json.dumps(r)}\n" for r in records)}


texts = st.lists(st.sampled_from(["a", "é", "😀", " ", "\n", "\n\n", '"', ",", "\\", ". B"])).map(
    "".join
)
flat_records = st.fixed_dictionaries(
    {
        "id": st.just(1),
        "text": texts | st.none(),
        "tag": st.sampled_from([None, "", "ab", "éa", "a\nb", "007"]),
        "n": st.none() | st.integers(-3, 12),
    }
)
TESTS = {
    "tag=ab": lambda r: r["tag"] == "ab",
    "tag != ab": lambda r: r["tag"] != "ab",
    "tag=": lambda r: not r["tag"],
    "tag[:1]>=b": lambda r: (r["tag"] or "")[:1] >= "b",
    "tag~^a|7$": lambda r: re.search("^a|7$", r["tag"] or ""),
    "tag=7.0": lambda r: r["tag"] == "007",
    "n<10": lambda r: r["n"] is not None and r["n"] < 10,
    "n>=-1.5": lambda r: r["n"] is not None and r["n"] >= -1.5,
    "n!=2": lambda r: r["n"] is not None and r["n"] != 2,
}
GROUPS = {
    "tag": lambda r: r["tag"] or "",
    "tag[-1:]": lambda r: (r["tag"] or "")[-1:],
    "n": lambda r: "" if r["n"] is None else str(r["n"]),
    "folder": lambda _: "d",
}


def units(text, scope):
    """Those with something in them."""
    text = text or ""
    if scope == "sentence":
        return re.findall(r"\S", text)  # Where sentences end is not the reader's concern.
    pieces = re.split({"line": r"\n", "paragraph": r"\n *\n", "document": r"\0"}[scope], text)
    return [piece.split() for piece in pieces if piece.strip()]


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=25)
@given(
    st.lists(flat_records, min_size=1, max_size=12),
    st.lists(st.sampled_from(list(GROUPS)), min_size=1, max_size=2, unique=True),
    st.lists(st.sampled_from(list(TESTS)), max_size=2),
    st.sampled_from(["line", "sentence", "paragraph", "document"]),
    scales,
)
def test_groups_and_filters(form, records, by, where, scope, scale):
    with scaled_down(**scale):
        found = read({f"d/a.{form}": saved(form, records)}, by=by, where=where, scope=scope)
    group = operator.itemgetter(*by)
    assert [(key, unit) for key, text in found.elements for unit in units(text, scope)] == [
        (group({name: value(record) for name, value in GROUPS.items()}), unit)
        for record in records
        if all(TESTS[test](record) for test in where)
        for unit in units(record["text"], scope)
    ]
    assert not found.remarks


turns = st.lists(st.fixed_dictionaries({"says": st.lists(texts, max_size=2)}), max_size=3)
nested_records = st.fixed_dictionaries({"m": st.fixed_dictionaries({"t": texts}), "turns": turns})


@pytest.mark.parametrize("form", FORMS[:5])
@settings(max_examples=15)
@given(st.lists(nested_records, max_size=8), scales)
def test_a_record_is_one_document_with_a_unit_for_each_value(form, records, scale):
    records = [*records, {"m": {"t": "x"}, "turns": [{"says": ["y"]}]}]
    files, found = {f"a.{form}": saved(form, records)}, []
    with scaled_down(**scale), texts_of(files, field=["m.t", "turns[].says"]) as texts:
        for batch in (batch for text in texts for batch in text.documents()):
            values = list(split_units(batch.text.blocks()))
            edges = [*batch.first_units, len(values)]
            found += map(values.__getitem__, map(slice, edges, edges[1:]))
            assert batch.whole or len(values) == len(batch.first_units) or not batch.records
    expected = [[r["m"]["t"], *(s for turn in r["turns"] for s in turn["says"])] for r in records]
    assert list(filter(None, found)) == expected


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=6,
)


@settings(max_examples=200)
@given(
    st.text(),
    json_values,
    st.booleans(),
    st.integers(0, 200),
    st.sampled_from([*'"\\{}[],:-.e0u ', ""]),
)
def test_a_line_is_broken_exactly_when_python_says_so(text, other, escaped, at, change):
    line = json.dumps({"other": other, "text": text}, ensure_ascii=escaped)
    at %= len(line)
    line = line[:at] + change + line[at + 1 :]
    try:
        record = json.loads(line, strict=False)
        expected = [record.get("text", "").encode()]
    except ValueError:
        expected = []
    with texts_of(lines({"text": ""}, line), skip_bad_records=True) as (found,):
        assert b"".join(found.written()).split(b"\xff")[1:-1] == expected
        assert found.remarks()["bad_records", "a.jsonl"] == 1 - len(expected)


ESCAPES = ["", r"\n", r"\"", r"\\", r"\\\"", r"\\\\", r"\u00e9", r"\uD83D\uDE00"]
BROKEN_ESCAPES = [r"\x", r"\u00g9", r"\u123", "\\", '"', r'\\"']


@pytest.mark.parametrize("tail", ESCAPES + BROKEN_ESCAPES)
def test_an_escape_is_read_alike_at_any_place_in_a_string(tail):
    written = [
        f'{{"text": "{filler * size}{tail}", "v": "\\t"}}'
        for filler in ("x", r"\\")
        for size in range(130)
    ]
    expected = []
    for line in written:
        with contextlib.suppress(ValueError):
            expected.append(json.loads(line)["text"].encode())
    with texts_of(lines({"text": ""}, *written), skip_bad_records=True) as (found,):
        assert b"".join(found.written()).split(b"\xff")[1:-1] == expected


def test_values_are_as_written():
    values = ["1.50", "-0", "1E3", "12345678901234567890", "true", "NaN", "null", '"NaN"']
    found = read(lines(*(f'{{"text": "x", "v": {value}}}' for value in values)), by="v")
    assert [group for group, _ in found.elements] == [*values[:5], "", "", "NaN"]
    assert not found.remarks


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([123456789012.0, float("nan"), 0.5], ["123456789012", "", "0.5"]),
        (pa.array(["a", None, "b"], pa.string_view()), ["a", "", "b"]),
        (pa.array(["a", None, "a"]).dictionary_encode(), ["a", "", "a"]),
        ([datetime.date(2024, 3, 1), None, None], ["2024-03-01", "", ""]),
    ],
)
def test_typed_columns_are_text(column, expected):
    pq.write_table(pa.table({"Text": list("xyz"), "v": column}), sink := io.BytesIO())
    found = read({"a.parquet": sink.getvalue()}, by="v", where="text!=y").elements
    assert found == [(expected[0], "x"), (expected[2], "z")]
    assert read({"a.parquet": sink.getvalue()}, field="v").elements == expected


def test_a_records_own_field_named_file():
    found = read(lines({"text": "x", "file": "own"}), by=["file", ".file", "folder", "file[:1]"])
    assert found.elements == [(("a.jsonl", "own", ".", "a"), "x")]


def test_long_numbers_compare_exactly():
    ids = ({"text": str(n), "id": 2**62 + n} for n in range(3))
    assert read(lines(*ids), where=f"id={2**62 + 1}").elements == ["1"]


def test_what_is_no_number_cannot_be_ordered_unless_it_is_dropped():
    files = lines({"text": "x", "v": "2024-01", "kind": "date"}, {"text": "y", "v": 3, "kind": "n"})
    with pytest.raises(BeamcountError, match="v is '2024-01'"):
        read(files, where="v>=2")
    assert read(files, where=["v>=2", "kind=n"]).elements == ["y"]


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
def test_the_items_of_a_list_are_tested_and_grouped(form):
    def chat(name, *turns):
        return {"id": name, "m": [{"who": who, "says": says} for who, says in turns]}

    chats = [chat("1", "ax", "by", "az", "cw"), chat("2"), chat("3", "bv")]
    options = {"field": "m[].says", "by": ["id", "m[].who"], "where": "m[].who!=c"}
    with texts_of({f"a.{form}": saved(form, chats)}, **options) as (text,):
        (batch,) = text.documents()
        assert list(text) == [((n, who), says) for n, who, says in ("1ax", "1az", "1by", "3bv")]
    assert (batch.first_units.tolist(), batch.whole) == ([0, 2, 3], True)
    with pytest.raises(BeamcountError, match="only if each `field` does"):
        read(lines(*chats), **options | {"field": "id"})


@pytest.mark.parametrize("block", [1, 7, 40])
@pytest.mark.parametrize("indent", [None, 1])
def test_the_list_in_a_very_large_object_is_streamed(block, indent, monkeypatch):
    monkeypatch.setattr(kinds, "LARGE_OBJECT_BYTES", 100)
    monkeypatch.setattr("beamcount.transforms.io.readers.records.MAX_RECORD_BYTES", 300)
    wrapper = {"v": [1], "data": [{"text": str(n)} for n in range(50)], "end": {"a": []}}
    content = json.dumps(wrapper, indent=indent)
    with scaled_down(block):
        found = read({"a.json": content + ' {"data": [{"text": "50"}]}'}, field="data[].text")
        assert found == ([str(n) for n in range(51)], {("unwrapped", "a.json"): 1})
        for cut in (content[:-1], content[:500], content[: content.index('"end"')].strip(", \n")):
            with pytest.raises(BeamcountError, match="broken JSON"):
                read({"a.json": cut}, field="data[].text")


def test_a_borrowed_field_is_only_for_records():
    options = {"field": "body", "field_is_borrowed": True}
    assert read({"a.txt": "x"}, **options).elements == ["x"]
    assert read(lines({"body": "y"}), **options).elements == ["y"]


def test_a_list_is_no_group():
    with pytest.raises(BeamcountError, match="tags holds a list"):
        read(lines({"text": "x", "tags": ["a"]}), by="tags")


def test_records_that_lack_a_field_are_empty_and_counted():
    files = lines({"id": 1}, {"text": None}, {"text": "x", "tag": "t"}) | {"b.csv": "id\n1\n2\n"}
    found = read(files, by="tag")
    assert sorted(found.elements) == [("", "")] * 4 + [("t", "x")]
    assert found.remarks == {("lacking", "text"): 3, ("lacking", "tag"): 4}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", b'{"text": "a"}\n{"text": "\xc3\n7\n{"text": {"x": 1}}\n{"text": "b"}\n'),
        ("a.json", b'oops\n{"text": "a"}\n{"text": "\\ud800"}\n{"text": "b"}\n{"text": '),
        ("a.json", b'[1, {"text": "a"}, [], {"text": "b"}, null]'),
        ("a.csv", b'id,text\n1,a\n2\n3,"x"y\n4,\xff\n5,b\n'),
    ],
)
@pytest.mark.parametrize("block", [5, 500])
def test_bad_records_are_refused_or_skipped_and_counted(name, content, block):
    with scaled_down(block, 5 * block):
        with pytest.raises(BeamcountError, match=name):
            read({name: content})
        found = read({name: content}, skip_bad_records=True)
    assert found == (["a", "b"], {("bad_records", name): 3})


@pytest.mark.parametrize("end", ["", ",", ",]", "]]", "] x", ', {"text": "b"', "}"])
@pytest.mark.parametrize("block", [3, 500])
def test_an_array_must_end_as_one(end, block):
    with scaled_down(block), pytest.raises(BeamcountError, match=r"a\.json, line 2: broken"):
        read({"a.json": '[{"text": "a"},\n{"text": "a"}' + end})


def test_each_item_of_a_list_is_one_quoted_keyword():
    cells = [["a, b", 'say "c"'], "['a, b', \"it's\", nan]", "['a' 'b\\n\\xe9']", "[]", "[a], b"]
    found = read(lines(*({"tags": cell} for cell in cells)), field="tags", for_keywords=True)
    expected = ['"a, b"', '"say ""c"""', '"a, b"', '"it\'s"', '"a"', '"b é"', "[a], b"]
    assert found.elements == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("ID, Text \n1,x\n2,text\n", ["x", "text"]),
        ("Text,text\n1,x\n", ["x"]),
        (",TEXT\n0,text\n1,x\n", ["text", "x"]),
        ("Text\n\nid;text\n1;x\n", ["x"]),
        ("Text, 2026\n\nid,text,more\n1,x,y\n", ["x"]),
        ("id,body\n1,text\n2,x\n", "id, body"),
        (",body\n0,text\n1,x\n", "body"),
        ("Title\nid;body\n1;a,text\n2;b,c\n", "id, body"),
        ("id,body\n", "id, body"),
    ],
)
def test_the_header(content, expected):
    if isinstance(expected, list):
        assert read({"a.csv": content}).elements == expected
    else:
        with pytest.raises(BeamcountError, match=f"no field text; the fields are: {expected}\\."):
            read({"a.csv": content})


@pytest.mark.parametrize("block", [4, 500])
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('1\t"a\tx\n2\tb\tx\n3\tc"\tx\n', ['"a', "b", 'c"']),
        ('1\t"a\tx"\n', ['"a']),
        ('1\t"a\nb"\tx\n2\t"c\td"\tx\n', ["a\nb", "c\td"]),
    ],
)
def test_a_quote_in_tsv_is_text_if_the_rows_are_whole_without_it(rows, expected, block):
    with scaled_down(block, block):
        assert read({"a.tsv": f"id\ttext\tmore\n{rows}"}).elements == expected


def test_spaces_that_follow_each_delimiter_are_not_in_the_values():
    assert read({"a.csv": "id, text\n1, x\n"}).elements == ["x"]
    assert read({"a.csv": "id,text\n1, x\n"}).elements == [" x"]


def test_plain_files_can_have_a_scope_of_their_own():
    found = read({"a": "a\nb\n\nc"} | lines({"text": "d\n\ne"}), plain_scope="paragraph")
    assert found.elements == ["a\nb", "c", "d\n\ne"]


def test_many_small_files_make_few_batches_and_keep_their_sizes():
    files = {f"d/{n:03}.txt": "é\r\n" * n for n in range(200)}
    with texts_of(files, by="file") as (text,):
        (batch,) = text.documents()
    assert batch.groups[0].to_pylist() == batch.files.to_pylist() == list(files)
    assert batch.sizes.tolist() == [4 * n for n in range(200)]
    assert np.diff(batch.first_units).tolist() == list(range(199))


def test_a_whole_document_keeps_its_line_ends_for_a_model():
    files = {"a.txt": "\ufeffa\r\nb\rc"} | lines({"text": "d\r\n"})
    with scaled_down(block=2), texts_of(files, scope="document") as texts:
        assert Counter(b"".join(b"".join(text.written()) for text in texts).split(b"\xff")) == (
            Counter([b"a\r\nb\rc", b"d\r\n", b""])
        )


@pytest.mark.large
@pytest.mark.parametrize("nesting", ["{}", "pa.ListArray.from_arrays(range(4001), {})"])
def test_a_long_value_that_parquet_repeats_is_read_in_bounded_memory(nesting):
    values = nesting.format("pa.DictionaryArray.from_arrays([0] * 4000, ['x' * 100_000])")
    script = f"""
import io, pyarrow as pa, pyarrow.parquet as pq
from tests.transforms.io.reader import texts_of
pq.write_table(pa.table({{"text": {values}}}), sink := io.BytesIO(), store_schema=False)
with texts_of({{"a.parquet": sink.getvalue()}}) as (text,):
    print(sum(map(len, text.blocks())), pa.default_memory_pool().max_memory())
"""
    size, peak = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    assert size == 4000 * 100_001 and peak < size / 2
