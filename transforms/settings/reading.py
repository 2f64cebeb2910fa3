"""Which files are read, and how."""

import codecs
import functools

from ..base.errors import UsageError
from .common import Compatible, Language
from .declaring import option
from .fields import Condition, Selector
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

    include: tuple[str, ...] = option(
        "read only the files in a folder or archive that match",
        default=(),
        metavar="GLOB",
        repeats=True,
    )
    exclude: tuple[str, ...] = option(
        "leave out the files and folders that match", default=(), metavar="GLOB", repeats=True
    )
    input_format: str | None = option(
        "in place of what the name says", default=None, choices=INPUT_FORMATS
    )
    field: tuple[str, ...] = option(
        "a field or column that has text, such as 'messages[].content' (default: text)",
        default=(),
        metavar="NAME",
        repeats=True,
    )
    where: tuple[str, ...] = option(
        "keep the records that pass, such as 'lang=en': = != < <= > >=, or ~ for a pattern",
        default=(),
        metavar="TEST",
        repeats=True,
    )
    skip_bad_records: bool = option("go on past broken records, and count them", default=False)
    scope: str | None = option(
        "what n-grams stay inside and the docs column counts "
        "(default: line, or document for records)",
        default=None,
        choices=("line", "sentence", "paragraph", "document"),
    )
    by: tuple[str, ...] = option(
        "count each group apart: file, folder, a field, or a slice such as 'date[:4]'",
        default=(),
        metavar="FIELD",
        repeats=True,
    )
    keep_bom: bool = option("", default=False)
    # CSV and TSV are lines unless there is a `field`, and a list's items become quoted cells.
    for_keywords: bool = option("", default=False)
    # `field` was given for another input, so it is no error if this one is plain text.
    field_is_borrowed: bool = option("", default=False)
    field_option: str = option("", default="field")  # The one that a message should name.
    plain_scope: str = option("", default="line")  # For plain files, if there is no `scope`.
    # Each group ends with the file's name, and the number there of the record or first line.
    numbered: bool = option("", default=False)

    def check(self) -> None:
        plain = (self.input_format or "text", self.scope or "line") == ("text", "line")
        if self.hadoop and (self.field or not plain):
            raise UsageError(
                "`hadoop` reads lines, so `field`, `input_format` and `scope` do not apply"
            )
        if self.hadoop:
            self.refuse(["by", "where", "skip_bad_records"], "with `hadoop`, which reads lines")
        if not all(self.named_fields):
            raise UsageError("`field`, `by` and `where` need the name of a field")
        lists = {
            *map(_list_of, self.text_fields),
            *filter(None, map(_list_of, self.selected_fields)),
        }
        if self.selected_list and lists != {self.selected_list}:
            raise UsageError(
                f"`by` and `where` can go into {self.selected_list} only if each `field` does too"
            )
        if len(set(self.group_names)) < len(self.by):
            raise UsageError("`by` was given the same name twice")

    @functools.cached_property
    def text_fields(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.field)) or ("text",)

    @functools.cached_property
    def groups(self) -> tuple[Selector, ...]:
        return tuple(map(Selector.parse, self.by))

    @functools.cached_property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(map(Condition.parse, self.where))

    @property
    def group_names(self) -> tuple[str, ...]:
        """For the columns. `.file` loses its dot unless `file` is there too."""
        return tuple(name if name[1:] in self.by else name.removeprefix(".") for name in self.by)

    @functools.cached_property
    def named_fields(self) -> tuple[str, ...]:
        """Those that `field`, `by` and `where` ask of records."""
        return tuple(dict.fromkeys((*self.own_field, *self.selected_fields)))

    @property
    def own_field(self) -> tuple[str, ...]:
        return () if self.field_is_borrowed else self.field

    @property
    def selected_fields(self) -> list[str]:
        selectors = *self.groups, *(condition.selector for condition in self.conditions)
        return [selector.name for selector in selectors if not selector.is_place]

    @functools.cached_property
    def selected_list(self) -> str:
        """Such as `turns[]`, if `by` or `where` picks among the items of that list."""
        return max(map(_list_of, self.selected_fields), key=len, default="")

    @functools.cached_property
    def all_fields(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.text_fields + self.named_fields))


def _list_of(field: str) -> str:
    return "".join(field.rpartition("[]")[:2])


@functools.cache
def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
