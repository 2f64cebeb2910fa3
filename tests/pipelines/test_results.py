"""Results in every format are read back right: by us, by pandas and by DuckDB."""

import csv
import re

import pytest
from sklearn.feature_extraction.text import CountVectorizer

from beamcount.pipelines import keywords, merge
from beamcount.transforms import UsageError
from tests import reference
from tests.support import ROOT, joined_parts, run_job, scaled_down, write_files

FORMATS = ["tsv", "csv", "jsonl", "parquet"]
KEYS = [
    *['"a', '"', 'b"', "null", "NA", "nan", "007", "1e3", "true", "2026-01-02", "#x", "é", "\\N"],
    *[
        "=1+1",
        "+x",
        "-x",
        "@x",
        "'=x",
        "''-x",
        "'tis",
        "a,b",
        "a;b",
        " pad ",
        "\ufeffx",
        "\x01",
        "key",
    ],
]
TAB_KEYS = ["a\t1", "\tx"]


def write_result(folder, form, keys, **options):
    """Counts each key twice in one line. Hadoop's keywords are kept exactly as they are."""
    write_files(folder.parent, {"in": "".join(f"{key}|{key}\n" for key in keys)})
    options |= {"delimiter": "|", "hadoop": True, "format": form}
    keywords.run(folder.parent / "in", folder, **options)


def recipes(tool):
    page = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    code = re.search(rf"### {tool}\n.*?```python\n(.*?)```", page, re.DOTALL)[1]
    exec(code, found := {})
    return found


@pytest.mark.parametrize("tool", ["pandas", "DuckDB"])
@pytest.mark.parametrize("form", FORMATS)
def test_the_manuals_recipes_read_every_key_back(form, tool, tmp_path):
    write_result(tmp_path / "out", form, KEYS + TAB_KEYS, shards=2)
    read, rows = recipes(tool)[f"read_{form}"], []
    for part in sorted(tmp_path.glob("out/part-*")):
        found = read(str(part))
        rows += found.fetchall() if tool == "DuckDB" else found.itertuples(index=False, name=None)
    assert rows == [(key, 2) for key in sorted(KEYS + TAB_KEYS, key=str.encode)]


def test_csv_is_safe_in_a_spreadsheet(tmp_path):
    write_result(tmp_path / "out", "csv", KEYS + TAB_KEYS, columns="count,docs,per-million")
    text = (tmp_path / "out/part-r-00000.csv").read_text(encoding="utf-8")
    assert text.startswith("\ufeffkey,count,docs,per_million\n")
    assert not [row for row in csv.reader(text.splitlines()) if row[0][0] in "=+-@\t"]


@pytest.mark.parametrize("key", ["=x", "+x", "-x", "@x", "\tx", "''=x"])
def test_csv_guards_a_formula_that_is_the_only_one(key, tmp_path):
    write_result(tmp_path / "out", "csv", ["\x01", key, "z"])
    assert f'\n"\'{key}",2\n'.encode() in joined_parts(tmp_path / "out")


@pytest.mark.parametrize("form", FORMATS)
def test_merge_adds_results_of_any_format(form, tmp_path):
    keys = sorted(KEYS + TAB_KEYS, key=str.encode)
    write_result(tmp_path / "a", form, keys, columns="docs,per-million,count", shards=len(keys) + 1)
    write_result(tmp_path / "b", "tsv", keys, columns="count,docs")
    with scaled_down():
        merge.run([tmp_path / "a", tmp_path / "b"], tmp_path / "sum", columns="count,docs")
        merge.run(tmp_path / "[ab]", tmp_path / "counts")
    assert joined_parts(tmp_path / "sum").decode() == "".join(f"{key}\t4\t2\n" for key in keys)
    assert joined_parts(tmp_path / "counts").decode() == "".join(f"{key}\t4\n" for key in keys)


def test_merge_reads_hadoops_folders_and_loose_files():
    files = {"in/part-00000": "\t2\nb\t1\n", "in/_SUCCESS": "", "in/.part-00000.crc": "junk"}
    files = {"in.tsv": "\ufeffb\t1\r\n\r\n", "in.csv": "key,count\r\nb,3\r\n"} | files
    assert run_job("merge", files, inputs=["in", "in.tsv", "in.csv"]) == [("", 2), ("b", 5)]


@pytest.mark.parametrize("pattern", ["a", "a/", "*", "a/part-*"])
def test_merge_refuses_a_folder_with_no_marker(pattern):
    with pytest.raises(UsageError, match="a has no _SUCCESS"):
        run_job("merge", {"a/part-r-00000": "x\t1\n"}, inputs=pattern)


def test_merge_refuses_a_trimmed_result_and_a_missing_column(tmp_path):
    write_result(tmp_path / "top", "tsv", KEYS, top=3)
    with pytest.raises(UsageError, match="`top`"):
        merge.run(tmp_path / "top", tmp_path / "sum")
    write_result(tmp_path / "plain", "tsv", KEYS)
    with pytest.raises(Exception, match="no docs column"):
        merge.run(tmp_path / "plain", tmp_path / "sum", columns="count,docs")


def test_ngrams_and_docs_equal_scikit_learn_on_pythons_manual():
    from pydoc_data.topics import topics

    files = {f"in {number}": text for number, text in enumerate(topics.values())}
    options = {"tokenizer": "unicode", "case": "fold"}
    rows = run_job("ngrams", files, n=(1, 3), scope="document", columns="count,docs", **options)
    vectorizer = CountVectorizer(
        tokenizer=lambda text: reference.words(text, **options),
        token_pattern=None,
        lowercase=False,
        ngram_range=(1, 3),
    )
    matrix = vectorizer.fit_transform(files.values())
    columns = vectorizer.get_feature_names_out(), matrix.sum(0).A1, (matrix > 0).sum(0).A1
    assert len(rows) > 50_000
    assert set(rows) == set(zip(*columns, strict=True))
