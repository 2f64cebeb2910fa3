"""Splitting, against a regular expression."""

import random
import re

import pytest

from beamcount.transforms.kernels.text.spans import split


@pytest.mark.parametrize("line_feeds", [False, True])
@pytest.mark.parametrize("letters", [b"a ", b"a\n", b"\n", b"a\0 \t\n", b"a" * 60 + b" \n"])
def test_split_finds_each_stretch_at_every_length(letters, line_feeds):
    pick = random.Random(0)
    for length in range(300):
        block = bytes(pick.choices(letters, k=length))
        expected = re.findall(rb"[^ \t\n]+|\n" if line_feeds else rb"[^ \t\n]+", block)
        spans = split(block, b" \t", line_feeds=line_feeds)
        assert spans.joined(b"|") == b"".join(piece + b"|" for piece in expected)
