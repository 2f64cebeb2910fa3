"""Builds the inputs, each once."""

import bz2
import collections
import gzip
import itertools
import json
import re
import shutil
import subprocess
import sys
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

_LINES_IN_A_RECORD = 40
_SMALL_FILES = 100_000
_ODD_SPACE = re.compile("[\v\f\x85\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\xad\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_GROUPS, _LISTED, _TESTS = 1000, 100_000, 10**6


def build(folder: Path, name: str) -> Path:
    """`name` is a corpus, such as text.txt, or a form of one, such as text.jsonl."""
    path = folder / name
    if not path.exists():
        corpus, _, form = name.partition(".")
        if form == "txt":
            subprocess.run([Path(__file__).with_name("make-corpora.sh"), folder], check=True)
        elif name == "ten.plain":  # Three different corpora, three times over.
            parts = [build(folder, f"{part}.plain") for part in ("text", "code", "other")]
            with open(unfinished := folder / "unfinished", "wb") as file:
                subprocess.run(["cat", *parts * 3], stdout=file, check=True)
            unfinished.rename(path)
        else:
            source = build(folder, f"{corpus}.txt" if form == "plain" else f"{corpus}.plain")
            _FORMS[form](source, unfinished := folder / "unfinished")
            unfinished.rename(path)
    return path


def _blocks(source: Path) -> Iterator[str]:
    with open(source, encoding="utf-8-sig") as file:
        while lines := file.readlines(2**22):
            yield "".join(lines)


def _plain(source: Path, target: Path) -> None:
    """In NFC, with ASCII spaces and nothing invisible: peers then need only their fastest query."""
    with open(target, "w", encoding="utf-8") as file:
        for block in _blocks(source):
            file.write(_ODD_SPACE.sub(" ", unicodedata.normalize("NFC", _INVISIBLE.sub("", block))))


def _records(source: Path) -> Iterator[str]:
    with open(source, encoding="utf-8") as file:
        while lines := list(itertools.islice(file, _LINES_IN_A_RECORD)):
            yield "".join(lines)


def _table(source: Path) -> pa.Table:
    text = pa.array(_records(source))
    return pa.table({"id": range(len(text)), "text": text})


def _jsonl(source: Path, target: Path, groups: int = 0) -> None:
    with open(target, "w", encoding="utf-8") as file:
        for number, text in enumerate(_records(source)):
            label = {"group": f"site{number % groups}"} if groups else {"id": number}
            print(json.dumps(label | {"text": text}, ensure_ascii=False), file=file)


def _compressed(opener: Callable[[Path], object]) -> Callable[[Path, Path], None]:
    def write(source: Path, target: Path) -> None:
        with open(source, "rb") as plain, opener(target) as packed:
            shutil.copyfileobj(plain, packed)

    return write


def _files(source: Path, target: Path) -> None:
    with open(source, "rb") as file:
        size, number = source.stat().st_size // _SMALL_FILES + 1, 0
        while content := file.read(max(size, 4096)) + file.readline():
            path = target / str(number // 1000) / f"{number}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            number += 1


def _keywords(source: Path, target: Path) -> None:
    """The text's own clauses, without the quotes, tabs and commas that peers have to treat."""
    with open(target, "w", encoding="utf-8") as file:
        for block in _blocks(source):
            block = re.sub("[\uff0c\u3001\u060c]", ",", block.replace('"', "'").replace("\t", " "))
            file.write(re.sub("(?<=[^ \n,]) {2,}", " ", block))


def _list_of(size: int) -> Callable[[Path, Path], None]:
    """Up to 10,000 entries, frequent and rare, of this many words."""

    def write(source: Path, target: Path) -> None:
        words = re.findall(r"[^ \t\n]+", next(_blocks(source)))
        found = collections.Counter(zip(*(words[at:] for at in range(size)), strict=False))
        entries = [" ".join(entry) for entry, _ in found.most_common()[:30_000:3]]
        target.write_text("".join(f"{entry}\n" for entry in entries), encoding="utf-8")

    return write


def _of_vocabulary(line: Callable[[str], str]) -> Callable[[Path, Path], None]:
    """A line for each of the most frequent words of five letters or more."""

    def write(source: Path, target: Path) -> None:
        text = "".join(itertools.islice(_blocks(source), 20))
        found = collections.Counter(re.findall(r"\b[a-z]{5,}\b", text)).most_common(_LISTED)
        target.write_text("".join(f"{line(word)}\n" for word, _ in found))

    return write


def _tests(source: Path, target: Path) -> None:
    """Lines of 22 words, which have ten 13-grams each. Every other one is backwards."""
    words = (word for block in _blocks(source) for word in block.split())
    with open(target, "w", encoding="utf-8") as file:
        for number in range(_TESTS // 10):
            print(*list(itertools.islice(words, 200))[:22][:: 1 if number % 2 else -1], file=file)


def _tenth(source: Path, target: Path) -> None:
    with open(source, "rb") as file:
        target.write_bytes(file.read(source.stat().st_size // 10) + file.readline())


def _results(source: Path, target: Path) -> None:
    """The bigrams of each half of a corpus, as two results to merge."""
    for half in "12":
        text = subprocess.check_output(["split", f"--number=l/{half}/2", source])
        command = [Path(sys.executable).with_name("beamcount"), "bigrams", "-", "-o", target / half]
        subprocess.run(command, input=text, check=True)


_FORMS: dict[str, Callable[[Path, Path], None]] = {
    "plain": _plain,
    "jsonl": _jsonl,
    "parquet": lambda source, target: pyarrow.parquet.write_table(_table(source), target, 20_000),
    "csv": lambda source, target: pyarrow.csv.write_csv(_table(source), target),
    "gz": _compressed(lambda path: gzip.open(path, "wb", 6)),  # noqa: SIM115
    "zst": _compressed(lambda path: pa.CompressedOutputStream(str(path), "zstd")),
    "bz2": _compressed(lambda path: bz2.open(path, "wb")),  # noqa: SIM115
    "groups.jsonl": lambda source, target: _jsonl(source, target, _GROUPS),
    "wildcards": _of_vocabulary(lambda word: f"{word}*"),
    "forms.tsv": _of_vocabulary(lambda word: f"{word}\t{word[:4]}"),
    "tests": _tests,
    "files": _files,
    "keywords": _keywords,
    "words": _list_of(1),
    "phrases": _list_of(2),
    "tenth": _tenth,
    "results": _results,
}
