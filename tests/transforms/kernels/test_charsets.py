"""Searches for a set's members, which pass over text by the first byte of each character."""

import itertools
import random

import pytest

from beamcount.transforms.kernels.text.charsets import ASTRAL, CharacterSet
from beamcount.transforms.kernels.text.spans import split, view

EVERY = [*map(chr, [*range(0xD800), *range(0xE000, ASTRAL), *range(ASTRAL, 0x110000, 0xFFF)])]
BY_FIRST_BYTE = [list(same) for _, same in itertools.groupby(EVERY, lambda c: c.encode()[0])]
EDGES = [character for same in BY_FIRST_BYTE for character in (same[0], same[-1])]


def places(text, is_member):
    starts = itertools.accumulate((len(character.encode()) for character in text), initial=0)
    return list(itertools.compress(starts, map(is_member, text)))


def test_the_first_and_last_character_with_each_first_byte_are_found_alone():
    text = "".join(EDGES)
    for member in filter(lambda character: ord(character) < ASTRAL, EDGES):
        found = CharacterSet.of(member).places(view(text.encode()))
        assert found.tolist() == places(text, member.__eq__)


@pytest.mark.parametrize("seed", range(60))
def test_searches_agree_with_python(seed):
    chance = random.Random(seed)
    letters = chance.sample(EDGES, 6) + chance.sample(EVERY, 6) + ["\0"]
    members = {c for c in chance.sample(letters, seed % 6) if ord(c) < ASTRAL}
    astral, inverted = seed % 5 == 0, seed % 7 == 0
    wanted = CharacterSet.of(members, astral=astral)
    wanted = ~wanted if inverted else wanted

    def is_member(character):
        return (character in members or (astral and ord(character) >= ASTRAL)) != inverted

    weights = [chance.choice([1, 30, 300]) for _ in letters] + [200]
    text = "".join(chance.choices([*letters, "\n"], weights, k=chance.randrange(3000)))
    assert [c in wanted for c in letters] == [is_member(c) for c in letters]
    assert wanted.places(view(text.encode())).tolist() == places(text, is_member)
    lines = [line for line in text.split("\n") if line][3:]
    found = wanted.holding(split(text.encode(), b"").select(slice(3, None)))
    assert found.tolist() == [row for row, line in enumerate(lines) if any(map(is_member, line))]
