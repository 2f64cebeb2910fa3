"""How an option is declared. Its flag, its help, its keyword and its checks all come from that."""

import dataclasses
import functools
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, ClassVar, Self, dataclass_transform

from ..base.errors import UsageError, require_choice, require_range

Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]


@dataclasses.dataclass(frozen=True)
class Option:
    """One with neither `metavar` nor `choices` is a switch. One with no `help` has no flag."""

    help: str
    metavar: str | None = None
    choices: Collection[str] = ()
    between: tuple[int, ...] = ()  # The least, and perhaps the most.
    repeats: bool = False  # Its value is then a tuple, though Python may give just one item.
    parse: Callable[[str], object] = str  # From the command's word. May raise ValueError.
    flags: str = ""  # In place of the name with dashes.

    def checked(self, name: str, value: object) -> object:
        if self.repeats:
            if isinstance(value, Iterable) and not isinstance(value, str):
                return tuple(map(_unwrapped, value))
            return () if value is None else (_unwrapped(value),)
        if self.choices and value is not None:
            require_choice(name, value, self.choices)
        if self.between and value is not None:
            require_range(name, value, *self.between)
        return _unwrapped(value)


def _unwrapped(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def option(help: str, *, default: object, **details: Any) -> Any:
    """A field of Settings. `details` are those of Option."""
    details.setdefault("parse", int if "between" in details else str)
    return dataclasses.field(default=default, metadata={"option": Option(help, **details)})


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(option,))
class Settings:
    """Each subclass is a frozen dataclass. A job's settings inherit from those of its steps."""

    section: ClassVar[str]  # The heading in `--help` for the options that a class declares.
    without: ClassVar[tuple[str, ...]] = ()  # Inherited options that a class does not offer.

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        for name, declared in self.options().items():
            object.__setattr__(self, name, declared.checked(name, getattr(self, name)))
        for kind in reversed(type(self).__mro__):
            if check := vars(kind).get("check"):
                check(self)

    def check(self) -> None:
        """Refuses options that do not go together. That of each base class is called too."""

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {name: field.metadata["option"] for name, field in cls._fields().items()}

    @classmethod
    def parse(cls, keywords: Mapping[str, object], user: str) -> Self:
        """None stands for the default. `user` is the job or transform, for messages."""
        for name in sorted(keywords.keys() - cls._fields().keys()):
            raise UsageError(f"`{name}` has no meaning for {user}")
        return cls(**{name: value for name, value in keywords.items() if value is not None})

    def given(self, *kinds: type["Settings"]) -> dict[str, Any]:
        """The keywords that are not at their default: all, or those that these classes have."""
        fields = (field for kind in kinds or [type(self)] for field in kind._fields().values())
        values = ((field, getattr(self, field.name, field.default)) for field in fields)
        return {field.name: value for field, value in values if value != field.default}

    def refuse(self, names: Iterable[str], why: str) -> None:
        for name in sorted(self.given().keys() & set(names)):
            raise UsageError(f"`{name}` has no meaning {why}")

    @classmethod
    @functools.cache
    def _fields(cls) -> dict[str, dataclasses.Field[object]]:
        fields = dataclasses.fields(cls)  # type: ignore[arg-type]
        return {field.name: field for field in fields if field.name not in cls.without}
