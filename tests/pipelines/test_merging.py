"""Manifests, and what `merge` and `compare` do with results that were stored."""

import gzip
import json
import shutil

import pytest

from tests.cases import Case, command, rows_of
from tests.support import ROOT, refusal, write_files

TEXT = {"a": "Tide tide net\nnet\n", "stop": "net\n", "other": "Tide\n"}
PHRASES = {"cut": "tide-net\n", "stops": "a\nb\ntide net\n"}
STORED = '"é\t{0}\n=x\t{0}\nnet\t{0}\ntide\t{1}\n'


@pytest.fixture
def folder(tmp_path):
    """With results that release 0.1.0 wrote, in format 1."""
    shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "old")
    write_files(tmp_path, TEXT | PHRASES | {"same": 'tide =x tide\nnet "é\n'})
    return tmp_path


def test_results_of_format_1_open_alone_and_beside_new_ones(folder):
    rows_of("words same -o new --columns count,docs", folder)
    assert rows_of("merge old/[cjp]* old/tsv old/docs", folder) == STORED.format(5, 10)
    assert rows_of("merge old/docs new --columns docs", folder) == STORED.format(2, 2)
    rates = rows_of("merge old/parquet new --columns per-million --top 1", folder)
    assert rates == "tide\t400000\n"
    refusal(command("merge old/trimmed", folder), "--top")
    assert rows_of(
        "compare same --with old/tsv --columns reference --order key", folder
    ) == STORED.format(1, 2)


def test_a_copy_of_a_part_is_not_added(folder):
    rows_of("words same -o new", folder)
    for result in ("new", "old/tsv"):
        part = folder / result / "part-r-00000"
        write_files(folder, {f"{part}.gz": gzip.compress(part.read_bytes())})
    run = command("merge new", folder)
    assert run.stdout.decode() == STORED.format(1, 2) and b"part-r-00000.gz" in run.stderr
    refusal(command("merge old/tsv", folder), "part-r-00000.gz")


@pytest.mark.parametrize(
    "change", [lambda data: data[:-1], lambda data: data.replace(b"1", b"7"), None]
)
def test_a_part_that_is_changed_or_gone_is_refused(change, folder):
    rows_of("words same -o r --shards 2", folder)
    part = folder / "r/part-r-00001"
    part.write_bytes(change(part.read_bytes())) if change else part.unlink()
    refusal(command("merge r", folder), "r/part-r-00001")


@pytest.mark.parametrize(
    ("first", "second", "setting"),
    [
        ("words a", "keywords a", "kind of key"),
        ("words a", "bigrams a", "-n"),
        ("words a", "words a --tokenizer unicode", "--tokenizer"),
        ("words a --case lower", "words a --case lower --locale tr", "--locale"),
        ("words a --stopwords stop", "words a --stopwords other", "--stopwords"),
        ("bigrams a", "bigrams a --scope paragraph", "--scope"),
        *(
            (command, f"{command} --scope paragraph", "--scope")
            for command in (
                "wordlist a --wordlist cut --tokenizer unicode",
                "words a --stopwords stops",
            )
        ),
        ("words a", "words a --by file", "--by"),
    ],
)
def test_keys_that_were_made_in_different_ways_are_not_added(first, second, setting, folder):
    rows_of(f"{first} -o r", folder)
    rows_of(f"{second} -o s", folder)
    refusal(command("merge r s", folder), setting)


def test_a_reference_of_other_keys_is_refused_before_the_input_is_counted(folder):
    write_files(folder, {"broken": b"caf\xe9\n"})
    rows_of("words a --stopwords stop -o r", folder)
    refusal(command("compare broken --with r --stopwords stop --case fold", folder), "--case")
    assert rows_of("compare a --with r --stopwords stop --columns reference", folder)
    refusal(command("compare a --with r --stopwords other", folder), "--stopwords")


def test_rates_of_a_merge_are_those_of_one_count(folder):
    write_files(folder, {"b.jsonl": '{"body": "net tide tide"}', "b": "net tide tide"})
    options = "-n 1-2 --stopwords stop --scope line"
    rows_of(f"ngrams a {options} -o r --format parquet", folder)
    rows_of(f"ngrams b.jsonl --field body {options} -o s", folder)
    rows_of("merge r s -o both", folder)
    merged = rows_of("merge both --columns count,per-million", folder)
    assert merged == rows_of(f"ngrams a b {options} --columns count,per-million", folder)


