"""The text of a web page that a reader sees."""

import codecs
import re
from collections.abc import Iterator

from resiliparse.parse.encoding import map_encoding_to_html5
from resiliparse.parse.html import HTMLTree

from ....base.errors import BeamcountError
from ....kernels.text.markup import shown_text
from ...files.binary import only_text
from ...files.decoding import decode_lines
from ..source import Source
from ._common import in_steps, paragraph_end, whole

MAX_TAGS = 5_000_000  # Each takes a few hundred bytes in the tree.

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_DECLARED = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)""",
    re.IGNORECASE | re.DOTALL,
)
_DECLARED_WITHIN = 2**16
# Browsers read each of these labels as a larger set than Python does.
_SUPERSETS = {
    "shift_jis": "cp932",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "big5hkscs",
    "iso8859-11": "cp874",
}

_SELF_CLOSED = re.compile(r"<(?!br\b)([\w:-]++)([^<>]*+)(?<=/)>")


def read(source: Source) -> Iterator[bytes]:
    data = whole(source.chunks(), source.name)
    is_xml = ".xhtml" in source.name.lower() or b"<?xml" in data[:8]
    return in_steps([page_text(data, source.name, source, is_xml=is_xml)])


def page_text(data: bytes, name: str, source: Source, *, is_xml: bool) -> bytes:
    encoding, errors = charset(data) or source.reading.encoding, source.reading.errors
    chunks = only_text([data], name, encoding)
    markup = b"".join(decode_lines(chunks, name, 0, encoding, errors, keep_bom=False)).decode()
    return visible_text(markup, name, source, is_xml=is_xml)


def charset(data: bytes, sent_as: str | None = None) -> str | None:
    """By a browser's order: a BOM, what the server said, then what the page says."""
    for mark, encoding in _BOMS.items():
        if data.startswith(mark):
            return encoding
    if sent_as and (sent := map_encoding_to_html5(sent_as, fallback_utf8=False)):
        return _SUPERSETS.get(sent, sent)
    for label in filter(None, _DECLARED.findall(data, 0, _DECLARED_WITHIN)):
        if declared := map_encoding_to_html5(label.decode(), fallback_utf8=False):
            # A label that could be read as ASCII is not in UTF-16.
            return "utf-8" if declared.startswith("utf-16") else _SUPERSETS.get(declared, declared)
    return None


def visible_text(markup: str, name: str, source: Source, *, is_xml: bool) -> bytes:
    """The library's own extraction joins cells, drops captions and shows hidden elements."""
    if markup.count("<") > MAX_TAGS:
        raise BeamcountError(f"{name} has more than the limit of {MAX_TAGS:,} tags")
    if is_xml:  # To HTML, <title/> is a title that takes in the rest of the page.
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)
    if (body := HTMLTree.parse(markup).body) is None:
        return b""
    return shown_text(body.html.encode(), blank_lines=paragraph_end(source) != "\n")
