"""Finds earlier results, and refuses a folder that is not one whole result."""

import itertools
import os
from collections import Counter
from dataclasses import dataclass, field

from ...base.errors import UsageError
from ..files.finding import MANIFEST, File, Finder
from ..files.globs import Filter
from ..stores import storage
from .manifest import Manifest, require_alike
from .reader import is_part


@dataclass
class Results:
    """A file that the user named, or that a glob finds loose, is taken on trust."""

    files: list[File] = field(default_factory=list)
    whole: dict[str, Manifest] = field(default_factory=dict)  # By the path of each folder.
    strays: list[str] = field(default_factory=list)  # In a result's folder, but no part of it.
    groups: tuple[str, ...] = ()

    @classmethod
    def find(cls, patterns: list[str], base: str) -> "Results":
        found = Finder(base, Filter(include=("*", MANIFEST))).find(patterns)
        results, folders, named = cls(), dict[str, list[File]](), set(patterns)
        for pattern, files in found.items():
            for file in files:
                is_inside = file.name.startswith(storage.join(pattern, "")) or _is_manifest(file)
                if file.name not in named and (is_part(file) or is_inside):
                    folders.setdefault(os.path.dirname(file.path), []).append(file)
                else:
                    results.files.append(file)
        names = {path: os.path.dirname(files[0].name) or "." for path, files in folders.items()}
        for path, files in folders.items():
            results._add(names[path], path, [file for file in files if not _is_manifest(file)])
        results._check([(names[path], manifest) for path, manifest in results.whole.items()])
        return results

    def _add(self, name: str, path: str, files: list[File]) -> None:
        if not (manifest := Manifest.read(path)):
            raise UsageError(f"{name} has no {MANIFEST}, so it may not be a whole result")
        if manifest.trimmed:
            raise UsageError(
                f"{name} was trimmed by `top`, `min_count` or `min_docs`, so its sums would be too "
                "low: to use it all the same, name its part files"
            )
        if "count" not in manifest.columns:
            raise UsageError(f"{name} has no count column, so it cannot be added up")
        found = {os.path.basename(file.name): file for file in files}
        if manifest.parts is None:
            _refuse_copies(found)
        for part, facts in (manifest.parts or {}).items():
            if part not in found or found[part].size != facts.size:
                what = "has been changed since it was written" if part in found else "is missing"
                raise UsageError(f"{storage.join(name, part)} {what}")
        self.files += [found.pop(part) for part in list(manifest.parts or found)]
        self.strays += [file.name for file in found.values()]
        self.whole[path] = manifest

    def _check(self, named: list[tuple[str, Manifest]]) -> None:
        for (name, manifest), (other_name, other) in itertools.pairwise(named):
            if manifest.groups != other.groups:
                ours, theirs = (", ".join(each.groups) or "nothing" for each in (manifest, other))
                raise UsageError(f"{name} was counted `by` {ours}, and {other_name} by {theirs}")
        known = [(name, manifest.summary) for name, manifest in named if manifest.summary.keys]
        for one, another in itertools.pairwise(known):
            require_alike(*one, *another)
        self.groups = named[0][1].groups if named else ()


def _is_manifest(file: File) -> bool:
    return os.path.basename(file.name) == MANIFEST


def _refuse_copies(files: dict[str, File]) -> None:
    """With no list of the parts, nothing says which of two with one number is the real one."""
    numbers = Counter(name.partition(".")[0] for name, file in files.items() if is_part(file))
    for name in sorted(files, reverse=True):
        if numbers[name.partition(".")[0]] > 1:
            raise UsageError(f"{files[name].name} may be a copy of another part: move one away")
