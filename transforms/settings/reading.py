"""Which files are read, and how."""

import codecs
import functools

from ..base.errors import UsageError
from .common import Compatible, Language
from .declaring import option
from .formats import INPUT_FORMATS


class Decoding(Compatible):
    """What holds for lists too."""

    section = "input"

    encoding: str = option(
        "of the input and of lists (default: utf-8)", default="utf-8", metavar="NAME"
    )
    errors: str = option(
        "stop at invalid bytes (default), or replace them",
        default="strict",
        choices=("strict", "replace"),
    )

    def check(self) -> None:
        try:
            "".encode(self.encoding)
        except (LookupError, ValueError):
            raise UsageError(f"`encoding={self.encoding!r}` is not a known encoding") from None
        if self.hadoop and not is_utf8(self.encoding):
            raise UsageError("`encoding` has no meaning with `hadoop`, which reads UTF-8")


class Reading(Decoding, Language):
    section = "input"

    field: str | None = option(
        "the field or column that has the text (default: text)", default=None, metavar="NAME"
    )
    input_format: str | None = option(
        "in place of what the name says", default=None, choices=INPUT_FORMATS
    )
    scope: str | None = option(
        "what n-grams stay inside and the docs column counts "
        "(default: line, or document for records)",
        default=None,
        choices=("line", "paragraph", "document"),
    )
    by: tuple[str, ...] = option(
        "count each group apart: file, folder, a field, or a slice such as 'date[:4]'",
        default=(),
        metavar="FIELD",
        repeats=True,
    )
    keep_bom: bool = option("", default=False)

    def check(self) -> None:
        plain = (self.input_format or "text", self.scope or "line") == ("text", "line")
        if self.hadoop and (self.field or not plain):
            raise UsageError(
                "`hadoop` reads lines, so `field`, `input_format` and `scope` do not apply"
            )


@functools.cache
def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
