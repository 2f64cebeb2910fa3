"""Any text, cut anywhere and run anyhow, gives the counts of the plain reference."""

import csv
import io
import json
import re
import statistics
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests import reference
from tests.strategies import cases, files, running, scales, scopes, texts, tokenizing
from tests.support import run_job, scaled_down

BOTH = {"columns": "count,docs"}
sizes = st.tuples(st.integers(1, 3), st.integers(0, 2)).map(lambda n: (n[0], n[0] + n[1]))


def named(contents):
    return {f"in{number}": content for number, content in enumerate(contents)}


def tokens_by_unit(contents, scope, options):
    units = (unit for content in contents for unit in reference.units(content, scope))
    return [[word for line in unit for word in reference.words(line, **options)] for unit in units]


@given(files, tokenizing, scales, running)
def test_words(contents, options, scale, run):
    with scaled_down(**scale):
        rows = run_job("words", named(contents), **options, **run)
    assert rows == [row[:2] for row in reference.rows(tokens_by_unit(contents, "line", options))]


@given(files, sizes, scopes, tokenizing, scales, running)
def test_ngrams_with_docs(contents, n, scope, options, scale, run):
    with scaled_down(**scale):
        rows = run_job("ngrams", named(contents), n=n, scope=scope, **BOTH, **options, **run)
    units = tokens_by_unit(contents, scope, options)
    assert rows == reference.rows(reference.ngrams(tokens, *n) for tokens in units)


@given(files, sizes, tokenizing, scales, running)
def test_stopwords(contents, n, options, scale, run):
    listed = "a\r\nThe e\u0301\n"
    stopwords = [word for unit in tokens_by_unit([listed], "line", options) for word in unit]
    with scaled_down(**scale):
        given_files = named(contents) | {"stop": listed}
        rows = run_job("ngrams", given_files, n=n, stopwords="stop", **BOTH, **options, **run)
    units = tokens_by_unit(contents, "line", options)
    assert rows == reference.rows(reference.ngrams(tokens, *n, stopwords) for tokens in units)


@given(files, texts, st.booleans(), st.booleans(), scopes, tokenizing, scales, running)
def test_lists(contents, listed, as_phrases, zeros, scope, options, scale, run):
    listed += f"\n{contents[0][:30]}\na b\nb\n"
    lines = [tuple(tokens) for tokens in tokens_by_unit([listed], "line", options) if tokens]
    entries = set(lines) if as_phrases else {(word,) for line in lines for word in line}
    options_of_list = {"phrases" if as_phrases else "wordlist": "list", "zeros": zeros}
    with scaled_down(**scale):
        given_files = named(contents) | {"list": listed}
        rows = run_job(
            "wordlist", given_files, scope=scope, **options_of_list, **BOTH, **options, **run
        )
    expected = reference.rows(
        [" ".join(e) for e in entries for at in range(len(unit)) if e == tuple(unit[at:][: len(e)])]
        for unit in tokens_by_unit(contents, scope, options)
    )
    absent = {" ".join(entry) for entry in entries} - {key for key, _, _ in expected}
    expected += [(key, 0, 0) for key in absent if zeros]
    assert rows == sorted(expected, key=lambda row: row[0].encode())


@given(files, scopes, st.sampled_from([None, "stop"]), scales, running)
def test_a_phrases_rate_is_for_each_million_words(contents, scope, stopwords, scale, run):
    contents = [*contents, "x y"]
    given_files = named(contents) | {"list": "x y\nx y z w", "stop": "a\nthe"}
    options = {"phrases": "list", "stopwords": stopwords, "columns": "count,per-million"}
    with scaled_down(**scale):
        [(_, count, rate)] = run_job("wordlist", given_files, scope=scope, **options, **run)
    words = [word for unit in tokens_by_unit(contents, scope, {}) for word in unit]
    total = sum(not (stopwords and word in ("a", "the")) for word in words)
    assert rate == pytest.approx(count / total * 1e6)


