"""Writes small or large files in the formats that are read. The tests use these too."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from xml.sax.saxutils import escape

import fastavro
import pyarrow as pa
from pyarrow import orc

_SCHEMAS = "http://schemas.openxmlformats.org"
_KINDS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_CELLS = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_KINDS}"'
WORD = f"{_SCHEMAS}/wordprocessingml/2006/main"


def zipped(files: Mapping[str, str | bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", method, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return sink.getvalue()


def tarred(files: Mapping[str, bytes], dialect: int = tarfile.GNU_FORMAT) -> bytes:
    sink = io.BytesIO()
    with tarfile.open(fileobj=sink, mode="w", format=dialect) as archive:
        for name, content in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return sink.getvalue()


def _links(links: Iterable[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Relationship Id="{target}" Type="{_KINDS}/{kind}" Target="{target}"/>'
        for kind, target in links
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def docx_parts(body: str, **others: str) -> dict[str, str]:
    """`others` are the bodies of further parts, by their kind, such as `footnotes`."""
    bodies = {"document": f"<w:body>{body}</w:body>", **others}
    return {
        "_rels/.rels": _links([("officeDocument", "word/document.xml")]),
        "word/_rels/document.xml.rels": _links((kind, f"{kind}.xml") for kind in others),
        **{
            f"word/{kind}.xml": f'<w:{kind} xmlns:w="{WORD}">{content}</w:{kind}>'
            for kind, content in bodies.items()
        },
    }


def xlsx_parts(**sheets: Sequence[Sequence[str | float]]) -> dict[str, str]:
    """A sheet whose name starts with `hidden` is."""
    shared: dict[str, int] = {}

    def cell(value: str | float) -> str:
        if isinstance(value, str):
            return f'<c t="s"><v>{shared.setdefault(value, len(shared))}</v></c>'
        return f'<c t="{"b" if isinstance(value, bool) else "n"}"><v>{+value}</v></c>'

    parts, listed = {}, ""
    for number, (name, rows) in enumerate(sheets.items(), 1):
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        parts[f"xl/worksheets/{name}.xml"] = (
            f"<worksheet {_CELLS}><sheetData>{data}</sheetData></worksheet>"
        )
        state = "hidden" if name.startswith("hidden") else "visible"
        listed += f'<sheet name="{name}" sheetId="{number}" state="{state}"'
        listed += f' r:id="worksheets/{name}.xml"/>'
    strings = "".join(f"<si><t>{escape(text)}</t></si>" for text in shared)
    links = [("worksheet", f"worksheets/{name}.xml") for name in sheets]
    return parts | {
        "_rels/.rels": _links([("officeDocument", "xl/workbook.xml")]),
        "xl/_rels/workbook.xml.rels": _links([*links, ("sharedStrings", "sharedStrings.xml")]),
        "xl/workbook.xml": f"<workbook {_CELLS}><sheets>{listed}</sheets></workbook>",
        "xl/sharedStrings.xml": f"<sst {_CELLS}>{strings}</sst>",
    }


def epub_parts(chapters: Mapping[str, str]) -> dict[str, str]:
    """From each chapter's name and body. They are stored last first."""
    items = "".join(
        f'<item id="i{n}" href="{name.replace(" ", "%20")}" media-type="application/xhtml+xml"/>'
        for n, name in enumerate(chapters)
    )
    spine = "".join(f'<itemref idref="i{n}"/>' for n in range(len(chapters)))
    start = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>'
    return {
        "META-INF/container.xml": '<container><rootfile full-path="OPS/all.opf"/></container>',
        "OPS/all.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        **{f"OPS/{name}": f"{start}{chapters[name]}</body></html>" for name in reversed(chapters)},
    }


def pdf(pages: Sequence[Sequence[str] | bytes]) -> bytes:
    """A page is its lines, in Adobe's standard encoding, or else its packed drawing commands."""
    font = b"<</Font<</R<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>>>>>"
    kids = b" ".join(b"%d 0 R" % (3 + 2 * n) for n in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 842 842]/Resources%s>>"
        % (len(pages), kids, font),
    ]
    for page in pages:
        if not isinstance(page, bytes):
            shown = "".join(f"<{line.encode('latin-1').hex()}>'" for line in page)
            page = zlib.compress(f"BT/R 9 Tf 11 TL 30 820 Td{shown} ET".encode())
        objects.append(b"<</Type/Page/Parent 2 0 R/Contents %d 0 R>>" % (len(objects) + 2))
        objects.append(
            b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(page), page)
        )
    data, index = (
        bytearray(b"%PDF-1.7\n"),
        [b"xref\n0 %d\n%010d 65535 f \n" % (len(objects) + 1, 0)],
    )
    for number, content in enumerate(objects, 1):
        index.append(b"%010d 00000 n \n" % len(data))
        data += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    end = b"trailer<</Root 1 0 R/Size %d>>\nstartxref\n%d\n%%%%EOF\n" % (len(index), len(data))
    return b"".join([data, *index, end])


def warc_record(
    kind: str, url: str, content: bytes, content_type: str = "application/http"
) -> bytes:
    headers = {
        "WARC-Type": kind,
        "WARC-Target-URI": url,
        "WARC-Date": "2025-06-07T08:09:10Z",
        "Content-Type": content_type,
        "Content-Length": len(content),
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"WARC/1.1\r\n{head}\r\n".encode() + content + b"\r\n\r\n"


def response(url: str, body: bytes, *headers: str, status: str = "200 OK") -> bytes:
    head = "\r\n".join([f"HTTP/1.1 {status}", *(headers or ["Content-Type: text/html"]), "", ""])
    return warc_record("response", url, head.encode() + body)


def arrow(table: pa.Table, *, stream: bool = False, compression: str | None = None) -> bytes:
    sink, options = io.BytesIO(), pa.ipc.IpcWriteOptions(compression=compression)
    start = pa.ipc.new_stream if stream else pa.ipc.new_file
    with start(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()


def orc_file(table: pa.Table, compression: str = "zstd") -> bytes:
    orc.write_table(table, sink := io.BytesIO(), compression=compression)
    return sink.getvalue()


def avro(types: Mapping[str, object], rows: Iterable[object], codec: str = "deflate") -> bytes:
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    schema = {"type": "record", "name": "Row", "fields": fields}
    fastavro.writer(sink := io.BytesIO(), schema, rows, codec, sync_marker=b"0123456789abcdef")
    return sink.getvalue()
