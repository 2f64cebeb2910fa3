"""Which rows a result has, and in what order."""

import statistics
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import reference
from tests.pipelines.test_properties import named, tokens_by_unit
from tests.strategies import files, running, scales, tokenizing
from tests.support import run_job, scaled_down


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
