"""The chapters of an EPUB, in the order in which they are read."""

from collections.abc import Iterator

from ....base.errors import BeamcountError
from ..source import Source
from ._common import in_steps
from ._package import Package, opened, resolve
from .html import page_text

_ENCRYPTION = "meta-inf/encryption.xml"


def read(source: Source) -> Iterator[bytes]:
    with opened(source, "EPUB") as book:
        yield from in_steps(
            page_text(book.read(chapter), f"{source.name}/{chapter}", source, is_xml=True)
            for chapter in _chapters(book)
        )


def _chapters(book: Package) -> list[str]:
    contents = book.elements("META-INF/container.xml", "rootfile")[0]["full-path"]
    items = {item["id"]: item for item in book.elements(contents, "item")}
    spine = [items[entry["idref"]] for entry in book.elements(contents, "itemref")]
    pages = [item for item in spine if "ml" in item.get("media-type", "html")]  # Not pictures.
    chapters = list(dict.fromkeys(resolve(contents, item["href"]) for item in pages))
    # Books that anyone may read often have encrypted fonts.
    locked = book.elements(_ENCRYPTION, "CipherReference") if _ENCRYPTION in book.parts else []
    if {resolve("", part["URI"]) for part in locked}.intersection(chapters):
        raise BeamcountError(f"{book.name} is encrypted, with DRM")
    return chapters
