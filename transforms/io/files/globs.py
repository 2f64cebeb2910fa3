"""Which names a glob, `include` and `exclude` let through."""

import fnmatch
import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

# What Hadoop, Spark and archivers leave beside the data.
_MARKER = re.compile(
    r"_(SUCCESS|logs|(common_|spark_)?metadata|delta_log|_MACOSX|\$folder\$"
    r"|(temporary|started_|committed_).*)"
)


class Glob(NamedTuple):
    """What is left of a pattern to match, in each of the ways it has matched so far."""

    remainders: frozenset[tuple[str, ...]]

    @classmethod
    def parse(cls, pattern: str, *, literal: bool) -> tuple[str, "Glob"]:
        """The folder to start from, and the rest. A folder that matches is taken whole."""
        parts = pattern.split("/")
        magic = [not literal and glob.has_magic(part) for part in parts]
        fixed = [*magic, True].index(True)
        start = "/".join(parts[:fixed]) or ("/" if fixed else "")
        return start, cls(frozenset([(*filter(None, parts[fixed:]), "**")]))

    @property
    def matches(self) -> bool:
        return self == EVERYTHING or any(set(parts) == {"**"} for parts in self.remainders)

    @property
    def prefix(self) -> str:
        """What the next name must start with."""
        starts = {re.split(r"[*?[]", parts[0])[0] for parts in self.remainders}
        return "" if len(starts) > 1 else starts.pop()

    @property
    def takes_any_depth(self) -> bool:
        return any(parts[0] == "**" for parts in self.remainders)

    def after(self, name: str, *, hidden: bool) -> "Glob":
        """A wildcard does not match the start of a `hidden` name."""
        if self == EVERYTHING and not hidden:
            return self
        ways = (_consume(parts, name, hidden) for parts in self.remainders)
        return Glob(frozenset(left for way in ways for left in way))


EVERYTHING = Glob(frozenset([("**",)]))


def _consume(parts: tuple[str, ...], name: str, hidden: bool) -> Iterator[tuple[str, ...]]:
    if parts[0] == "**":
        if not hidden:
            yield parts
        if parts[1:]:
            yield from _consume(parts[1:], name, hidden)
    elif (not hidden or parts[0][0] == name[0]) and (
        name == parts[0] or fnmatch.fnmatchcase(name, parts[0])
    ):
        yield parts[1:]


@dataclass(frozen=True)
class Filter:
    """A glob with a slash matches a `name` as the user would write it, or its part `inside`."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def excludes(self, name: str, inside: str) -> bool:
        return any(matches(pattern, name, inside) for pattern in self.exclude)

    def includes(self, name: str, inside: str) -> bool:
        """A hidden folder that `include` names is taken whole."""
        return not self.include or any(
            matches(pattern, name, inside)
            or any(_asks_for(pattern.rstrip("/"), part) for part in inside.split("/"))
            for pattern in self.include
        )

    def hides(self, base_name: str) -> bool:
        return base_name[0] in "._" and not any(
            _asks_for(part, base_name) for pattern in self.include for part in pattern.split("/")
        )


def is_missed(hidden_name: str) -> bool:
    """Whether a user may have meant it to be read."""
    return hidden_name[0] == "_" and not _MARKER.fullmatch(hidden_name)


def matches(pattern: str, name: str, inside: str) -> bool:
    if "/" not in (pattern := pattern.rstrip("/")):
        return _fit([pattern], [os.path.basename(name.rstrip("/"))])
    return any(_fit(parts_of(pattern), parts_of(path)) for path in (name, inside))


def parts_of(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".")]


def _fit(patterns: Sequence[str], names: Sequence[str]) -> bool:
    if not patterns or not names:
        return not patterns and not names
    if patterns[0] == "**":
        return any(_fit(patterns[1:], names[at:]) for at in range(len(names) + 1))
    same = names[0] == patterns[0] or fnmatch.fnmatchcase(names[0], patterns[0])
    return same and _fit(patterns[1:], names[1:])


def _asks_for(pattern: str, base_name: str) -> bool:
    if not base_name.startswith((".", "_")) or pattern[:1] != base_name[0]:
        return False
    return pattern == base_name or (
        _fit([pattern], [base_name]) and not _MARKER.fullmatch(base_name)
    )
