"""The short cuts around Unicode's rules, checked on every character that they apply to."""

import re
import sys
import unicodedata

import numpy as np
import pytest
from icu4py.breakers import WordBreaker

from beamcount.transforms.kernels.text.charsets import ASTRAL
from beamcount.transforms.kernels.text.unicode import (
    ASCII_SPACES,
    WIDE_SPACES,
    change_case,
    compose,
)
from beamcount.transforms.kernels.tokenizers.segments import Segmenter, plain_letters

EVERY = [chr(point) for point in range(sys.maxunicode + 1) if not 0xD800 <= point < 0xE000]


def test_white_space_is_pythons_but_for_four_separators():
    spaces = set(ASCII_SPACES.decode() + "\n" + WIDE_SPACES)
    assert spaces == set(filter(str.isspace, EVERY)) - set("\x1c\x1d\x1e\x1f")


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKD"])
def test_compose_is_nfc(form):
    assigned = [c for c in EVERY if unicodedata.category(c) not in ("Cn", "Co")]
    text = "".join(f"{unicodedata.normalize(form, c)} a{c}\u0323{c}\n" for c in assigned)
    assert compose(text.encode()).decode() == unicodedata.normalize("NFC", text)


def test_words_are_the_segments_that_have_a_letter_or_digit():
    known = [c for c in EVERY if unicodedata.category(c) not in ("Cn", "Co") and not c.isspace()]
    words = Segmenter(None).words("\n".join([*known, ""]).encode()).decode().split()
    assert words == [c for c in known if unicodedata.category(c)[0] in "LN"]


@pytest.mark.parametrize(("case", "change"), [("lower", str.lower), ("fold", str.casefold)])
def test_case_changes_every_character_that_python_changes(case, change):
    text = unicodedata.normalize("NFC", "\n".join(EVERY[: 2 * ASTRAL]))
    expected = unicodedata.normalize("NFC", change(text))
    assert change_case(text.encode(), case, None).decode() == expected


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
        ("ILIK İz", "fold", "az-Latn", "ılık iz"),
        ("I Ì", "lower", "lt", "i i\u0307\u0300"),
        ("J\u030c", "lower", None, "\u01f0"),
    ],
)
def test_case(text, case, locale, expected):
    assert change_case(text.encode(), case, locale).decode() == expected
