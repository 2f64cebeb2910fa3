import textwrap

import pytest

from beamcount.pipelines import bigrams, chars, keywords, merge, words
from beamcount.pipelines.cli.hints import hint

SENTENCES = ["The boats that left before dawn came back on the evening tide, low in the water."] * 9
WRAPPED = textwrap.fill(" ".join(SENTENCES), 70)
UNICODE, FOLD, SENTENCE = "`tokenizer='unicode'`", "`case='fold'`", "`scope='sentence'`"


@pytest.mark.parametrize(
    ("job", "options", "keys", "sample", "expected"),
    [
        (words, {}, ["the", "tide", "tide,"], "", [UNICODE]),
        (words, {}, ["the", "The"], WRAPPED, [FOLD]),
        (words, {}, ["said", "“Said"], "", [UNICODE, FOLD]),
        (words, {}, ["C", "C#", "C++", ",", "."], WRAPPED, []),
        (words, {"case": "lower"}, ["sea", "sea."], "", [UNICODE]),
        (words, {"pattern": r"\S+"}, ["sea", "sea."], "", []),
        (words, {"tokenizer": "unicode"}, ["Sea", "sea"], "", [FOLD]),
        (words, {"tokenizer": "model.json"}, ["Sea", "sea"], "", []),
        (words, {"hadoop": True}, ["Sea", "sea", "sea."], "", []),
        (keywords, {}, ["Small boats", "small boats", "small boats."], WRAPPED, [FOLD]),
        (chars, {"each": True}, ["a", "A"], "", []),
        (merge, {}, ["a", "A"], "", []),
        (bigrams, {}, ["the tide"], WRAPPED, [SENTENCE]),
        (bigrams, {}, ["the tide", "The tide."], WRAPPED, [UNICODE, FOLD, SENTENCE]),
        (bigrams, {"scope": "paragraph"}, ["the tide"], WRAPPED, []),
        (bigrams, {}, ["the tide"], "\n".join(SENTENCES), []),
        (bigrams, {}, ["the tide"], "info: the tide gauge at the north pier reads 4\n" * 30, []),
    ],
)
def test_the_options_that_a_hint_names(job, options, keys, sample, expected):
    line = hint(keys, job.Settings(**options), sample)
    assert (line.partition(": try ")[2].split() if line else []) == expected
    assert (line is None) == (not expected)
