"""The text of a Word document, as it reads with all its tracked changes accepted."""

from collections.abc import Iterable, Iterator
from xml.parsers import expat

from ....base.limits import too_long
from ..source import Source
from ._common import MAX_PAGE_BYTES, as_blocks, paragraph_end
from ._package import opened

_MAX_DEPTH = 1000
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, former formatting, a paragraph's own, a second copy of a drawing, and ruby.
_UNSEEN = {"del", "moveFrom", "rPrChange", "pPr", "Fallback", "rt"}
_OFF = {"0", "false", "off"}


def read(source: Source) -> Iterator[bytes]:
    end = paragraph_end(source)
    with opened(source, "docx") as package:
        main = dict(package.related("")).get("officeDocument", "word/document.xml")
        yield from as_blocks(_paragraphs(package.chunks(main), end))
        margins = set()  # Sections, and odd and even pages, often have the same header.
        for kind, part in package.related(main):
            if kind in ("footnotes", "endnotes"):
                yield from as_blocks(_paragraphs(package.chunks(part), end))
            elif kind in ("header", "footer"):
                margins.add((kind, "".join(_paragraphs([package.read(part)], end))))
            elif kind == "comments" and any(_paragraphs(package.chunks(part), end)):
                source.remarks["comments", source.name] += 1
            elif kind in ("aFChunk", "chart", "diagramData"):
                source.remarks["embedded", source.name] += 1
        yield from as_blocks(text for _, text in sorted(margins))


def _paragraphs(chunks: Iterable[bytes], end: str) -> Iterator[str]:
    text = _Text(end)
    held = 0
    for chunk in chunks:
        text.parser.Parse(chunk)
        held = 0 if text.done else held + len(chunk)
        if held > MAX_PAGE_BYTES:
            raise ValueError(too_long("a paragraph", MAX_PAGE_BYTES))
        yield "".join(text.done)
        text.done.clear()
    text.parser.Parse(b"", True)
    yield "".join(text.done)


class _Text:
    """Goes by tags without their prefixes, so equations and the Strict dialect are read too."""

    def __init__(self, end: str) -> None:
        self.done: list[str] = []
        self._end = end
        self._open: list[list[str]] = [[]]  # A text box has paragraphs inside a paragraph.
        self._path: list[str] = []
        self._unseen_from = 0  # The depth of the element that hides all that is in it.
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._enter, self._leave

    def _enter(self, name: str, attributes: dict[str, str]) -> None:
        path = self._path
        path.append(tag := name.rpartition(":")[2])
        if len(path) > _MAX_DEPTH:
            raise ValueError(f"its elements nest past the limit of {_MAX_DEPTH:,}")
        if self._unseen_from:
            return
        if tag == "t":
            self.parser.CharacterDataHandler = self._open[-1].append
        elif tag == "p":
            self._open.append([])
        elif tag in _UNSEEN:
            self._unseen_from = len(path)
        elif tag in _CHARACTERS:
            self._open[-1].append(_CHARACTERS[tag])
        elif (
            tag == "vanish" and path[-3:-1] == ["r", "rPr"] and _OFF.isdisjoint(attributes.values())
        ):
            self._unseen_from = len(path) - 2

    def _leave(self, _: str) -> None:
        tag = self._path.pop()
        if self._unseen_from:
            if len(self._path) < self._unseen_from:
                self._unseen_from = 0
        elif tag == "t":
            self.parser.CharacterDataHandler = None
        elif tag == "p" and (paragraph := "".join(self._open.pop())).strip():
            self.done.append(paragraph + self._end)
