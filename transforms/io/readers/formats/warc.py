"""The pages of a web crawl: its responses in a WARC, or their text in a WET."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from urllib.parse import urlsplit

import pyarrow as pa
from fastwarc import stream_io
from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from ...files import splits
from ...files.streams import ChunkStream
from ..source import Source
from . import html
from ._common import refusing_damage, whole

_SCHEMA = pa.schema(dict.fromkeys(["text", "url", "host", "date"], pa.large_string()))
_HTML = ("text/html", "application/xhtml+xml")
_WITH_CONTENT = (WarcRecordType.response, WarcRecordType.resource, WarcRecordType.conversion)
# How each starts, since some crawlers unpack a page and keep its headers, and what unpacks it.
_CODINGS: dict[str, tuple[bytes, Callable[[io.BytesIO], stream_io.WarcReader]]] = {
    "chunked": (rb"[0-9a-fA-F]+[ \r;]", stream_io.ChunkedReader),
    "gzip": (rb"\x1f\x8b", stream_io.GzipReader),
    "deflate": (rb"[^<\s]", lambda data: stream_io.GzipReader(data, zlib=True)),
    "zstd": (rb"\x28\xb5", stream_io.ZstdReader),
    "br": (rb"[^<]", stream_io.BrotliReader),
}


def read(source: Source, fields: Sequence[str]) -> Iterator[pa.RecordBatch]:
    rows, size = [], 0
    with refusing_damage(source.name, "WARC"):
        for record in _records(source.chunks()):
            url = (record.headers.get("WARC-Target-URI") or "").strip("<>")
            # A crawler keeps its own logs as resources.
            if record.record_type not in _WITH_CONTENT or url.startswith(("metadata:", "dns:")):
                continue
            if (text := _text(record, source)) is not None:
                rows.append((text, url, _host(url), record.headers.get("WARC-Date")))
                size += len(text) + len(url)
            if size >= splits.BLOCK_BYTES:
                yield pa.record_batch(list(zip(*rows, strict=True)), _SCHEMA)
                rows, size = [], 0
    if rows:
        yield pa.record_batch(list(zip(*rows, strict=True)), _SCHEMA)


def _records(chunks: Iterable[bytes]) -> Iterator[WarcRecord]:
    """The library takes a cut file for a whole one."""
    stream, end = ChunkStream(chunks), 0
    try:
        for record in ArchiveIterator(stream.file, parse_http=False, stream_detect=False):
            if "Content-Length" not in record.headers:
                raise ValueError(f"the record at byte {record.stream_pos} has no length")
            head = record.headers.write(io.BytesIO())
            end = record.stream_pos + head + record.content_length + len(b"\r\n\r\n")
            yield record
    finally:
        if stream.failure:
            raise stream.failure
    if stream.tell() < end:
        raise EOFError("its last record is not whole")


def _text(record: WarcRecord, source: Source) -> bytes | None:
    """None for what is no page. A crawl has faults that its servers made, so these are tallied."""
    name = f"the page at byte {record.stream_pos} of {source.name}"
    try:
        if is_http := record.is_http:
            # Its own decoding would end the file at a page that cannot be unpacked.
            record.parse_http(auto_decode="none", quirks_mode=True)
        headers = record.http_headers if is_http else record.headers
        kind, _, parameters = (headers.get("Content-Type") or "").lower().partition(";")
        kind = kind.strip() or record.headers.get("WARC-Identified-Payload-Type") or ""
        if record.record_type == WarcRecordType.conversion:
            kind = kind or "text/plain"
        if kind not in (*_HTML, "text/plain") or (
            is_http and (headers.status_code or 0) // 100 != 2
        ):
            source.remarks["not_pages", source.name] += 1
            return None
        data = _all_of(record.reader, name)
        codings = ",".join(headers.get(f"{of}-Encoding") or "" for of in ("Content", "Transfer"))
        for coding in reversed(re.findall(r"\w+", codings.lower())):
            if coding in _CODINGS and re.match(_CODINGS[coding][0], data):
                data = _all_of(_CODINGS[coding][1](io.BytesIO(data)), name)
    except OSError:
        source.remarks["bad_pages", source.name] += 1
        return None
    sent_as = parameters.partition("charset=")[2].partition(";")[0].strip(" \"'")
    encoding = html.charset(data if kind in _HTML else data[:3], sent_as) or source.reading.encoding
    try:
        text = data.decode(encoding)
    except UnicodeError:
        source.remarks["mended_pages", source.name] += 1
        text = data.decode(encoding, "replace")
    text = text.removeprefix("\ufeff")
    if kind not in _HTML:
        return text.encode()
    return html.visible_text(text, name, source, is_xml=kind != "text/html")


def _all_of(reader: stream_io.WarcReader, name: str) -> bytes:
    return whole(iter(lambda: reader.read(2**16), b""), name)


def _host(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None
