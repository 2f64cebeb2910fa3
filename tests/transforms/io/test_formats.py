"""What each format's reader takes from a file, and that damage ends in one of our errors."""

import collections
import contextlib
import gzip
import importlib
import io
import os
import random
import tarfile
import zipfile
import zlib

import brotli
import pyarrow as pa
import pytest

from beamcount.transforms import BeamcountError
from beamcount.transforms.settings.formats import INPUT_FORMATS
from beamcount.transforms.settings.reading import Reading
from benchmarks import documents as make
from tests.support import ROOT

SEEDS = int(os.environ.get("BEAMCOUNT_FUZZ_SEEDS", 100))


def fixture(name):
    return (ROOT / "tests/fixtures/formats" / name).read_bytes()


class Held:
    """A source in memory."""

    def __init__(self, form, data, fields=("text",), **options):
        self.form, self.fields, self.name = form, fields, f"in.{form}"
        self.data = data.encode() if isinstance(data, str) else data
        self.size = len(self.data)
        self.reading, self.remarks = Reading(**options), collections.Counter()

    def chunks(self):
        return (self.data[at : at + 700] for at in range(0, len(self.data), 700))

    def lines(self):
        yield self.data.decode(errors="replace").encode() + b"\n"

    def open(self):
        return io.BytesIO(self.data)

    def read(self, rows=pa.RecordBatch.to_pylist):
        read = importlib.import_module(f"beamcount.transforms.io.readers.formats.{self.form}").read
        if INPUT_FORMATS[self.form].gives == "lines":
            return b"".join(read(self)).decode()
        if INPUT_FORMATS[self.form].gives == "members":
            return {member.name: member.open().read() for member in read(self)}
        found = [row for batch in read(self, self.fields) for row in rows(batch)]
        return [tuple(row.get(field) for field in self.fields) for row in found]

    def said(self):
        return {kind: count for (kind, _), count in self.remarks.items()}


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<title>tab</title>a<b>b</b>\n  <i>c</i>&#100;&amp;lt;&nbsp;e", "ab cd&lt;\xa0e\n"),
        ("<table><caption>a<tr><th>b<td>c d<tr><td>e</table>f", "a\nb\nc d\ne\nf\n"),
        ("<ol><li>a<ul><li>b</ul></ol>c <br> d<hr>e", "a\nb\nc\nd\ne\n"),
        ("<pre>a\nb</pre>c\nd<textarea>e\n<f></textarea>", "a\nb\nc d\ne\n<f>\n"),
        ("<figure><img alt=x><figcaption>a</figure><button>b</button><label>c", "a\nb\nc\n"),
        ("a<!-- <p>x --><script>1<2</script><style>p{}</style><template>x</template>", "a\n"),
        ("a<noscript>x</noscript><iframe>x</iframe><svg><title>x</title><text>b</svg>", "a\nb\n"),
        ("<p hidden>x<b hidden>y</b><p style='DISPLAY: none'>x<p style=overflow:hidden>a", "a\n"),
        ("<ruby>港<rp>(<rt>みなと<rp>)</ruby><a title='1>2'>町</a>", "港町\n"),
        ("<?xml version='1.0'?><title/><script src='s'/><p>a<i hidden=''/>b<br/>c", "ab\nc\n"),
        ("<meta charset=ISO-8859-1>“é”".encode("cp1252"), "“é”\n"),
        (
            "<meta http-equiv=Content-Type content='text/html; charset=koi8-r'>да".encode("koi8-r"),
            "да\n",
        ),
        ("<?xml version='1.0' encoding='Shift_JIS'?><p>①港".encode("cp932"), "①港\n"),
        ("<!-- <meta charset=koi8-r> --><meta charset=utf-16>é", "é\n"),
        ("<meta charset=koi8-r>é".encode("utf-16"), "é\n"),
        ("<meta charset=koi8-r>é".encode("utf-8-sig"), "é\n"),
        ("<ul><li>" * 20_000 + "a", "a\n"),
        (
            "<div hidden><div>x</div><script></div></script>x</div><img hidden>a<dialog>x</dialog>",
            "a\n",
        ),
        (
            "<p style='x:0;visibility:hidden!important'>x<p hidden=until-found>a<dialog open>b",
            "a\nb\n",
        ),
        ("<body hidden>a", "a\n"),  # Until a script shows it.
        ("", ""),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_what_a_page_shows(page, text):
    assert Held("html", page).read() == text


def test_a_page_that_declares_nothing_is_in_the_given_encoding():
    assert Held("html", b"<p>\xe9", encoding="latin-1").read() == "é\n"
    assert Held("html", "<meta charset=utf-8>é", encoding="latin-1").read() == "é\n"
    with pytest.raises(BeamcountError, match=r"in\.html is not valid"):
        Held("html", b"<p>\xe9").read()


