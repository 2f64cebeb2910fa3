"""`--hadoop` against real Hadoop. Set BEAMCOUNT_HADOOP_INPUT to compare on a corpus of your own."""

import os
import random
import subprocess

import pytest

from benchmarks.hadoop import hadoop_command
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
def hadoop(tmp_path_factory):
    return hadoop_command(tmp_path_factory.mktemp("hadoop"))


@pytest.mark.parametrize("job", ["words", "bigrams", "wordlist", "keywords", "chars"])
def test_the_same_bytes_as_hadoop(job, hadoop, tmp_path):
    pieces = random.Random(1).choices([*map(str.encode, PIECES), *BAD_BYTES, b"\x80"], k=300_000)
    (tmp_path / "in").write_bytes(b"\xef\xbb\xbf" + b"".join(pieces))
    (tmp_path / "list").write_text(
        "\ufeffthe a\r\nThe é 学生 und der e\u0301 a\xa0b\n", encoding="utf-8"
    )
    source = os.environ.get("BEAMCOUNT_HADOOP_INPUT", "in")
    subprocess.run([*hadoop, job, source, "theirs", "list"], cwd=tmp_path, check=True)
    listed = "--wordlist list" if job == "wordlist" else ""
    output_of(f"{job} {source} --hadoop {listed} -o ours", tmp_path)
    assert joined_parts(tmp_path / "ours") == joined_parts(tmp_path / "theirs") != b""
