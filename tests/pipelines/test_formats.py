"""Archives, documents, tables and crawls through the command, and their limits."""

import bz2
import gzip
import lzma
import os
import random
import zipfile
import zlib

import cramjam
import pandas as pd
import pyarrow as pa
import pytest

from benchmarks import documents as make
from tests.cases import Case, rows_of
from tests.support import beamcount, refusal, write_files
from tests.transforms.io.test_formats import CRAWL, fixture

TABLE = pa.table({"id": [1, 2], "text": ["ebb flood", "ebb"]})
DOCUMENTS = {
    "a.txt.lz4": bytes(cramjam.lz4.compress(b"ebb")),
    "b.HTM.gz": gzip.compress(b"<p>ebb</p><p>flood"),
    "c.epub": make.zipped(make.epub_parts({"1.xhtml": "ebb"})),
    "d.docx": make.zipped(make.docx_parts("<w:p><w:r><w:t>ebb</w:t></w:r></w:p>")),
    "e.pdf": make.pdf([["ebb"]]),
    "f.srt": "1\r\n00:00:01,000 --> 00:00:02,000\r\nebb".encode("utf-8-sig"),
    "g.vtt": b"WEBVTT\r\r00:01.000 --> 00:02.000\rebb\r",
}
TABLES = {
    "a.arrow": make.arrow(TABLE, stream=True),
    "b.feather.gz": gzip.compress(make.arrow(TABLE)),
    "c.orc": make.orc_file(TABLE),
    "d.avro": make.avro({"id": "long", "text": "string"}, TABLE.to_pylist()),
    "e.xlsx": make.zipped(make.xlsx_parts(a=[["id", "text"], [1, "ebb flood"], [2, "ebb"]])),
}


def three_ways(files):
    loose = {f"d/{name}": data for name, data in files.items()}
    return loose | {"d/z.zip": make.zipped(files), "d/t.txz": lzma.compress(make.tarred(files))}


