"""Any text, cut anywhere and run anyhow, gives the counts of the plain reference."""

import re

from hypothesis import assume, given
from hypothesis import strategies as st

from tests import reference
from tests.strategies import cases, files, forms, running, scales, scopes, tokenizing
from tests.support import run_job, scaled_down

BOTH = {"columns": "count,docs"}
sizes = st.tuples(st.integers(1, 3), st.integers(0, 2)).map(lambda n: (n[0], n[0] + n[1]))


def named(contents):
    return {f"in{number}": content for number, content in enumerate(contents)}


def tokens_by_unit(contents, scope, options):
    units = (
        unit
        for content in contents
        for unit in reference.units(content, scope, options.get("locale"))
    )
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


@given(files, st.sampled_from([",", ";", "::", "\t", "学"]), cases, forms, scales, running)
def test_keywords(contents, delimiter, case, form, scale, run):
    options = {"delimiter": delimiter, "case": case, **form}
    assume(delimiter != "学" or not any('"' in content for content in contents))
    with scaled_down(**scale):
        rows = run_job("keywords", named(contents), **options, **BOTH, **run)
    by_row = (row for content in contents for row in reference.keywords(content, **options))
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


@given(files, st.sampled_from(["chars", "graphemes"]), cases, forms, scales, running)
def test_chars(contents, unit, case, form, scale, run):
    options = {"unit": unit, "each": True, "case": case, **form}
    lines = [line for content in contents for line in reference.lines(content)]
    found = [
        [reference.recased(c, case) for c in reference.characters(x, unit, **form)] for x in lines
    ]
    with scaled_down(**scale):
        each = run_job("chars", named(contents), **options, **BOTH, **run)
        counts = run_job("chars", named(contents), **options, **run)
        [(_, total)] = run_job("chars", named(contents), unit=unit)
        [(_, size)] = run_job("chars", named(contents), unit="bytes")
    assert each == reference.rows(found)
    assert counts == [row[:2] for row in each]
    assert total == sum(len(reference.characters(line, unit)) for line in lines)
    assert size == len("".join(lines).encode())


@given(st.lists(st.binary(max_size=5) | st.sampled_from([b" ", b"\n", "学".encode()])), scales)
def test_invalid_bytes_are_replaced_as_python_does(pieces, scale):
    data = b"x " + b"".join(pieces)
    with scaled_down(**scale):
        rows = run_job("words", {"in": data}, errors="replace", input_format="text", **BOTH)
    assert rows == reference.rows(tokens_by_unit([data.decode(errors="replace")], "line", {}))