@given(files, st.sampled_from([",", ";", "::", "\t", "学"]), cases, scales, running)
def test_keywords(contents, delimiter, case, scale, run):
    assume(delimiter != "学" or not any('"' in content for content in contents))
    with scaled_down(**scale):
        rows = run_job("keywords", named(contents), delimiter=delimiter, case=case, **BOTH, **run)
    by_row = (row for content in contents for row in reference.keywords(content, delimiter, case))
    assert rows == reference.rows(by_row)


@given(files, scales, running)
def test_hadoop_keywords_and_bigrams(contents, scale, run):
    lines = [line for content in contents for line in reference.lines(content)]
    with scaled_down(**scale):
        keywords = run_job("keywords", named(contents), hadoop=True, **BOTH, **run)
        bigrams = run_job("bigrams", named(contents), hadoop=True, **BOTH, **run)
    assert keywords == reference.rows(map(reference.java_split, lines))
    tokens = (re.findall("[^ \t\f]+", line) for line in lines)
    assert bigrams == reference.rows(reference.ngrams(line, 2, 2) for line in tokens)


@given(files, st.sampled_from(["chars", "graphemes"]), cases, scales, running)
def test_chars(contents, unit, case, scale, run):
    lines = [line for content in contents for line in reference.lines(content)]
    found = [[reference.recased(c, case) for c in reference.characters(x, unit)] for x in lines]
    with scaled_down(**scale):
        each = run_job("chars", named(contents), unit=unit, each=True, case=case, **BOTH, **run)
        counts = run_job("chars", named(contents), unit=unit, each=True, case=case, **run)
        [(_, total)] = run_job("chars", named(contents), unit=unit)
        [(_, size)] = run_job("chars", named(contents), unit="bytes")
    assert each == reference.rows(found)
    assert counts == [row[:2] for row in each]
    assert (total, size) == (sum(map(len, found)), len("".join(lines).encode()))


@given(files, st.none() | st.integers(1, 12), st.integers(0, 3), st.booleans(), scales, running)
def test_top_order_and_min_count(contents, top, min_count, by_count, scale, run):
    options = {"order": "count" if by_count else "key", "top": top, "min_count": min_count}
    with scaled_down(**scale):
        rows = run_job("words", named(contents), columns="per-million,count", **options, **run)
    every = reference.rows(tokens_by_unit(contents, "line", {}))
    total = sum(count for _, count, _ in every)
    kept = sorted((row for row in every if row[1] >= min_count), key=lambda row: -row[1])[:top]
    kept = kept if by_count else sorted(kept, key=lambda row: row[0].encode())
    assert rows == [(key, pytest.approx(count / total * 1e6), count) for key, count, _ in kept]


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


@given(files, tokenizing, scales, running)
def test_stats(contents, options, scale, run):
    with scaled_down(**scale):
        found = dict(run_job("stats", named(contents), **options, **run))
    lines = [line for content in contents for line in reference.lines(content)]
    words = Counter(word for line in lines for word in reference.words(line, **options))
    lengths = [len(word) for word in words.elements()] or [0]
    expected = {
        "files": len(contents),
        "lines": len(lines),
        "words": words.total(),
        "distinct_words": len(words),
        "words_seen_once": list(words.values()).count(1),
        "characters": sum(len(reference.nfc(line)) for line in lines),
        "bytes": len("".join(contents).encode()),
        "mean_word_length": statistics.mean(lengths),
        "median_word_length": statistics.median(lengths),
        "word_length_deviation": statistics.pstdev(lengths),
    }
    assert found == pytest.approx(expected, abs=1e-4)


@given(st.lists(st.binary(max_size=5) | st.sampled_from([b" ", b"\n", "学".encode()])), scales)
def test_invalid_bytes_are_replaced_as_python_does(pieces, scale):
    data = b"x " + b"".join(pieces)
    with scaled_down(**scale):
        rows = run_job("words", {"in": data}, errors="replace", **BOTH)
    assert rows == reference.rows(tokens_by_unit([data.decode(errors="replace")], "line", {}))
