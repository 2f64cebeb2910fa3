"""A program that reads PDFs for pdf.py: each comes on standard input, and its pages go back.

PDFium is not safe for threads, and has no bound on its memory. It imports nothing of ours, so
that it starts quickly.
"""

import contextlib
import pickle
import re
import resource
import sys
import zlib
from collections.abc import Iterator

import pypdfium2 as pdfium

MAX_MEMORY_BYTES = 4 * 2**30
MAX_STREAM_BYTES = 256 * 2**20

_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
_STREAM = re.compile(rb"/Filter\s*\[?\s*/FlateDecode(?s:.{0,400}?)>>\s*stream\r?\n")


def pages(data: bytes) -> Iterator[str | None]:
    """The text of each, or None if it has only pictures."""
    with contextlib.closing(pdfium.PdfDocument(data)) as document:
        if pdfium.raw.FPDF_GetSecurityHandlerRevision(document) < 0:
            _check_streams(data)
        for page in document:
            with contextlib.closing(page):
                text = page.get_textpage().get_text_range()
                pictures = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
                yield text if text.strip() or not any(True for _ in pictures) else None


def _check_streams(data: bytes) -> None:
    """PDFium shows what it can of a damaged page, and says nothing."""
    end = 0
    while (found := _STREAM.search(data, end)) and (
        end := data.find(b"endstream", found.end())
    ) > 0:
        head = data[max(found.start() - 400, 0) : found.end()].rpartition(b" obj")[2]
        if re.search(rb"/Subtype\s*/Image|/EmbeddedFile", head):
            continue
        stream, size = zlib.decompressobj(), 0
        rest = data[found.end() : end] if end - found.end() > len(b"\r\n") else b""
        while rest and not stream.eof:
            size += len(stream.decompress(rest, 2**24))
            rest = stream.unconsumed_tail
            if size > MAX_STREAM_BYTES:
                raise ValueError(f"a stream unpacks past the limit of {MAX_STREAM_BYTES >> 20} MiB")


def answers(data: bytes) -> Iterator[tuple[str, str | None]]:
    try:
        yield from (("page", text) for text in pages(data))
        yield "end", None
    except (pdfium.PdfiumError, zlib.error, ValueError) as error:
        yield "locked" if getattr(error, "err_code", None) in _LOCKED else "fault", str(error)


if __name__ == "__main__":
    with contextlib.suppress(ValueError):  # There may be a lower limit already.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    with contextlib.suppress(EOFError):
        while True:
            for answer in answers(pickle.load(sys.stdin.buffer)):
                pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()