CASES = [
    Case("documents", "words d", three_ways(DOCUMENTS), "ebb\t21\nflood\t3\n"),
    Case("tables", "words d --field Text --where ID=1", three_ways(TABLES), "ebb\t15\nflood\t15\n"),
    *(
        Case(
            f"no such field in {name}",
            f"words {name} --field body",
            {name: TABLES[name]},
            error=(name, "body", "id, text"),
        )
        for name in ("a.arrow", "c.orc", "d.avro", "e.xlsx")
    ),
    Case(
        "a crawl",
        "words a.warc.gz --where host=b.example --where date[:4]=2025",
        {"a.warc.gz": b"".join(map(gzip.compress, CRAWL))},
        "<b>plain\ufffd\t1\nbr\t1\nzip\t1\né\t1\n",
        says=("2 responses", "unpacked", "replaced"),
    ),
    Case(
        "unions and maps in Avro",
        "words a.avro --field said --by about.sea",
        {
            "a.avro": make.avro(
                {
                    "said": [
                        "null",
                        "boolean",
                        "long",
                        "string",
                        {"type": "array", "items": "string"},
                    ],
                    "about": {"type": "map", "values": "string"},
                },
                [{"said": said, "about": {"sea": "calm"}} for said in ("é", 1, True, None, ["é"])],
            )
        },
        "calm\t1\t1\ncalm\ttrue\t1\ncalm\té\t2\n",
    ),
    Case("a scan", "words a.pdf", {"a.pdf": make.pdf([[]])}, "", says=("no text in a.pdf",)),
    Case(
        "a locked PDF",
        "words a.pdf",
        {"a.pdf": fixture("locked.pdf")},
        error=("a.pdf", "encrypted"),
    ),
    Case(
        "a tar whose checksum comes after its end",
        "words a.tgz",
        {"a.tgz": gzip.compress(make.tarred({"a.txt": b"ebb"}))[:-8] + bytes(8)},
        error=("a.tgz", "corrupt"),
    ),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    case.check(tmp_path)


def test_what_pandas_wrote(tmp_path):
    frame = pd.DataFrame(
        {"text": pd.Categorical(["ebb", None, "ebb"]), "tags": [["a"], [], ["a", "b"]]}
    )
    frame.to_feather(tmp_path / "a.feather")
    frame.astype({"text": "string"}).to_orc(tmp_path / "a.orc")
    assert rows_of("words . --field text --field tags", tmp_path) == "a\t4\nb\t2\nebb\t4\n"


def test_a_large_bzip2(tmp_path):
    noise = random.Random(0).randbytes(1_100_000).hex("\n", 1000)
    (tmp_path / "a.bz2").write_bytes(bz2.compress(f"ebb\n{noise}\nebb".encode()))
    assert rows_of("words a.bz2 --min-count 2", tmp_path) == "ebb\t2\n"


def _swollen(parts, part, mark, filler, megabytes):
    """A zip in which `filler` is repeated before the first `mark` of one part."""

    def write(path):
        before, after = parts[part].encode().split(mark, 1)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name in parts.keys() - {part}:
                archive.writestr(name, parts[name])
            with archive.open(part, "w", force_zip64=True) as file:
                file.writelines(
                    [before, *[filler * (2**20 // len(filler))] * megabytes, mark, after]
                )

    return write


def _gzipped(start, filler, megabytes, end=b""):
    block = gzip.compress(filler * (2**20 // len(filler)))
    return lambda path: path.write_bytes(
        gzip.compress(start) + block * megabytes + gzip.compress(end)
    )


def _holding(build):
    return lambda path: path.write_bytes(build())


def _sparse_pdf(path):
    path.write_bytes(make.pdf([["ebb"]]))
    os.truncate(path, 5 * 2**30)


def _packed_spaces(wbits):
    packer = zlib.compressobj(1, wbits=wbits)
    return b"".join([*(packer.compress(b" " * 2**20) for _ in range(3000)), packer.flush()])


def _sheet(edit, rows):
    parts = make.xlsx_parts(a=[["text"], *rows])
    return make.zipped({name: part.replace(*edit) for name, part in parts.items()})


_LETTER = make.docx_parts("<w:p><w:r><w:t>ebb</w:t></w:r></w:p>")
_SHEET = make.xlsx_parts(a=[["text"], ["ebb"]])
TOO_LARGE = {
    "a.docx": _swollen(_LETTER, "word/document.xml", b"ebb", b"a ", 3000),
    "b.docx": _swollen(_LETTER, "word/document.xml", b"<w:p>", b"<w:p>", 20),
    "a.epub": _swollen(make.epub_parts({"1.xhtml": "ebb"}), "OPS/1.xhtml", b"ebb", b"a ", 1000),
    "a.xlsx": _swollen(_SHEET, "xl/sharedStrings.xml", b"ebb", b"a ", 1000),
    "b.xlsx": _swollen(
        _SHEET, "xl/worksheets/a.xml", b"</sheetData>", b"<row><c><v>1</v></c></row>", 1000
    ),
    "c.xlsx": _holding(lambda: _sheet(('t="n"', 'r="XFD1048576"'), [[1]])),
    "e.xlsx": _holding(lambda: _sheet(('t="n"', 'r="CQ1048576"'), [[1]])),
    "d.xlsx": _holding(lambda: _sheet(("", ""), [["ebb " * 8000]] * 200_000)),
    "a.html.gz": _gzipped(b"<p>", b"ebb ", 5000),
    "b.html.gz": _gzipped(b"<p>", b"<br>", 100),
    "a.srt.gz": _gzipped(b"1\n00:00:01,000 --> 00:00:02,000\n", b"ebb\n", 5000),
    "a.warc": _holding(
        lambda: make.response(
            "http://a.example/",
            _packed_spaces(31),
            "Content-Type: text/html",
            "Content-Encoding: gzip",
        )
    ),
    "a.pdf": _holding(lambda: make.pdf([_packed_spaces(15)])),
    "b.pdf": _sparse_pdf,
    "a.snappy": _holding(lambda: b"\x7f\xff\xff\xff" * 2 + bytes(99)),
}
_CAP = ["prlimit", f"--data={2 * 2**30}"]


@pytest.mark.large
@pytest.mark.parametrize("name", TOO_LARGE)
def test_past_a_limit_under_a_cap_on_memory(name, tmp_path):
    TOO_LARGE[name](tmp_path / name)
    refusal(beamcount(f"words {name}", tmp_path, prefix=_CAP), name, "limit")


@pytest.mark.large
def test_text_larger_than_the_memory(tmp_path):
    long_value = pa.DictionaryArray.from_arrays([0] * 3000, ["flow".ljust(2**20)])
    write_files(tmp_path, {"c/a.arrow": make.arrow(pa.table({"text": long_value}))})
    assert beamcount("words c", tmp_path, prefix=_CAP).stdout == b"flow\t3000\n"
    _swollen({"a.txt": "end"}, "a.txt", b"end", b"ebb" + b" " * 1020 + b"\n", 3000)(
        tmp_path / "a.zip"
    )
    write_files(
        tmp_path, {"b.lz4": bytes(cramjam.lz4.compress(b"flood".ljust(2**20, b"\n"))) * 3000}
    )
    run = beamcount("words a.zip b.lz4", tmp_path, prefix=_CAP)
    assert run.stdout == b"ebb\t3072000\nend\t1\nflood\t3000\n", run.stderr
