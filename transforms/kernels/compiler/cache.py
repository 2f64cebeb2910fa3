"""Where compiled kernels wait for the next run.

Numba's own files are checked against one source file, though a kernel holds code from many. They
have no checksum either, and stale or damaged machine code crashes the process.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import uuid
from pathlib import Path
from typing import Any

import numba
from numba.core.serialize import dumps

_KERNELS = Path(__file__).parent.parent
_DIGEST_BYTES = 32


class KernelFiles:
    """Stands in for Numba's IndexDataCacheFile. Each file is a digest, then what it vouches for."""

    def __init__(self, folder: str, name: str) -> None:
        self._stem, self._sources = os.path.join(folder, name), _digest_of_sources()

    def load(self, key: object) -> Any:
        with contextlib.suppress(OSError):
            saved = self._path(key).read_bytes()
            if saved[:_DIGEST_BYTES] == self._digest(content := saved[_DIGEST_BYTES:]):
                return pickle.loads(content)
        return None

    def save(self, key: object, compiled: object) -> None:
        content, unfinished = dumps(compiled), Path(f"{self._stem}.{uuid.uuid4().hex}")
        with contextlib.suppress(OSError):  # The next run compiles again.
            try:
                unfinished.write_bytes(self._digest(content) + content)
                unfinished.replace(self._path(key))
            finally:
                unfinished.unlink(missing_ok=True)

    def _path(self, key: object) -> Path:
        """Numba's key holds the argument types and the kind of processor."""
        variant = hashlib.sha256(repr((key, sys.version)).encode()).hexdigest()[:16]
        return Path(f"{self._stem}-{variant}.nbc")

    def _digest(self, content: bytes) -> bytes:
        return hashlib.sha256(self._sources + content).digest()


@functools.cache
def _digest_of_sources() -> bytes:
    paths = [*sorted(_KERNELS.rglob("*.py")), _KERNELS.parent / "base/limits.py"]
    sources = [numba.__version__.encode(), *(path.read_bytes() for path in paths)]
    return hashlib.sha256(b"\0".join(sources)).digest()
