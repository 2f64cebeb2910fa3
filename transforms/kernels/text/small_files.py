"""Reads many small files in one call. In Python, each system call would mean a wait for the GIL."""

import ctypes
import os
from collections.abc import Sequence

import numpy as np

from ..compiler.jit import Ints, OutBytes, kernel
from ..compiler.machine import call_c
from .spans import LF, as_bytes, view
from .unicode import starts_with_bom

_FLAGS = os.O_RDONLY | os.O_CLOEXEC
_OPEN, _READ, _CLOSE = (
    ctypes.cast(ctypes.CDLL(None)[name], ctypes.c_void_p).value or 0
    for name in ("open", "read", "close")
)


def read_all(paths: Sequence[str], sizes: Sequence[int]) -> bytes | None:
    """Each ends with LF. None if one cannot be read, is not of its size, or starts with a BOM."""
    names = view(os.fsencode("\0".join([*paths, ""])))
    addresses = names.ctypes.data + np.append(0, np.flatnonzero(names == 0)[:-1] + 1)
    text = np.empty(sum(sizes) + len(sizes), np.uint8)
    size = _read_all(_OPEN, _READ, _CLOSE, addresses, np.array(sizes), text.ctypes.data, text)
    return as_bytes(text[:size]) if size >= 0 else None


@kernel
def _read_all(
    open_: int, read: int, close: int, names: Ints, sizes: Ints, address: int, text: OutBytes
) -> int:
    """Addresses are arguments, since a constant would be cached for the next process."""
    size = 0
    for file in range(len(sizes)):
        descriptor = call_c(open_, names[file], _FLAGS)
        if descriptor < 0:
            return -1
        length = call_c(read, descriptor, address + size, sizes[file] + 1)
        call_c(close, descriptor)
        if length != sizes[file] or starts_with_bom(text[: size + length], size):
            return -1
        size += length
        if length and text[size - 1] != LF:
            text[size] = LF
            size += 1
    return size
