"""Damaged files end in a result or in one of our errors: never a crash or a hang.

CI runs this for longer, with Numba's bounds checks on.
"""

import bz2
import gzip
import json
import lzma
import os
import random

import pyarrow as pa
import pytest

from beamcount.transforms import BeamcountError
from beamcount.transforms.io.files import splits
from beamcount.transforms.io.files.finding import File
from beamcount.transforms.io.readers.kinds import named_format
from beamcount.transforms.io.readers.reading import FileText
from beamcount.transforms.io.results.reader import ResultReader
from beamcount.transforms.kernels.keys.recipe import Recipe
from beamcount.transforms.kernels.keys.tally import start_tally
from beamcount.transforms.kernels.tokenizers.characters import Characters
from beamcount.transforms.kernels.tokenizers.keywords import Keywords
from beamcount.transforms.kernels.tokenizers.words import word_splitter
from beamcount.transforms.settings.reading import Reading
from tests.pipelines.test_records import as_records
from tests.strategies import PIECES
from tests.support import scaled_down

SEEDS = int(os.environ.get("BEAMCOUNT_FUZZ_SEEDS", 100))
VALUES = ["a b", 'say "hi",\nthen go', "学生 e\u0301", None]
TEXT = "".join(PIECES).encode()
SAMPLES = {
    "a.txt": TEXT,
    "a.gz": gzip.compress(TEXT) * 2,
    "a.bz2": bz2.compress(TEXT) * 2,
    "a.xz": lzma.compress(TEXT) * 2,
    "a.json": json.dumps([{"id": n, "body": [value]} for n, value in enumerate(VALUES)]).encode(),
    "a.parquet": as_records("parquet", VALUES),
    **{f"a.{form}": as_records(form, VALUES).encode() for form in ("jsonl", "csv", "tsv")},
}
RESULTS = {
    "r.tsv": b"a b\t1\n\t2\n",
    "r.csv": b'key,count\n"a,""b",1\n"\'=x",2\n',
    "r.jsonl": b'{"key": "a", "count": 1}\n{"key": "\\u00e9", "count": 2}\n',
}
SPLINTERS = [
    *map(str.encode, PIECES),
    b"\0",
    b"\xff",
    b"\xe5",
    b"\\ud800",
    b"\\",
    b"null",
    b"[",
    b"{",
    b"}",
]
SPLITTERS = [
    word_splitter(),
    word_splitter(tokenizer="unicode", case="fold"),
    word_splitter(pattern=r"\w*"),
    Keywords(delimiter=","),
    Keywords(delimiter="; "),
    Keywords(delimiter=" "),
    Keywords(hadoop=True),
    Characters(unit="graphemes"),
]


def damaged(sample, pick):
    data = bytearray(sample)
    for _ in range(pick.randrange(4)):
        at = pick.randrange(len(data) + 1)
        data[at : at + pick.choice([0, 1, 1, 5, 500])] = pick.choice([b"", *SPLINTERS])
    return bytes(data)


def read_all(split, pick):
    if split.file.name in RESULTS:
        return list(ResultReader().tables(split))
    reading = Reading(
        field="body",
        input_format=split.file.format or "text",
        by=pick.choice([(), "id", "file"]),
        skip_bad_records=pick.random() < 0.3,
        errors=pick.choice(["strict", "replace"]),
        scope=pick.choice(["line", "sentence", "paragraph", "document"]),
    )
    recipe = Recipe(pick.choice(SPLITTERS), range(1, pick.choice([2, 4])))
    stow = pick.choice([None, lambda table: lambda: table])
    tally = start_tally(recipe, grouped=bool(reading.by), memory=pick.choice([1, 2**30]), docs=stow)
    tables = [*tally.add(FileText((split,), reading)), *tally.flush()]
    # A group is a prefix of the key, and has bytes that UTF-8 lacks.
    return [
        t.set_column(0, "key", t[0].view(pa.large_binary())) if reading.by else t for t in tables
    ]


@pytest.mark.parametrize("name", SAMPLES | RESULTS)
def test_damaged_files(name, tmp_path):
    outcomes = set()
    for seed in range(SEEDS):
        pick = random.Random(seed)
        size = (tmp_path / name).write_bytes(damaged((SAMPLES | RESULTS)[name], pick))
        form = named_format(Reading(), name, size) or ""
        split = splits.Split(File(name, str(tmp_path / name), size, format=form), 0, size)
        try:
            with scaled_down(block=pick.choice([7, 64, 4096])):
                tables = read_all(split, pick)
        except BeamcountError as error:
            assert name in str(error), seed
            outcomes.add("refused")
        else:
            for table in tables:
                table.validate(full=True)
            outcomes.add("read")
    assert outcomes == {"read", "refused"}