@pytest.mark.parametrize("form", ["tsv", "csv", "jsonl", "parquet"])
def test_any_group_comes_back_from_any_format(form, folder):
    values = ["", "a\tb", r"a\tb", "a\nb", "a\r\nb", "C:\\dir\\", '"', "=1", "'=1", "\0", "\\\t"]
    write_files(
        folder, {"g.jsonl": "\n".join(json.dumps({"count": v, "text": "x"}) for v in values)}
    )
    rows_of(f"words g.jsonl --by count -o r --format {form} --shards 2", folder)
    rows = [json.loads(row) for row in rows_of("merge r --format jsonl", folder).splitlines()]
    assert rows == [{"by_count": value, "key": "x", "count": 1} for value in sorted(values)]
    if form == "tsv":
        text = "".join(path.read_text() for path in folder.glob("r/part-*"))
        assert text.count("\t") == 2 * text.count("\n") == 2 * len(values) and "C:\\dir\\\t" in text


def test_the_manifest(folder):
    write_files(folder, {"b.jsonl": '{"text": "X y", "g": "k"}\nbroken\n'})
    rows_of("bigrams b.jsonl --by g --case fold --skip-bad-records -o r", folder)
    manifest = json.loads((folder / "r/_SUCCESS").read_text())
    assert manifest["beamcount"] == 2 and manifest["groups"] == ["g"]
    assert manifest["keys"] == {"kind": "words", "case": "fold", "n": [2, 2]}
    assert manifest["totals"] == {"groups": [["k"]], "n": [2], "count": [1]}
    assert manifest["left_out"] == {"bad_records": {"b.jsonl": 1}}
    assert manifest["parts"]["part-r-00000"]["size"] == len("k\tx y\t1\n")
    rows_of("words a --hadoop -o h", folder)
    assert (folder / "h/_SUCCESS").read_bytes() == b""


LISTS = {
    "header.csv": 'Rank,Word,Frequency\n1,Tide,"1,000"\n2,net,500\n3,tide,500\n',
    "ranked.tsv": "1\tTide\t1000\n2\tnet\t500\n3\ttide\t500\n",
    "spaced.txt": "Tide 1000\nnet 500\ntide 500\n",
    "uniq.txt": "   1000 Tide\n    500 net\n    500 tide\n",
    "titled.csv": "\ufeffA list of 2024\r\n\r\nword;per million;count\r\n"
    "Tide;1,5;1000\r\nnet;0,7;500\r\ntide;0,7;500\r\n",
}
COMPARED = "compare a --case fold --columns count,reference --order key"
CASES = [
    *(
        Case(
            name,
            f"{COMPARED} --with-counts {name}",
            TEXT | {name: text},
            "net\t2\t500\ntide\t2\t1500\n",
            says=("2,000", "--with-total"),
        )
        for name, text in LISTS.items()
    ),
    Case(
        "a list's total",
        "compare a --with-counts l --with-total 400 --columns log-ratio --top 1",
        TEXT | {"l": "net 50\nTide 100\ntide 100\n"},
        "net\t2\n",
    ),
    Case(
        "a total too small",
        "compare a --with-counts l --with-total 4",
        TEXT | {"l": "net 50\n"},
        error=("--with-total", "50"),
    ),
    Case("no list", "compare a --with-counts a", TEXT, error=("a is not a frequency list",)),
    Case(
        "rates, not counts",
        "compare a --with-counts l",
        TEXT | {"l": "net 0.5\ntide 0.25\n"},
        error=("whole counts",),
    ),
    Case(
        "a trimmed reference",
        "compare a --with r",
        TEXT,
        error=("trimmed",),
        before=("words a --min-count 2 -o r",),
    ),
    Case(
        "a reference of other keys",
        "compare a --with r -n 2",
        TEXT,
        error=("-n",),
        before=("words a -o r",),
    ),
    Case(
        "a reference with groups",
        f"{COMPARED} --with r",
        TEXT,
        "net\t2\t2\ntide\t2\t3\n",
        before=("words a other --case fold --by file -o r",),
    ),
    Case(
        "and with the same groups",
        f"{COMPARED} --with r --by file --min-count 1",
        TEXT,
        "a\tnet\t2\t2\na\ttide\t2\t2\n",
        before=("words a other --case fold --by file -o r",),
    ),
    Case(
        "a field that the reference lacks",
        "compare a --with b.jsonl --with-field boddy",
        TEXT | {"b.jsonl": '{"body": "net"}'},
        error=("boddy", "--with-field"),
    ),
    Case("no reference", "compare a", TEXT, error=("--with", "--by")),
    Case(
        "one group has no rest",
        "compare a --by file --columns g2,log-ratio --top 1",
        TEXT,
        "a\tTide\t0\t\n",
    ),
    Case("a column of another job", "words a --columns g2", TEXT, error=("--columns", "g2")),
    Case("tf-idf of no groups", "words a --columns tf-idf", TEXT, error=("--by",)),
    Case("top by what is shown", "words a --columns docs --top 1", {"a": "x x x y\ny"}, "y\t2\n"),
    Case(
        "order by what is not",
        "words a --order docs --min-docs 1",
        {"a": "x x x y\ny"},
        "y\t2\nx\t3\n",
    ),
    Case("an option twice", "words a --pattern a --pattern b", TEXT, error=("--pattern", "once")),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    case.check(tmp_path)
