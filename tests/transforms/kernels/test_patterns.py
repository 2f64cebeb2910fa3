import pytest

from beamcount.transforms._engine.keys import PendingKeys
from beamcount.transforms.kernels.keys.recipe import Recipe
from beamcount.transforms.kernels.text.units import ListedText
from beamcount.transforms.kernels.tokenizers.patterns import (
    _INSIDE_A_PIECE,
    _LinePattern,
    pattern_splitter,
)
from tests.strategies import PIECES

# Lines of an odd length put the sign that composes at each place in a window of 64 bytes.
TEXT = ListedText([" ".join(PIECES), "".join(PIECES), *["a b\ta.bc =\u0338"] * 64])


@pytest.mark.parametrize(
    "pattern",
    [
        r"\w+",
        r"(?i)\b[a-é']+\b",
        r"#\pL+|\d{1,3}(?:\.\d+)?",
        r"[\p{Lu}\-]*",
        "[!-~]+",
        r"[A-Za-z]+",
        r"\S+",
        r"[^\s,]+",
        "[é≠]+",
        r"\b(?<key>\w)\w*",
    ],
)
def test_a_search_of_the_pieces_finds_what_one_of_the_lines_does(pattern):
    splitters = pattern_splitter(pattern), _LinePattern(pattern=pattern)
    assert [splitter.has_spaces for splitter in splitters] == [False, True]
    by_piece, by_line = (list(PendingKeys(TEXT, Recipe(splitter))) for splitter in splitters)
    assert by_piece == by_line != []


@pytest.mark.parametrize(
    "pattern",
    [
        *["a b", "a\tb", ".", "^a", "a$", "[^a]", "[[:space:]]", "(?x)a", "(?ix)a", r"\s", r"\W"],
        *[r"\x20", r"\t", r"\A", r"\B", r"\p{Zs}", r"\P{L}", r"\p{Print}", r"\pC"],
    ],
)
def test_a_pattern_that_may_see_a_space_gets_whole_lines(pattern):
    assert not _INSIDE_A_PIECE.fullmatch(pattern)
