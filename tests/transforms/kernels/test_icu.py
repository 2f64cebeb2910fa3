"""ICU as our kernel calls it, against icu4py's own iterators."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.breakers import CharacterBreaker, WordBreaker

from beamcount.transforms.kernels.text import icu
from tests.support import output_of

# Every script that has a dictionary, some that lack one, and the marks that belong to no script.
PIECES = [
    *[
        "学生",
        "東京",
        "𠮷",
        "カタカナ",
        "ｶﾀｶﾅ",
        "ひらがな",
        "한국어",
        "ー",
        "ｰ",
        "ﾞ",
        "゛",
        "〱",
        "㍿",
    ],
    *["ภาษา", "ๆ", "ພາສາ", "ខ្មែរ", "မြန်မာ", "ᥐᥑ", "ᨠᨡ"],
    *["a", "0", ".", "'", "_", "\0", "\u0301", "\u200d", "👍"],
]
lines = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def segments(text, kind):
    return icu.segments(text.encode(), kind).strings().to_pylist()


@pytest.mark.parametrize(
    ("kind", "breaker"), [(icu.WORDS, WordBreaker), (icu.GRAPHEMES, CharacterBreaker)]
)
@settings(max_examples=1000)
@given(before=lines, line=lines)
def test_a_line_is_cut_the_same_whatever_came_before(kind, breaker, before, line):
    after_all_scripts = list(breaker("\n".join([*PIECES, *PIECES, line]), "root"))
    expected = after_all_scripts[len(after_all_scripts) - after_all_scripts[::-1].index("\n") :]
    assert segments(line, kind) == expected
    assert segments(f"{before}\n{line}", kind) == [*segments(before, kind), "\n", *expected]


def test_the_first_japanese_that_a_process_reads_is_cut_like_the_rest(tmp_path):
    counts = output_of("words --tokenizer unicode -", tmp_path, input="ーです\n".encode())
    assert counts == "です\t1\nー\t1\n"