def test_blocks_are_paragraphs():
    assert Held("html", "<p>a<br>b<p>c", scope="paragraph").read() == "a\nb\n\nc\n\n"


TIDES = (
    "Tides\nThe harbour office filed five official reports.{}\nBoat\nCatch\nTern\nfish & crabs\n"
)
TIDES += "café\nfirst flood\nNoted at dawn.{}\n"


def test_what_pandoc_wrote():
    assert Held("docx", fixture("pandoc.docx")).read().replace("\n ", "\n") == TIDES.format("", "")
    assert Held("epub", fixture("pandoc.epub")).read() == "Tides\n" + TIDES.format("1", "↩︎")


def test_what_libreoffice_wrote():
    letter = Held("docx", fixture("libreoffice.docx"))
    assert letter.read() == "In a box\nThe high tide turns\nat\tnoon\nHarbour log\n"
    assert letter.said() == {"comments": 1}
    words = "The harbour office filed five official reports on the harbour and the first flood. A"
    assert (
        Held("pdf", fixture("libreoffice.pdf")).read().split() == words.split() + ["breakwater"] * 4
    )
    assert Held("xlsx", fixture("libreoffice.xlsx"), ["Note", "Crates", "Day"]).read() == [
        ("calm sea", "12", "2024-03-01"),
        ("calm", "2.5", "2025-03-02"),
    ]


def test_a_word_document():
    def run(text, style=""):
        return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"

    body = (
        "<w:p><w:pPr><w:tabs><w:tab/></w:tabs><w:rPr><w:vanish/></w:rPr></w:pPr>"
        + run("sea", '<w:vanish w:val="0"/>')
        + "<w:r><w:noBreakHyphen/><w:instrText>PAGE</w:instrText></w:r>"
        + f"<w:moveFrom>{run('x')}</w:moveFrom><w:hyperlink>{run('wall')}</w:hyperlink></w:p>"
    )
    parts = make.docx_parts(
        body, endnotes=f"<w:p>{run('end')}</w:p>", footer=f"<w:p>{run('foot')}</w:p>"
    )
    assert Held("docx", make.zipped(parts)).read() == "sea-wall\nend\nfoot\n"


BOOK = make.epub_parts({"one b.xhtml": "<p>a</p>", "text/2.xhtml": "b<br/>c"})


def test_a_book_is_its_spine():
    def locking(part):
        return {"META-INF/encryption.xml": f'<e><CipherReference URI="OPS/{part}"/></e>'}

    others = {"OPS/unused.xhtml": "x"} | locking("font.otf")
    assert Held("epub", make.zipped(BOOK | others)).read() == "a\nb\nc\n"
    with pytest.raises(BeamcountError, match=r"in\.epub is encrypted"):
        Held("epub", make.zipped(BOOK | locking("one%20b.xhtml"))).read()


def test_a_pdf():
    pages = [
        ["\xaesh a\xafoat in the har-", "bour - at", "ebb", "a break-"],
        ["water", "North-"],
        ["East"],
    ]
    text = "fish afloat in the harbour - at\nebb\na breakwater\nNorth-\nEast\n"
    assert Held("pdf", make.pdf(pages)).read() == text
    scan = zlib.compress(b"BI /W 1 /H 1 /BPC 8 /CS /G ID x EI")
    for pages, said in (([scan], "no_text"), ([["a"], [], scan], "pictured_pages")):
        (source := Held("pdf", make.pdf(pages))).read()
        assert source.said() == {said: 1}
    with pytest.raises(BeamcountError, match="corrupt"):
        Held("pdf", make.pdf([["a"], scan[:9] + b"XX" + scan[11:]])).read()


SRT = """1
00:00:01,000 --> 00:00:02,000 X1:5
{\\an8}<font color="red">Cast</font> off

again
2
0:00:03.5-->0:00:04.0
7

3
00:00:05,000 --> 00:00:06,000
1 < 2 & R&D, AT&T&not <3 <sigh>
"""
VTT = """WEBVTT - a title
Kind: captions

STYLE
::cue { color: red }

NOTE nobody
says this

first cue
00:01.000 --> 00:02.000 align:start
<v.loud Skipper>Fish &amp; <c.red>chips</c></v>
NOTE <ruby>港<rt>みなと</rt></ruby> &lt;b&gt;

NOTE or this

00:00:03.000 --> 00:00:04.000
42
"""
ROLLING = """WEBVTT

00:00.000 --> 00:01.000
\x20
cast<00:00.500><c> off</c>

00:01.000 --> 00:01.010
cast off
\x20

00:01.010 --> 00:02.000
cast off
and<00:01.500><c> row</c>
"""


