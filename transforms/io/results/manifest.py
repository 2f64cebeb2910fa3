"""What `_SUCCESS` says of a result. docs/results.md has the format."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from ...base.errors import UsageError
from ...kernels.table.totals import Totals
from ..files.finding import MANIFEST, MANIFEST_START
from ..stores import storage
from .summary import Summary

VERSION = 2


class PartFacts(NamedTuple):
    size: int
    crc32: int


@dataclass(frozen=True)
class Manifest:
    """For Hadoop's results, and those of format 1, it is little more than these defaults."""

    columns: tuple[str, ...] = ("count",)
    trimmed: bool = False  # Whether rows were dropped for their numbers.
    groups: tuple[str, ...] = ()
    summary: Summary = field(default_factory=Summary)
    parts: Mapping[str, PartFacts] | None = None

    def to_bytes(self) -> bytes:
        summary = self.summary
        is_plain = self.columns == ("count",) and not (self.trimmed or self.groups)
        if is_plain and summary.keys.get("hadoop") is True:
            return b""
        remarks: dict[str, dict[str, int]] = {}
        for (kind, subject), count in sorted(summary.remarks.items()):
            remarks.setdefault(kind, {})[subject] = count
        fields = {
            "beamcount": VERSION,
            "groups": self.groups,
            "columns": self.columns,
            "trimmed": self.trimmed,
            "distinct": summary.distinct,
            "total": summary.totals.sum,
            "keys": dict(sorted(summary.keys.items())),
            "reading": dict(sorted(summary.reading.items())),
            "left_out": remarks,
            "parts": {name: part._asdict() for name, part in sorted((self.parts or {}).items())},
        }
        return f'{json.dumps(fields)[:-1]}, "totals": {summary.totals.to_json()}}}\n'.encode()

    @classmethod
    def read(cls, folder: str) -> Self | None:
        path = storage.join(folder, MANIFEST)
        with storage.naming("read", path):
            if not storage.exists(path):
                return None
            with storage.open_file(path) as file:
                content = file.read()
        if not content.startswith(MANIFEST_START):  # Hadoop's committers write their own.
            return cls()
        try:
            fields = json.loads(content)
            if fields["beamcount"] <= VERSION:
                return cls._parse(fields)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise UsageError(f"{path} is damaged: {error}") from None
        raise UsageError(f"{folder} was written by a newer beamcount")

    @classmethod
    def _parse(cls, fields: dict[str, Any]) -> Self:
        columns, trimmed = tuple(fields["columns"]), fields["trimmed"]
        if fields["beamcount"] == 1:
            return cls(columns, trimmed)
        left_out = fields["left_out"].items()
        remarks = {(kind, name): count for kind, of in left_out for name, count in of.items()}
        totals, settings = Totals.from_json(fields["totals"]), (fields["keys"], fields["reading"])
        summary = Summary(totals, fields["distinct"], Counter(remarks), *settings)
        parts = {name: PartFacts(**facts) for name, facts in fields["parts"].items()}
        return cls(columns, trimmed, tuple(fields["groups"]), summary, parts)


def require_alike(name: str, summary: Summary, other_name: str, other: Summary) -> None:
    """Refuses two counts whose keys were made in different ways, where that is known."""
    if not (summary.keys and other.keys):
        return
    ours, theirs = dict(summary.keys), dict(other.keys)
    # That a list has an entry of several words follows from its digest, so it is no setting.
    has_phrases = [settings.pop("spans_words", False) for settings in (ours, theirs)]
    spans_words = any(has_phrases) or {"n", "phrases", "categories"} & ours.keys()
    if spans_words and "scope" in summary.reading.keys() & other.reading.keys():
        ours["scope"], theirs["scope"] = summary.reading["scope"], other.reading["scope"]
    differing = [key for key in {"kind": 0, **ours, **theirs} if ours.get(key) != theirs.get(key)]
    if differing:
        setting = differing[0]
        here, there = (json.dumps(s.get(setting, "the default")).strip('"') for s in (ours, theirs))
        what = "the kind of key" if setting == "kind" else f"`{setting}`"
        raise UsageError(
            f"{name} and {other_name} were counted in different ways: "
            f"{what} is {here} in one, and {there} in the other"
        )
