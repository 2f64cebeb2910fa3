"""Stop lists, wordlists and phrases."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import reference
from tests.pipelines.test_properties import BOTH, named, sizes, tokens_by_unit
from tests.strategies import files, running, scales, scopes, texts, tokenizing
from tests.support import run_job, scaled_down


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
