"""Rows by group, and the measures that look across groups, against plain Python."""

import json
import math
from collections import Counter, defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import reference
from tests.measures import MEASURES
from tests.strategies import running, scales
from tests.support import run_job, scaled_down

few = settings(max_examples=settings().max_examples * 2 // 5)
lines = st.lists(st.sampled_from(["a", "b", "ab", "é", "the", "学", "\1"]), max_size=9).map(
    " ".join
)
names = st.sampled_from(["", "x", "x\0", "x\t", "xy", "é\n", "\1"])
records = st.lists(st.tuples(names, st.sampled_from("pq"), lines), min_size=4, max_size=14)
STOP = {"stopwords": "stop"}


def run(job, rows, scale, more=(), **options):
    text = "".join(json.dumps({"g": g, "h": h, "text": text}) + "\n" for g, h, text in rows)
    with scaled_down(**scale):
        return run_job(job, {"in.jsonl": text, "stop": "the", **dict(more)}, **options)


def grams(rows, least=1, most=1):
    """The counts of each group."""
    found = defaultdict(Counter)
    for group, _, text in rows:
        found[group].update(reference.ngrams(text.split(), least, most))
    return found


def in_order(rows, groups=1, falling=None, top=None):
    def place(row):
        rank = 0 if falling is None else -round(row[falling], 9)
        return [cell.encode() for cell in row[:groups]], rank, row[groups].encode()

    seen, kept = Counter(), []
    for row in sorted(rows, key=place):
        seen[row[:groups]] += 1
        kept += [tuple(map(close, row))] * (top is None or seen[row[:groups]] <= top)
    return kept


def close(cell):
    return pytest.approx(cell, abs=1e-9) if isinstance(cell, float) else cell


def scores(wanted, *table):
    return (float(MEASURES[name](*table)) for name in wanted)


@few
@given(
    records,
    st.none() | st.integers(1, 3),
    st.sampled_from(["count", "docs", "per-million"]),
    scales,
    running,
)
def test_rows_rates_and_tops_are_those_of_each_group(rows, top, order, scale, how):
    columns = "count,docs,per-million"
    found = run(
        "ngrams",
        rows,
        scale,
        n=(1, 2),
        by="g",
        top=top,
        order=order,
        columns=columns,
        **STOP,
        **how,
    )
    expected = []
    for group, counts in grams(rows, 1, 2).items():
        units = [reference.ngrams(text.split(), 1, 2, ["the"]) for g, _, text in rows if g == group]
        for key, count, docs in reference.rows(units):
            total = sum(n for other, n in counts.items() if other.count(" ") == key.count(" "))
            expected.append((group, key, count, docs, count / total * 1e6))
    assert found == in_order(expected, falling=2 + columns.split(",").index(order), top=top)


@few
@given(records, scales, running)
def test_zeros_characters_and_statistics_of_each_group(rows, scale, how):
    counts, listed = grams(rows), {"list": "a\nabsent"}
    found = run("wordlist", rows, scale, listed, wordlist="list", zeros=True, by="g", **how)
    assert found == in_order((g, word, counts[g][word]) for g in counts for word in ("a", "absent"))
    sizes = {g: sum(len(text) for group, _, text in rows if group == g) for g in counts}
    how.pop("memory")
    assert {g: n for g, _, n in run("chars", rows, scale, by="g", **how)} == sizes
    figures = {(g, name): value for g, name, value in run("stats", rows, scale, by="g", **how)}
    for group, words in counts.items():
        lengths = sorted(map(len, words.elements())) or [0]
        expected = {
            "files": 1,
            "documents": sum(g == group for g, _, _ in rows),
            "words": words.total(),
            "distinct_words": len(words),
            "characters": sizes[group],
            "median_word_length": (lengths[len(lengths) // 2] + lengths[~(len(lengths) // 2)]) / 2,
        }
        assert {name: figures[group, name] for name in expected} == expected


@few
@given(records, scales, running)
def test_tf_idf_range_and_dp(rows, scale, how):
    counts = {group: words for group, words in grams(rows).items() if words}
    holders = Counter(word for words in counts.values() for word in words)
    assert run("words", rows, scale, by="g", columns="tf-idf", **STOP, **how) == in_order(
        (group, word, n / words.total() * math.log(len(counts) / holders[word]))
        for group, words in counts.items()
        for word, n in words.items()
        if word != "the"
    )
    expected = []
    for half in "pq":
        parts = grams(row for row in rows if row[1] == half).values()
        for word, n in (whole := sum(parts, Counter())).items():
            dp = sum(abs(part[word] / n - part.total() / whole.total()) for part in parts) / 2
            expected += [(half, word, n, sum(word in part for part in parts), dp)] * (word != "the")
    found = run("words", rows, scale, by="h", across="g", columns="count,range,dp", **STOP, **how)
    assert found == in_order(expected)


@few
@given(records, st.booleans(), st.none() | st.integers(1, 4), scales, running)
def test_collocations(rows, grouped, top, scale, how):
    wanted, expected = ("g2", "pmi", "npmi", "t", "log_dice"), []
    for group, pairs in grams([(h * grouped, h, text) for _, h, text in rows], 2, 2).items():
        for pair, n in pairs.items():
            first, second = pair.split()
            row = sum(m for other, m in pairs.items() if other.split()[0] == first)
            column = sum(m for other, m in pairs.items() if other.split()[1] == second)
            if "the" not in (first, second):
                expected.append((*group, pair, n, *scores(wanted, n, row, column, pairs.total())))
    options = {"by": "h" if grouped else None, "columns": ("count", *wanted), "top": top}
    found = run("collocations", rows, scale, order="count", **options, **STOP, **how)
    assert found == in_order(expected, grouped, falling=grouped + 1, top=top)


@few
@given(
    records,
    st.sampled_from(["whole", "each", "rest"]),
    st.none() | st.integers(1, 5),
    scales,
    running,
)
def test_compare(rows, kind, top, scale, how):
    rows = [*rows, ("x", "p", "a the"), ("y", "p", "b b")]
    theirs, expected = Counter(["a", "a", "b", "c", "c", "c", "the", "d"]), []
    counts = {"": sum(grams(rows).values(), Counter())} if kind == "whole" else grams(rows)
    for group, ours in counts.items():
        other = sum(counts.values(), Counter()) - ours if kind == "rest" else theirs
        for word in (ours | other).keys() - {"the"}:
            table = ours[word], ours.total(), ours[word] + other[word], ours.total() + other.total()
            row = group, word, ours[word], other[word], *scores(["g2"], *table)
            expected += [row[kind == "whole" :]] * bool(ours)
    options = {"by": None if kind == "whole" else "g", "with_": None if kind == "rest" else "ref"}
    more, groups = {"ref": " ".join(theirs.elements())}, int(kind != "whole")
    found = run(
        "compare",
        rows,
        scale,
        more,
        columns="count,reference,g2",
        top=top,
        **options,
        **STOP,
        **how,
    )
    found = [row for row in found if not groups or counts[row[0]]]
    assert sorted(found, key=lambda row: row[:groups]) == found
    # Scores that differ only by rounding may come in either order.
    assert [row[-1] for row in found] == [row[-1] for row in in_order(expected, groups, -1, top)]
    assert all(row in in_order(expected, groups) for row in found)


def test_collocations_equal_nltk_on_pythons_manual():
    from pydoc_data.topics import topics

    from nltk.metrics import BigramAssocMeasures as Nltk

    text = "\n".join(topics.values())
    pairs = Counter(
        pair
        for line in reference.lines(text)
        for pair in reference.ngrams(reference.words(line), 2, 2)
    )
    firsts, seconds = (Counter(pair.split()[at] for pair in pairs.elements()) for at in (0, 1))
    found = run_job("collocations", {"in": text}, columns="count,g2,pmi,t")
    assert len(found) == len(pairs) > 20_000
    for pair, count, g2, pmi, t in found[::7]:
        table = pairs[pair], (firsts[pair.split()[0]], seconds[pair.split()[1]]), firsts.total()
        theirs = table[0], Nltk.likelihood_ratio(*table), Nltk.pmi(*table), Nltk.student_t(*table)
        assert (count, abs(g2), pmi, t) == pytest.approx(theirs, rel=1e-6, abs=1e-6)
    assert [row[2] for row in found] == sorted((row[2] for row in found), reverse=True)