def test_subtitles():
    assert Held("subtitles", SRT).read() == "Cast off\nagain\n7\n1 < 2 & R&D, AT&T&not <3 <sigh>\n"
    assert Held("subtitles", VTT).read() == "Fish & chips\nNOTE 港 <b>\n42\n"
    assert Held("subtitles", ROLLING).read() == "cast off\nand row\n"
    assert Held("subtitles", "WEBVTT").read() == Held("subtitles", "").read() == ""
    for broken in ("only words", SRT + "\n4", SRT + "\n4\n00:00:07,000 --", VTT + "\n00:0"):
        with pytest.raises(BeamcountError, match="cut short, corrupt"):
            Held("subtitles", broken).read()


def test_a_workbook():
    parts = make.xlsx_parts(
        june=[["Catch"], [], ["id", "text"], [1, 12], [2, 0.1 + 0.2], [3, True], [4, "text"]],
        notes=[["who", "what"], ["x", "y"]],
        empty=[],
        hidden=[["text"], ["x"]],
        july=[["text", "id"], [123456789012345678, 5]],
    )
    book = Held("xlsx", make.zipped(parts))
    assert book.read() == [("12",), ("0.3",), ("TRUE",), ("text",), ("123456789012345680",)]
    assert book.said() == {"other_sheets": 2}


def chunked(data):
    return b"3\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (data[:3], len(data) - 3, data[3:])


HTML = "Content-Type: text/html"
CRAWL = [
    make.warc_record("warcinfo", "", b"software: x", "application/warc-fields"),
    make.warc_record("request", "http://a.example/", b"GET / HTTP/1.1\r\n\r\n"),
    make.response("<http://A.example:80/>", b"<p>ebb<script>x</script>"),
    make.response("http://b.example/", b"<meta charset=utf-8>\xe9", f'{HTML}; Charset="latin1"'),
    make.response(
        "http://b.example/",
        chunked(gzip.compress(b"zip", mtime=0)),
        HTML,
        "Transfer-Encoding: chunked",
        "Content-Encoding: gzip",
    ),
    make.response("http://b.example/", brotli.compress(b"br"), HTML, "Content-Encoding: br"),
    make.response(
        "http://b.example/",
        gzip.compress(b"lost", mtime=0)[:12] + bytes(20),
        HTML,
        "Content-Encoding: gzip",
    ),
    make.response("http://b.example/", b"<b>plain\xff", "content-type: TEXT/PLAIN"),
    make.response("http://c.example/", zlib.compress(b"z"), HTML, "Content-Encoding: deflate"),
    make.response(
        "http://c.example/",
        b"<p>as is",
        HTML,
        "Content-Encoding: gzip",
        "Transfer-Encoding: chunked",
    ),
    make.response("http://b.example/", b"x", "Content-Type: image/png"),
    make.response("http://b.example/", b"Moved", status="301 Moved"),
    make.warc_record("resource", "metadata://log", b"x", "text/plain"),
    make.warc_record("conversion", "http://[", b"wet\r\n\r\ntext", "text/plain"),
]


def test_a_crawl():
    crawl = Held("warc", b"".join(CRAWL), ["text", "host", "url", "date"])
    texts, hosts, urls, dates = zip(*crawl.read(), strict=True)
    assert texts == (
        "ebb\n",
        "é\n",
        "zip\n",
        "br\n",
        "<b>plain\ufffd",
        "z\n",
        "as is\n",
        "wet\r\n\r\ntext",
    )
    assert hosts == ("a.example", *["b.example"] * 4, *["c.example"] * 2, None)
    assert (urls[0], dates[0]) == ("http://A.example:80/", "2025-06-07T08:09:10Z")
    assert crawl.said() == {"not_pages": 2, "bad_pages": 1, "mended_pages": 1}


ROWS = [{"text": "ebb", "n": 1, "tags": ["a"]}, {"text": None, "n": 2, "tags": []}]
TABLE = pa.concat_tables([pa.Table.from_pylist(ROWS)] * 2)
TYPES = {"text": ["null", "string"], "n": "long", "tags": {"type": "array", "items": "string"}}
TABLES = [
    ("arrow", make.arrow(TABLE)),
    ("arrow", make.arrow(TABLE, stream=True)),
    ("arrow", make.arrow(TABLE, compression="lz4")),
    ("orc", make.orc_file(TABLE)),
    ("orc", make.orc_file(TABLE, "uncompressed")),
    *(
        ("avro", make.avro(TYPES, ROWS * 2, codec))
        for codec in ("null", "deflate", "snappy", "zstandard")
    ),
]


def form_only(value):
    return value if isinstance(value, str) and value in INPUT_FORMATS else ""


