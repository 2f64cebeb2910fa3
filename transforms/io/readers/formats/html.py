"""The text of a web page that a reader sees."""

import codecs
import re
from collections.abc import Iterator

from resiliparse.parse.encoding import map_encoding_to_html5
from resiliparse.parse.html import HTMLTree

from ....base.errors import BeamcountError
from ...files.decoding import decode_lines
from ..source import Source
from ._common import as_blocks, paragraph_end, whole

MAX_TAGS = 5_000_000  # Each takes a few hundred bytes in the tree.

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_DECLARED = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)""",
    re.IGNORECASE | re.DOTALL,
)
_DECLARED_WITHIN = 2**16
# Browsers read each of these labels as a larger set than Python does.
_SUPERSETS = {"shift_jis": "cp932", "gbk": "gb18030", "euc_kr": "cp949", "big5": "big5hkscs"}

_SELF_CLOSED = re.compile(r"<(?!br\b)([\w:-]++)([^<>]*+)(?<=/)>")
_UNSEEN = (
    "script, style, template, title, noscript, noembed, noframes, iframe, object, audio, video,"
    "canvas, datalist, rt, rp, desc, metadata, annotation, annotation-xml, dialog:not([open]),"
    "[hidden]:not([hidden=until-found])"
)
_MAYBE_UNSEEN = f"{_UNSEEN}, [style*=none i], [style*=hidden i]"
_HIDING = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_BLOCKS = (
    "address|article|aside|blockquote|button|caption|center|dd|details|dialog|dir|div|dl|dt|"
    "fieldset|figcaption|figure|footer|form|h[1-6]|header|hgroup|hr|legend|li|main|menu|nav|ol|"
    "optgroup|option|p|pre|search|section|select|summary|table|td|text|textarea|th|tr|ul"
)
# These match the parser's own spelling of the page, in which each < starts a tag or a comment.
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_PREFORMATTED = re.compile(r"<(pre|textarea)[ >].*?</\1>", re.DOTALL)
_BLOCK = re.compile(rf"</?(?:{_BLOCKS})(?: [^>]*)?>")
_BREAK = re.compile(r"<br(?: [^>]*)?>")
_TAG = re.compile(r"<[^>]*>")
_SPACES = re.compile("  +")
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&nbsp;": "\xa0", "&amp;": "&"}


def read(source: Source) -> Iterator[bytes]:
    data = whole(source.chunks(), source.name)
    is_xml = ".xhtml" in source.name.lower() or b"<?xml" in data[:8]
    return as_blocks([page_text(data, source.name, source, is_xml=is_xml)])


def page_text(data: bytes, name: str, source: Source, *, is_xml: bool) -> str:
    encoding, errors = charset(data) or source.reading.encoding, source.reading.errors
    markup = b"".join(decode_lines([data], name, 0, encoding, errors, keep_bom=False)).decode()
    return visible_text(markup, name, paragraph_end(source), is_xml=is_xml)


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


def visible_text(markup: str, name: str, block_end: str, *, is_xml: bool) -> str:
    """The library's own extraction joins cells, drops captions and shows hidden elements."""
    if markup.count("<") > MAX_TAGS:
        raise BeamcountError(f"{name} has more than the limit of {MAX_TAGS:,} tags")
    if is_xml:  # To HTML, <title/> is a title that takes in the rest of the page.
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)
    if (body := HTMLTree.parse(markup).body) is None:
        return ""
    for element in list(body.query_selector_all(_MAYBE_UNSEEN)):
        if element.matches(_UNSEEN) or _HIDING.search(element.getattr("style") or ""):
            element.remove()
    text = _COMMENT.sub("", body.html)
    text = _PREFORMATTED.sub(lambda found: found[0].replace("\n", "<br>"), text)
    for space in "\n\r\t\f":
        text = text.replace(space, " ")
    text = _TAG.sub("", _BREAK.sub("\n", _BLOCK.sub("\f", text)))
    text = _SPACES.sub(" ", text)
    for escape, character in _ESCAPES.items():
        text = text.replace(escape, character)
    blocks = (
        block.strip(" \n") for block in text.replace(" \n", "\n").replace("\n ", "\n").split("\f")
    )
    return "".join([block + block_end for block in blocks if block])
