"""find, overlap and collocations of one word, as commands and in users' own pipelines."""

import json

import apache_beam as beam
import pyarrow as pa
import pytest
from apache_beam.testing.util import assert_that, equal_to

import beamcount.transforms as bc
from beamcount.pipelines import find, overlap
from beamcount.transforms._engine import overlaps
from tests.cases import Case
from tests.support import write_files


def records(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


PAGES = records(
    {"url": "x\ty", "lang": "en", "text": "Green TEAS,\n\nplease"},
    {"url": "z", "lang": "fr", "text": "tea"},
    {"lang": "en", "text": "no green tea"},
)
QUIZ = records(
    {"ask": "one two three", "pick": ["five", "two one"]},
    {"ask": "", "pick": []},
    {"ask": "six seven", "pick": ["three four"]},
)

CASES = [
    Case(
        "records by their ids, and plain text by its lines",
        "find p.jsonl a --of 'gr* tea' --wildcards --stem en --case fold --tokenizer unicode"
        " --id url --where lang!=fr --format csv",
        {"p.jsonl": PAGES, "a": "\ngrey tea, green\n"},
        '\ufefffile,line,left,match,right\n"a","2","","grey tea",", green"\n'
        '"p.jsonl","x\ty","","Green TEAS",", please"\n"p.jsonl","","no","green tea",""\n',
        says=("1 record had no field",),
    ),
    Case(
        "a list, a map, and two phrases for the same words",
        "find - --phrases list --map forms --wildcards --context 0",
        {"list": "go\n\ng*\ngo go\n", "forms": "went,go\n"},
        "".join(f"standard input\t1\t\t{match}\t\n" for match in ("went", "went go", "go")),
        stdin=b"we went\tgo",
    ),
    Case(
        "plain text is read by paragraph, and a record whole",
        "overlap a b.jsonl --with q.jsonl --with-field ask --with-field pick -n 2",
        {"a": "one\ntwo three\n\nfour five", "b.jsonl": records({"text": "six\n\nseven"}, {})}
        | {"q.jsonl": QUIZ},
        "q.jsonl\t1\t4\t3\t0.75\nq.jsonl\t2\t0\t0\t0\nq.jsonl\t3\t2\t1\t0.5\n",
        says=("1 record had no field text",),
    ),
    Case(
        "stop words change no score",
        "collocations a --of 'of the' --window 1 --stopwords s --columns count,pmi",
        {"a": "end of the day\nall of the a b c d e\n", "s": "the\nall\nday\na"},
        "end\t1\t1\n",
    ),
    Case(
        "matches are not counts",
        "merge found",
        {"a": "x"},
        error=("found",),
        before=("find a --of x -o found",),
    ),
    Case("no word", "find a --of ... --tokenizer unicode", {"a": "x"}, error=("no word", "...")),
    Case("no word to be near", "collocations a --of ' '", {"a": "x"}, error=("no word",)),
    Case("nothing to find", "find a", {"a": "x"}, error=("--of", "--phrases")),
    Case("no stop words", "find a --of x --stopwords a", {"a": "x"}, error=("--stopwords",)),
    Case("no tests", "overlap a", {"a": "x"}, error=("--with",)),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_command(case, tmp_path):
    case.check(tmp_path)


def test_tables_in_and_out():
    texts = pa.table({"text": ["a b c", "c d"]})
    assert find.run(texts, of="c", context=1).drop_columns("file").to_pylist() == [
        {"line": 1, "left": "b", "match": "c", "right": ""},
        {"line": 2, "left": "", "match": "c", "right": "d"},
    ]
    shares = overlap.run(texts, with_=pa.table({"text": ["b c d", "e"]}), n=2)["share"]
    assert shares.to_pylist() == [1.0, 0.0]


def test_tests_past_the_limit_are_refused(tmp_path, monkeypatch):
    write_files(tmp_path, {"a": "x y\n" * 4})
    monkeypatch.setattr(overlaps, "MAX_TEST_WORDS", 11)
    with pytest.raises(bc.BeamcountError, match="limit of 11 words"):
        overlap.run(tmp_path / "a", with_=tmp_path / "a")


def test_the_verbs_take_and_give_elements(pipeline):
    lines = pipeline | "Lines" >> beam.Create(["a b\nC d", "e"])
    pairs = pipeline | "Pairs" >> beam.Create([(1, "a b c"), (2, " "), (3, "c")])
    outputs = {
        "near": (lines | bc.Neighbours("b", 1), ["a", "C"]),
        "far": (pairs | "Far" >> bc.Neighbours("a", 1, outside=True), [(1, "c"), (3, "c")]),
        "found": (
            lines | bc.FindInContext(["c"], context=1, case="fold"),
            [bc.Occurrence("b", "C", "d", 1)],
        ),
        "found in groups": (
            pairs | "Find again" >> bc.FindInContext(["c"]),
            [(1, bc.Occurrence("a b", "c", "", 0)), (3, bc.Occurrence("", "c", "", 0))],
        ),
        "shared": (
            lines | bc.MeasureOverlap(pairs, 2),
            [(1, bc.Overlap(2, 1, 0.5)), (3, bc.Overlap(1, 0, 0.0))],
        ),
        "shared with groups": (
            pairs | "Measure again" >> bc.MeasureOverlap(lines, 2),
            [bc.Overlap(3, 1, 1 / 3), bc.Overlap(1, 0, 0.0)],
        ),
    }
    for name, (actual, expected) in outputs.items():
        assert_that(actual, equal_to(expected), label=f"Check {name}")
