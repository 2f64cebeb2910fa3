"""How `by` and `where` name a value and test it."""

import re
from typing import NamedTuple, Self

from ..base.errors import UsageError

NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,9})?"
_SLICE = re.compile(r"(.+)\[(-?[0-9]{1,9})?:(-?[0-9]{1,9})?\]", re.DOTALL)
_TEST = re.compile(r"([^=!<>~]+)(==|!=|<=|>=|[=<>~])(.*)", re.DOTALL)


class Selector(NamedTuple):
    """One value of a record, or the characters of it from `start` to `stop`."""

    name: str
    is_place: bool  # Whether it is the record's file or folder, and not one of its fields.
    start: int
    stop: int | None

    @classmethod
    def parse(cls, written: str) -> Self:
        name, start, stop = cut.groups() if (cut := _SLICE.fullmatch(written)) else (written, 0, "")
        is_place = name in ("file", "folder")
        return cls(name.removeprefix("."), is_place, int(start or 0), int(stop) if stop else None)


class Condition(NamedTuple):
    written: str
    selector: Selector
    operator: str
    value: str

    @classmethod
    def parse(cls, written: str) -> Self:
        if not (test := _TEST.fullmatch(written)):
            raise UsageError(
                f"`where={written!r}` needs a field, one of = != < <= > >= ~ and a value, "
                "such as 'lang=en'. A shell needs the quotes"
            )
        name, operator, value = test.groups()
        value = value.strip() if name.endswith(" ") else value
        return cls(written, Selector.parse(name.strip()), operator.replace("==", "="), value)

    @property
    def is_numeric(self) -> bool:
        return self.operator != "~" and bool(re.fullmatch(NUMBER, self.value.strip()))
