"""Cuts UTF-8 into words or graphemes, through the C interface of the ICU that icu4py brings.

icu4py's own iterators hold the GIL, so all other workers would wait while one reads Chinese.
"""

import contextlib
import ctypes
import functools
from ctypes import c_char_p, c_int32, c_int64, c_void_p
from typing import Any

import icu4py.breakers
import numpy as np

from ...base.errors import BeamcountError
from ..compiler.jit import OutInts, kernel
from ..compiler.machine import call_c
from .spans import Spans, view

GRAPHEMES, WORDS = 0, 1  # UBreakIteratorType

_DONE = -1

# ICU takes up a dictionary when it first meets a script, and "ー" has no script. So unless it has
# read these, where it cuts "ーです" depends on the text that came before.
_PRIMER = "学生\n〱〱\n".encode()


def segments(text: bytes, kind: int, locale: str | None = None) -> Spans:
    """Each byte of the text is in one of them."""
    text = _PRIMER + text
    with contextlib.ExitStack() as opened:
        source = _call("utext_openUTF8", c_void_p(), c_char_p(text), c_int64(len(text)))
        opened.callback(_function("utext_close"), source)
        name = c_char_p((locale or "root").encode())
        breaker = _call("ubrk_open", c_int32(kind), name, c_void_p(), c_int32(0))
        opened.callback(_function("ubrk_close"), breaker)
        _call("ubrk_setUText", breaker, source)
        advance = ctypes.cast(_function("ubrk_next"), c_void_p)
        edges = np.empty(len(text) + 1, np.int64)
        found = _find_edges(advance.value or 0, breaker.value or 0, edges)
    first = np.searchsorted(edges[:found], len(_PRIMER))
    return Spans(view(text), edges[first:found], edges[first + 1 : found + 1])


@functools.cache
def _function(name: str) -> Any:
    """ICU's names end in its major version."""
    function = ctypes.CDLL(icu4py.breakers.__file__)[f"{name}_{icu4py.icu_version_info[0]}"]
    function.restype = c_void_p
    return function


def _call(name: str, *arguments: object) -> c_void_p:
    status = c_int32(0)
    result = _function(name)(*arguments, ctypes.byref(status))
    if status.value > 0:  # Those below zero are only warnings.
        raise BeamcountError(f"ICU's {name} failed with error {status.value}")
    return c_void_p(result)


@kernel
def _find_edges(advance: int, breaker: int, edges: OutInts) -> int:
    found = edges[0] = 0
    while True:
        edge = call_c(advance, breaker)
        if edge == _DONE:
            return found
        found += 1
        edges[found] = edge
