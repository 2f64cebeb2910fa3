"""The jobs' settings, as commands and flags."""

import functools
import importlib
import re
import shlex
from typing import Any, NamedTuple

from ...transforms.settings.declaring import Option, Settings
from .. import JOBS
from ..job import Job

_SECTIONS = ("what to count", "words", "lists", "input", "output", "running")
_KEYWORD = re.compile(r"""`(\w+)(?:=('[^']*'|"[^"]*"|\w+))?`""")


class Flag(NamedTuple):
    name: str  # Of the setting.
    option: Option
    section: str

    @property
    def spellings(self) -> list[str]:
        dashes = "-" if len(self.name) == 1 else "--"
        return self.option.flags.split() or [dashes + self.name.rstrip("_").replace("_", "-")]

    @property
    def takes_value(self) -> bool:
        return bool(self.option.metavar or self.option.choices)


class Command(NamedTuple):
    summary: str
    job: Job[Any]

    @property
    def flags(self) -> list[Flag]:
        kind = self.job.settings
        flags = [Flag(n, o, _section(kind, n)) for n, o in kind.options().items() if o.help]
        return sorted(flags, key=lambda flag: _SECTIONS.index(flag.section))


def _section(kind: type[Settings], name: str) -> str:
    return next(base for base in kind.mro() if name in vars(base)).section  # type: ignore[attr-defined]


@functools.cache
def command(name: str) -> Command:
    module = importlib.import_module(f"..{name}", __package__)
    return Command((module.__doc__ or "").partition("\n")[0], module.run)


def every_flag() -> dict[str, Flag]:
    return {flag.name: flag for name in JOBS for flag in command(name).flags}


def with_flags(message: str) -> str:
    """Writes `errors='replace'` as --errors replace."""

    def as_flag(match: re.Match[str]) -> str:
        if not (flag := every_flag().get(match[1])):
            return match[0]
        if match[2] is None or not flag.takes_value:
            return flag.spellings[0]
        value = match[2][1:-1] if match[2][0] in "'\"" else match[2]
        return f"{flag.spellings[0]} {shlex.quote(value)}"

    return _KEYWORD.sub(as_flag, message)
