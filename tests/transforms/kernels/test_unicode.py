"""The short cuts around Unicode's rules, checked on every character that they apply to."""

import random
import re
import sys
import unicodedata

import numpy as np
import pytest
from icu4py.breakers import WordBreaker

from beamcount.transforms.kernels.text import icu
from beamcount.transforms.kernels.text.unicode import (
    ASCII_SPACES,
    WIDE_SPACES,
    change_case,
    compose,
)
from beamcount.transforms.kernels.tokenizers.characters import _grapheme_parts
from beamcount.transforms.kernels.tokenizers.segments import Segmenter, plain_letters

EVERY = [chr(point) for point in range(sys.maxunicode + 1) if not 0xD800 <= point < 0xE000]
# What this Python knows. ICU may know more.
ASSIGNED = [c for c in EVERY if unicodedata.category(c) not in ("Cn", "Co")]


def test_white_space_is_pythons_but_for_four_separators():
    spaces = set(ASCII_SPACES.decode() + "\n" + WIDE_SPACES)
    assert spaces == set(filter(str.isspace, EVERY)) - set("\x1c\x1d\x1e\x1f")


@pytest.mark.parametrize(
    ("written", "form"), [("NFC", "NFC"), ("NFD", "NFC"), ("NFD", "NFKC"), ("NFC", "NFKC")]
)
def test_compose_is_the_normal_form(written, form):
    text = "".join(f"{unicodedata.normalize(written, c)} a{c}\u0323{c}\n" for c in ASSIGNED)
    assert compose(text.encode(), form.lower()).decode() == unicodedata.normalize(form, text)


@pytest.mark.parametrize("form", ["NFC", "NFKC"])
def test_long_runs_of_marks_are_put_in_order(form):
    marks = [*filter(unicodedata.combining, ASSIGNED), "\u0f73", "\uff9e"]
    text = "".join(
        f"{letter}{''.join(random.Random(letter).sample(marks, 300))}" for letter in "aệカ"
    )
    assert compose(text.encode(), form.lower()).decode() == unicodedata.normalize(form, text)


def test_a_million_marks_in_the_worst_order():
    text = "x" + "\u0301" * 500_000 + "\u0323" * 500_000
    assert compose(text.encode()).decode() == "x" + "\u0323" * 500_000 + "\u0301" * 500_000


def test_words_are_the_segments_that_have_a_letter_or_digit():
    known = [c for c in ASSIGNED if not c.isspace()]
    words = Segmenter().words("\n".join([*known, ""]).encode()).decode().split()
    assert words == [c for c in known if unicodedata.category(c)[0] in "LN"]


@pytest.mark.parametrize(("case", "change"), [("lower", str.lower), ("fold", str.casefold)])
def test_case_changes_every_character_that_python_changes(case, change):
    text = unicodedata.normalize("NFC", "\n".join(ASSIGNED))
    expected = unicodedata.normalize("NFC", change(text))
    assert change_case(text.encode(), case, None).decode() == expected


def test_graphemes_join_only_at_the_characters_that_we_expect():
    plain = [c for c in EVERY[:0xF800] if c not in _grapheme_parts() and c not in "\r\n"]
    text = "".join(f"a{c}{c}" for c in plain)
    assert icu.segments(text.encode(), icu.GRAPHEMES).size == len(text)


def test_icu_treats_a_run_of_plain_letters_as_one_letter():
    contexts = "@'@ @.1 1@ @_@ \u0301@\u0301 @学 א\"@ @א' @:@ ア@ -@- @ภา @\u200d👍"
    expected = list(WordBreaker(contexts.replace("@", "a"), "root"))
    for point in np.flatnonzero(plain_letters().flags).tolist():
        run = f"{chr(point)}b{chr(point)}"
        found = WordBreaker(contexts.replace("@", run), "root")
        assert [re.sub(run, "a", segment) for segment in found] == expected, hex(point)


@pytest.mark.parametrize(
    ("text", "case", "locale", "expected"),
    [
        ("ΟΔΟΣ\nΣΑ", "lower", None, "οδος\nσα"),
        ("Straße ΟΔΟΣ", "fold", None, "strasse οδοσ"),
        ("ILIK İz", "fold", "az", "ılık iz"),
        ("I Ì", "lower", "lt", "i i\u0307\u0300"),
        ("J\u030c", "lower", None, "\u01f0"),
    ],
)
def test_case(text, case, locale, expected):
    assert change_case(text.encode(), case, locale).decode() == expected
