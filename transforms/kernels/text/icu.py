"""All that we know of Unicode, through the C interface of the ICU that icu4py brings.

Python's own tables differ from one release to the next. icu4py's iterators hold the GIL, so all
other workers would wait while one reads Chinese.
"""

import contextlib
import ctypes
import functools
import itertools
import re
from ctypes import c_char_p, c_int32, c_int64, c_void_p
from typing import Any

import icu4py.breakers
import numpy as np
from numpy.typing import NDArray

from ...base.errors import BeamcountError, UsageError
from ..compiler.jit import OutInts, kernel
from ..compiler.machine import call_c
from .spans import Spans, view

GRAPHEMES, WORDS, SENTENCES = 0, 1, 3  # UBreakIteratorType

TURKIC = ("tr", "az")  # These have a dotted and a dotless i, in both cases.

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
def ranges(pattern: str) -> list[range]:
    """The code points of a UnicodeSet, such as `[[:L:]&[:Greek:]]`."""
    members = _call("uset_openPattern", c_char_p(pattern.encode("utf-16-le")), len(pattern))
    found, first, last = [], c_int32(), c_int32()
    for item in range(_int32(_function("uset_getItemCount")(members))):
        _call("uset_getItem", members, item, ctypes.byref(first), ctypes.byref(last), None, 0)
        found.append(range(first.value, last.value + 1))
    _function("uset_close")(members)
    return found


def characters(pattern: str) -> str:
    return "".join(map(chr, itertools.chain.from_iterable(ranges(pattern))))


def regex_class(pattern: str) -> str:
    """A UnicodeSet, spelled out for `re` or for Arrow."""
    edges = ((re.escape(chr(run[0])), re.escape(chr(run[-1]))) for run in ranges(pattern))
    return f"[{''.join(map('-'.join, edges))}]"


def normalize(text: str, form: str) -> str:
    """`form` is nfc, nfd, nfkc or nfkd. A run of marks out of order takes quadratic time."""
    source, normalizer = text.encode("utf-16-le"), _call(f"unorm2_get{form.upper()}Instance")
    room = len(source) // 2 * (18 if "k" in form else 4)  # The most that a character can grow.
    target = np.empty(room + 1, np.uint16)
    size = _call("unorm2_normalize", normalizer, source, len(source) // 2, *_buffer(target))
    return str(target[: _int32(size.value)].data, "utf-16-le")


def combining_class(character: str) -> int:
    return _int32(_function("u_getCombiningClass")(ord(character))) & 0xFF


def in_case(text: bytes, case: str, language: str | None) -> bytes:
    """`case` is lower or fold."""
    rules = _call("ucasemap_open", (language or "root").encode(), language in TURKIC)
    try:
        name = "ucasemap_utf8ToLower" if case == "lower" else "ucasemap_utf8FoldCase"
        target = np.empty(3 * len(text) + 1, np.uint8)
        size = _call(name, rules, *_buffer(target), text, len(text))
        return target[: _int32(size.value)].tobytes()
    finally:
        _function("ucasemap_close")(rules)


@functools.cache
def language(tag: str) -> str:
    """The language of a tag, by its shortest code: tr for tr-TR or tur."""
    if re.fullmatch(r"(?ai)[a-z]{2,3}([-_][a-z]{4})?([-_]([a-z]{2}|\d{3}))?", tag):
        code = np.zeros(16, np.uint8)
        size = _int32(_call("uloc_getLanguage", tag.encode(), *_buffer(code)).value)
        if ctypes.string_at(_function("uloc_getISO3Language")(code.tobytes())):
            return code[:size].tobytes().decode()
    raise UsageError(f"`locale` must be a known language's tag, such as tr or fr-CA, not {tag!r}")


def _buffer(array: NDArray[Any]) -> tuple[c_void_p, int]:
    return c_void_p(array.ctypes.data), min(len(array), 2**31 - 1)


def _int32(result: int | None) -> int:
    return c_int32(result or 0).value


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