@pytest.mark.parametrize(("form", "data"), TABLES, ids=form_only)
def test_tables(form, data):
    assert Held(form, data, ["n", "text"]).read() == [(1, "ebb"), (2, None)] * 2


FILES = {"a.txt": b"ebb " * 200, "é/" + "long" * 30: b"flood", "empty": b""}


@pytest.mark.parametrize("dialect", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_a_tar(dialect):
    sink = io.BytesIO()
    with tarfile.open(fileobj=sink, mode="w", format=dialect, pax_headers={"comment": "x"}) as tar:
        for kind in (tarfile.DIRTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE):
            (entry := tarfile.TarInfo("x")).type = kind
            tar.addfile(entry)
    outside = make.tarred({"./b": b"1", "../../c": b"2", "/d": b"3"})
    joined = Held("tar", make.tarred(FILES, dialect) + sink.getvalue() + outside)
    assert joined.read() == FILES | {"b": b"1", "c": b"2", "d": b"3"}
    assert joined.said() == {"links": 2}
    assert Held("tar", make.tarred({})).read() == {}
    data = make.tarred(FILES, dialect)
    with pytest.raises(BeamcountError, match="corrupt"):
        Held("tar", data[:1540] + b"X" + data[1541:]).read()


def test_a_zip():
    data = make.zipped({**FILES, "folder/": b"", "..\\up\\b": b"1", "XX": b"2"})
    assert Held("zip", data.replace(b"XX", "ñ".encode())).read() == FILES | {
        "up/b": b"1",
        "ñ": b"2",
    }
    with pytest.raises(BeamcountError, match=r"in\.zip/a\.txt is cut short, corrupt"):
        Held("zip", make.zipped(FILES, zipfile.ZIP_STORED).replace(b"ebb", b"web", 1)).read()


def test_encrypted_files():
    locked = bytearray(make.zipped(FILES))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    office = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
    for form, data in {
        "zip": locked,
        "pdf": fixture("locked.pdf"),
        "docx": office,
        "xlsx": office,
    }.items():
        with pytest.raises(BeamcountError, match=rf"in\.{form}\S* is encrypted"):
            Held(form, bytes(data)).read()


PACKAGES = {
    "epub": BOOK,
    "docx": make.docx_parts("<w:p><w:r><w:t>ebb</w:t><w:br/></w:r></w:p>", header="<w:p/>"),
    "xlsx": make.xlsx_parts(one=[["text", "n"], ["ebb" * 99, 1], ["flood", 2]]),
}
WHOLE = [
    *TABLES,
    *((form, make.zipped(parts)) for form, parts in PACKAGES.items()),
    ("zip", make.zipped(FILES)),
    ("tar", make.tarred(FILES).rstrip(b"\0").ljust(4096 + 512, b"\0")),
    ("pdf", make.pdf([["ebb"]]).rstrip()),
    ("warc", CRAWL[-1]),
    ("warc", CRAWL[4]),
]


@pytest.mark.parametrize(("form", "data"), WHOLE, ids=form_only)
def test_a_cut_file_is_an_error(form, data):
    assert Held(form, data).read()
    # Avro has no end mark, so it can end after its header.
    header = data.find(b"0123456789abcdef") + 16 if form == "avro" else 0
    for end in set(range(1, len(data))) - {header}:
        with pytest.raises(BeamcountError, match=rf"^in\.{form} is cut short"):
            Held(form, data[:end]).read()


def spoiled(data, chance):
    data = bytearray(data.encode() if isinstance(data, str) else data)
    for _ in range(chance.choice([1, 1, 2, 8])):
        at, size = chance.randrange(len(data)), chance.choice([1, 1, 4])
        data[at : at + size] = chance.choice(
            [chance.randbytes(size), b"\xff" * size, bytes(size), b"9" * size, b""]
        )
    return bytes(data)


@pytest.mark.parametrize(
    ("form", "data"),
    [
        *WHOLE,
        *PACKAGES.items(),
        ("warc", b"".join(CRAWL)),
        ("subtitles", SRT),
        ("subtitles", VTT),
        ("pdf", fixture("libreoffice.pdf")),
        ("html", BOOK["OPS/text/2.xhtml"]),
    ],
    ids=form_only,
)
def test_damage_is_never_a_crash(form, data):
    for chance in map(random.Random, range(SEEDS)):
        if isinstance(data, dict):
            part = chance.choice(list(data))
            damaged = make.zipped(data | {part: spoiled(data[part], chance)})
        else:
            damaged = spoiled(data, chance)
        with contextlib.suppress(BeamcountError):
            Held(form, damaged).read(rows=lambda _: [])  # Bad UTF-8 is for the next layer.
