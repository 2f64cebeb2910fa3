"""Gigabytes: memory follows the vocabulary, and limits refuse before memory runs out."""

import json
import random
import resource
import subprocess

import numpy as np
import pyarrow.compute as pc
import pytest
from isal import igzip

from beamcount.transforms.kernels.table.interner import Interner
from beamcount.transforms.kernels.table.summing import sort_table
from beamcount.transforms.kernels.table.tables import table_of
from beamcount.transforms.kernels.text.spans import Spans
from tests.support import COMMAND, beamcount, joined_parts, output_of, refusal, write_files

pytestmark = pytest.mark.large

MB = 10**6
WORDS = 100_000
MEGABYTE = "".join(f"w{number:08} " for number in range(WORDS)).encode()

# A process starts with its parent's peak, so a small one goes between.
MEASURED = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(usage.ru_maxrss * 1024)
sys.exit(bool(status))
"""


def peak_bytes(arguments, folder):
    command = [COMMAND[0], "-c", MEASURED, *COMMAND, *arguments.split(), "-o", "out", "--overwrite"]
    return int(subprocess.check_output(command, cwd=folder))


@pytest.fixture
def folder(tmp_path):
    yield tmp_path
    subprocess.run(["rm", "-rf", tmp_path], check=True)


@pytest.mark.parametrize(
    ("job", "name", "first_row"),
    [
        ("words", "line", "w00000000\t{}"),
        ("bigrams --columns count,docs", "line", "w00000000 w00000001\t{}\t1"),
        ("keywords --delimiter w", "line", "00000000\t{}"),
        ("chars", "line", "Total Characters in file are \t{}000000"),
        ("words", "stream.gz", "w00000000\t{}"),
    ],
)
def test_a_gigabyte_takes_the_memory_of_a_tenth(job, name, first_row, folder):
    peaks = []
    for megabytes in (100, 100, 1000):  # The first may compile kernels.
        with (igzip.open if name.endswith(".gz") else open)(folder / name, "wb") as file:
            for _ in range(megabytes):
                file.write(MEGABYTE)
        peaks.append(peak_bytes(f"{job} {name}", folder))
        assert joined_parts(folder / "out").decode().split("\n")[0] == first_row.format(megabytes)
    assert peaks[2] <= 1.5 * peaks[1]


@pytest.mark.parametrize(("start", "end"), [(b"[", b"]"), (b'{"data": [', b'], "v": 1}')])
def test_a_gigabyte_of_json_array_is_streamed(start, end, folder):
    record = b'{"text": "%s"}' % MEGABYTE
    field, peaks = "text" if start == b"[" else "data[].text", []
    for megabytes in (100, 100, 1000):  # The first may compile kernels.
        with open(folder / "a.json", "wb") as file:
            file.writelines([start, *[record, b","] * (megabytes - 1), record, end])
        peaks.append(peak_bytes(f"words a.json --field {field}", folder))
        assert joined_parts(folder / "out").startswith(b"w00000000\t%d\n" % megabytes)
    assert peaks[2] <= 1.5 * peaks[1]


def test_a_vocabulary_larger_than_memory_spills(folder):
    pick = random.Random(1)
    vocabulary = [f"word{number}" for number in range(WORDS)]
    with open(folder / "in", "w") as file:
        for _ in range(120):
            print(*pick.choices(vocabulary, k=WORDS), file=file)
    roomy = peak_bytes("ngrams in -n 3 --workers 2", folder)
    expected = joined_parts(folder / "out")
    assert peak_bytes("ngrams in -n 3 --workers 2 --memory 200M", folder) < 650 * MB < roomy
    assert joined_parts(folder / "out") == expected


@pytest.mark.parametrize("options", ["", "--top 1 --columns count,per-million"])
def test_a_million_groups_stay_within_memory(options, folder):
    with open(folder / "in.jsonl", "w") as file:
        for number in range(MB):
            print(f'{{"g": "g{number:06}", "text": "a b a c d e f w{number}"}}', file=file)
    assert peak_bytes(f"words in.jsonl --by g --memory 200M {options}", folder) < 800 * MB
    assert json.loads((folder / "out/_SUCCESS").read_text())["totals"]["count"] == [8] * MB
    rows = joined_parts(folder / "out").splitlines()
    assert len(rows) == (MB if options else 7 * MB)
    assert rows[0] == b"g000000\ta\t2" + b"\t250000" * bool(options)


def test_a_hundred_thousand_files(folder):
    write_files(folder, {f"d/{n % 100}/{n}": f"all w{n % 2}" for n in range(100_000)})
    assert output_of("bigrams d", folder) == "all w0\t50000\nall w1\t50000\n"


@pytest.mark.parametrize(("option", "words"), [("wordlist", "w{}"), ("phrases", "w{} x")])
def test_a_list_of_a_million(option, words, folder):
    write_files(folder, {"in": "w7 x w7 x y", "list": "\n".join(map(words.format, range(10**6)))})
    rows = output_of(f"wordlist in --{option} list --zeros --order count", folder).splitlines()
    assert (len(rows), rows[:2]) == (10**6, [f"{words.format(7)}\t2", f"{words.format(0)}\t0"])


@pytest.mark.parametrize(
    ("command", "start", "limit"),
    [
        ("words a.gz", b"", "64 MiB"),
        ("keywords a.gz", b'"', "64 MiB"),
        ("words a.gz --pattern x.", b"", "256 MiB"),
        ("words a.jsonl.gz", b'{"text": "', "256 MiB"),
        ("words a.json.gz", b'[{"text": "', "256 MiB"),
        ("words a.gz", b'{"text": "', "64 MiB"),
        ("words a.csv.gz --field text", b'text\n"', "256 MiB"),
    ],
)
def test_input_past_a_limit_is_refused_under_a_cap(command, start, limit, folder):
    endless = igzip.compress(start) + igzip.compress(b"x" * 10 * MB) * 2000
    write_files(folder, {(name := command.split()[1]): endless})

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2000 * MB, 2000 * MB))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    refusal(beamcount(f"{command} --workers 2", folder, preexec_fn=cap), name, limit)


def test_a_table_past_two_gigabytes():
    width, rows = 1000, 2_300_000
    text = np.full((rows, width), ord("x"), np.uint8)
    text[:, -7:] = np.arange(rows)[::-1, None] // 10 ** np.arange(6, -1, -1) % 10 + ord("0")
    offsets = np.arange(rows + 1) * width
    spans, table = Spans(text.ravel(), offsets[:-1], offsets[1:]), Interner()
    assert np.array_equal(table.add(spans), table.find(spans))
    counts = sort_table(table_of(table.spans(table.ids()).strings(), count=np.arange(rows)))
    assert counts["key"].nbytes > 2**31
    assert np.array_equal(counts["count"], np.arange(rows)[::-1])
    assert pc.all(pc.less(counts["key"][:-1], counts["key"][1:])).as_py()
