"""Packs the installed beamcount as a wheel again, for workers that have only Beam."""

import base64
import hashlib
import importlib.metadata
import os
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from ... import pipelines, transforms

_PACKED = (".py", ".typed", ".html", ".css", ".js", ".yaml")
_WHEEL = "Wheel-Version: 1.0\nGenerator: beamcount\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def rebuild(folder: str, extras: Iterable[str]) -> str:
    """Gives its path. It needs no checkout, and what `extras` bring is no longer optional."""
    installed = importlib.metadata.distribution("beamcount")
    stem = f"beamcount-{installed.version}"
    info = f"{stem}.dist-info"
    files = dict(_sources()) | {
        f"{info}/METADATA": _metadata(installed, extras).encode(),
        f"{info}/WHEEL": _WHEEL.encode(),
        f"{info}/entry_points.txt": (installed.read_text("entry_points.txt") or "").encode(),
    }
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    path = os.path.join(folder, f"{stem}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)  # With no date, the same code gives the same wheel.
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path


def _sources() -> Iterator[tuple[str, bytes]]:
    for package in (pipelines, transforms):
        root, prefix = Path(package.__path__[0]), package.__name__.replace(".", "/")
        for path in sorted(path for path in root.rglob("*") if path.suffix in _PACKED):
            yield f"{prefix}/{path.relative_to(root).as_posix()}", path.read_bytes()


def _metadata(installed: importlib.metadata.Distribution, extras: Iterable[str]) -> str:
    wanted = {f'extra == "{extra}"' for extra in extras}
    # Pip must keep the Beam that the worker's container was built for.
    needs = {f"apache-beam=={importlib.metadata.version('apache-beam')}"}
    for requirement in installed.requires or ():
        package, _, condition = requirement.partition(";")
        if condition.strip() in wanted:
            needs.add(package)
        elif "extra ==" not in condition:
            needs.add(requirement)
    lines = [
        f"{name}: {installed.metadata[name]}" for name in ("Name", "Version", "Requires-Python")
    ]
    lines += [f"Requires-Dist: {need}" for need in sorted(needs)]
    return "\n".join(["Metadata-Version: 2.1", *lines, ""])


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
