"""`--hadoop` against real Hadoop. Set BEAMCOUNT_HADOOP_INPUT to compare on a corpus of your own."""

import os
import random
import subprocess

import pytest

from benchmarks.hadoop import hadoop_command
from tests.cases import rows_of
from tests.strategies import PIECES
from tests.support import joined_parts, output_of

pytestmark = pytest.mark.hadoop

BAD_BYTES = [
    b"\xff",
    b"\xc0\x80",
    b"\xe5\xad",
    b"\xed\xa0\x80",
    b"\xed\xb0",
    b"\xf4\x90",
    b"\xf0\x9f",
]


@pytest.fixture(scope="module")
def hadoop_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hadoop")


@pytest.mark.parametrize("job", ["words", "bigrams", "wordlist", "keywords", "chars"])
def test_the_same_bytes_as_hadoop(job, hadoop_folder, tmp_path):
    pieces = random.Random(1).choices([*map(str.encode, PIECES), *BAD_BYTES, b"\x80"], k=300_000)
    (tmp_path / "in").write_bytes(b"\xef\xbb\xbf" + b"".join(pieces))
    (tmp_path / "list").write_text(
        "\ufeffthe a\r\nThe é 学生 und der e\u0301 a\xa0b\n", encoding="utf-8"
    )
    source = os.environ.get("BEAMCOUNT_HADOOP_INPUT", "in")
    hadoop = hadoop_command(hadoop_folder)
    subprocess.run([*hadoop, job, source, "theirs", "list"], cwd=tmp_path, check=True)
    listed = "--wordlist list" if job == "wordlist" else ""
    output_of(f"{job} {source} --hadoop {listed} -o ours", tmp_path)
    assert joined_parts(tmp_path / "ours") == joined_parts(tmp_path / "theirs") != b""


@pytest.mark.parametrize(
    ("size", "per_write", "buffer"),
    [(0, 1, 2**18), (3_000_000, 77, 2**18), (3_000_000, 10**7, 2**18), (3_000_000, 10**6, 2**21)],
)
def test_what_hadoop_compressed(size, per_write, buffer, hadoop_folder, tmp_path):
    chance = random.Random(size)
    words = "".join(chance.choices(PIECES, k=size // 8)) + chance.randbytes(size // 4).hex(" ", 8)
    (tmp_path / "in").write_bytes(words.encode())
    names = ["a.deflate", "a.snappy", "a.lz4", "a.gz", "a.bz2"]
    compress = hadoop_command(hadoop_folder, "Compress")
    subprocess.run([*compress, "in", str(per_write), str(buffer), *names], cwd=tmp_path, check=True)
    expected = rows_of("words in --hadoop", tmp_path)
    assert bool(expected) == bool(size)
    for name in names:
        assert rows_of(f"words {name} --hadoop", tmp_path) == expected
