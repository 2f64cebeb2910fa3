"""Small files are read many at a time, and give what each would give alone."""

import os
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamcount.transforms import BeamcountError
from beamcount.transforms.io.files import splits
from tests.support import run_job
from tests.transforms.io.reader import texts_of

CLEAN = [b"a", b"b ", "é".encode(), b"\n", b"\r", b"\r\n"]
ODD = [b"\xef\xbb\xbf", b"\0", b"\xc3", b"\xa9"]


def lines_of(content):
    text = content.decode(errors="replace").removeprefix("\ufeff")
    return re.sub(r"\r\n?|(?<=[^\r\n])\Z", "\n", text).encode()


def folder_of(contents):
    return {f"in/{number:03}.txt": content for number, content in enumerate(contents)}


@given(st.integers(0, 2**32), st.sampled_from([[], *([odd] for odd in ODD), ODD]))
def test_each_file_keeps_its_own_start_and_end(seed, odd):
    pick = random.Random(seed)
    contents = [b"".join(pick.choices(CLEAN + odd, k=pick.randrange(4))) for _ in range(30)]
    with texts_of(folder_of(contents), errors="replace", input_format="text") as (text,):
        assert b"".join(text.blocks()) == b"".join(map(lines_of, contents))
        assert text.bytes_read == text.progress.bytes_read == sum(map(len, contents))


def test_clean_files_are_not_opened_one_by_one(monkeypatch):
    pick = random.Random(0)
    contents = [b"".join(pick.choices(CLEAN, k=9)) for _ in range(300)]
    monkeypatch.delattr(splits, "read")
    words = Counter(word for content in contents for word in content.decode().split())
    assert dict(run_job("words", folder_of(contents), ["in"])) == words


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda path: path.write_bytes(b"one two more"), "changed size"),
        (lambda path: path.write_bytes(b"one"), "changed size"),
        (lambda path: path.write_bytes(b"one\0two"), "is not text"),
        (lambda path: path.write_bytes(b"one tw\xc3"), "is not valid utf-8 at byte 6"),
        (os.remove, "No such file"),
    ],
)
def test_the_file_at_fault_is_named(change, message):
    with texts_of(folder_of([b"one two"] * 3)) as (text,):
        change(Path("in/001.txt"))
        with pytest.raises(BeamcountError, match=f"in/001.txt.* {message}"):
            list(text.blocks())
