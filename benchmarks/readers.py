"""Races `beamcount words` on each format against a plain script that uses the same library."""

import argparse
import bz2
import gzip
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from . import documents as make
from .timing import race

Lines = Sequence[str]


def _runs(lines: Lines, size: int) -> Iterator[Lines]:
    return (lines[at : at + size] for at in range(0, len(lines), size))


def _paragraphs(lines: Lines) -> list[str]:
    return list(map(" ".join, _runs(lines, 5)))


def _text(lines: Lines) -> bytes:
    return "\n".join([*lines, ""]).encode()


def _members(lines: Lines) -> dict[str, bytes]:
    return {f"{n}.txt": _text(run) for n, run in enumerate(_runs(lines, 200))}


def _body(lines: Lines) -> str:
    return "".join(
        f'<div class="part"><p><a href="#{n}">{first}</a> {" ".join(others)}</p></div>\n'
        for n, (first, *others) in enumerate(_runs(lines, 5))
    )


def _docx(lines: Lines) -> bytes:
    run = '<w:r><w:rPr><w:sz w:val="22"/></w:rPr><w:t xml:space="preserve">{}</w:t></w:r>'
    return make.zipped(
        make.docx_parts("".join(map(f"<w:p>{run}</w:p>".format, _paragraphs(lines))))
    )


def _epub(lines: Lines) -> bytes:
    chapters = {f"{n}.xhtml": _body(run) for n, run in enumerate(_runs(lines, 500))}
    return make.zipped(make.epub_parts(chapters))


def _srt(lines: Lines) -> bytes:
    cues = enumerate(map("\n".join, _runs(lines, 2)), 1)
    return "".join(f"{n}\n00:00:01,000 --> 00:00:02,000\n{cue}\n\n" for n, cue in cues).encode()


def _table(lines: Lines) -> pa.Table:
    texts = _paragraphs(lines)
    return pa.table({"id": range(len(texts)), "text": texts})


def _crawl(record: Callable[[Lines], bytes]) -> Callable[[Lines], bytes]:
    return lambda lines: b"".join(gzip.compress(record(run), 1) for run in _runs(lines, 200))


_URL = "https://example.org/"
# The lines in each file, or None for one file, and how to write them.
FORMATS: dict[str, tuple[int | None, Callable[[Lines], bytes]]] = {
    "zip": (None, lambda lines: make.zipped(_members(lines))),
    "tar.gz": (None, lambda lines: gzip.compress(make.tarred(_members(lines)), 1)),
    "html": (500, lambda lines: _body(lines).encode()),
    "epub": (10_000, _epub),
    "docx": (2000, _docx),
    "pdf": (2000, lambda lines: make.pdf(list(_runs(lines, 60)))),
    "srt": (2000, _srt),
    "arrow": (None, lambda lines: make.arrow(_table(lines), stream=True)),
    "avro": (
        None,
        lambda lines: make.avro({"id": "long", "text": "string"}, _table(lines).to_pylist()),
    ),
    "orc": (None, lambda lines: make.orc_file(_table(lines))),
    "xlsx": (
        200_000,
        lambda lines: make.zipped(
            make.xlsx_parts(a=[("id", "text"), *enumerate(_paragraphs(lines))])
        ),
    ),
    "wet.gz": (
        None,
        _crawl(lambda run: make.warc_record("conversion", _URL, _text(run), "text/plain")),
    ),
    "warc.gz": (None, _crawl(lambda run: make.response(_URL, _body(run).encode()))),
    "bz2": (None, lambda lines: bz2.compress(_text(lines))),
}
_SHARES = {"pdf": 0.25}  # Of the text, for a format that is slow to read.


def plain_lines(path: Path, megabytes: float) -> list[str]:
    """With no character that a format would escape, or that a script would take another way."""
    with open(path, errors="ignore") as file:
        text = re.sub(r"[^A-Za-z0-9.,;!?]+", " ", file.read(int(megabytes * 1e6)))
    return re.findall(r"\S.{0,78}(?= )", text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds prose.txt")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--megabytes", type=float, default=100, help="of text in each format")
    parser.add_argument("--only", nargs="+", choices=FORMATS, default=list(FORMATS))
    options = parser.parse_args()
    all_lines = plain_lines(options.folder / "prose.txt", options.megabytes)
    print("| Format | Text, MB | Files | beamcount, s | Script, s | Times as fast |")
    print("|---|--:|--:|--:|--:|--:|")
    for form in options.only:
        per_file, write = FORMATS[form]
        lines = all_lines[: int(len(all_lines) * _SHARES.get(form, 1))]
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(scratch, "in")).mkdir()
            for files, run in enumerate(_runs(lines, per_file or len(lines)), 1):
                (folder / f"{files}.{form}").write_bytes(write(run))
            output = Path(scratch, "out")
            ours = [Path(sys.executable).with_name("beamcount"), "words", folder, "-o", output]
            script = [sys.executable, "-m", "benchmarks.plain_readers", form, folder, output]
            timings = race({"command": ours, "script": script}, output, options.rounds)
        us, them = timings["command"].seconds, timings["script"].seconds
        size = sum(map(len, lines)) / 1e6
        print(
            f"| {form} | {size:.0f} | {files:,} | {us:.2f} | {them:.2f} | {them / us:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
