"""The text that a browser shows of a page.

The page must be as an HTML parser writes it back: elements nest, names are in lower case, values
are in double quotes, and only & < > " and the no-break space are escaped.
"""

import functools

import numpy as np

from ..compiler.jit import Bytes, Ints, OutBytes, helper, kernel
from .spans import LF

_BLOCK, _BREAK, _KEEPS_LINES, _UNSEEN, _RAW, _EMPTY, _IF_OPEN = (1 << bit for bit in range(7))
_ELEMENTS = {
    _BLOCK: "address article aside blockquote button caption center dd details dialog dir div dl "
    "dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main "
    "menu nav ol optgroup option p pre search section select summary table td text textarea th "
    "tr ul",
    _BREAK: "br",
    _KEEPS_LINES: "pre textarea",
    _UNSEEN: "annotation annotation-xml audio canvas datalist desc metadata noscript object rp rt "
    "template title video",
    _RAW: "iframe noembed noframes script style",  # Unseen, and what is in them is not escaped.
    _EMPTY: "area base basefont bgsound br col embed frame hr img input keygen link meta param "
    "source track wbr",
    _IF_OPEN: "dialog",
}
_OPENING, _CLOSING, _SLASH, _BANG, _DASH, _AMPERSAND, _SEMICOLON = b"<>/!-&;"
_SPACE, _QUOTE, _EQUALS = b' "='

# What parts the next character from the last.
_NOTHING, _A_SPACE, _A_LINE, _A_BLOCK = range(4)

_BASE, _MASK = 131, 2**55 - 1


def _code(name: str) -> int:
    return functools.reduce(lambda code, byte: (code * _BASE + byte) & _MASK, name.encode(), 0)


_HIDDEN, _UNTIL_FOUND, _OPEN, _STYLE = map(_code, ["hidden", "until-found", "open", "style"])
_NO_DISPLAY, _INVISIBLE = _code("display:none"), _code("visibility:hidden")
_LT, _GT, _NBSP = map(_code, ["lt", "gt", "nbsp"])
_NAMES = sorted({name for names in _ELEMENTS.values() for name in names.split()}, key=_code)
_CODES = np.array(list(map(_code, _NAMES)))
_KINDS = np.array([sum(k for k in _ELEMENTS if name in _ELEMENTS[k].split()) for name in _NAMES])


def shown_text(page: bytes, *, blank_lines: bool) -> bytes:
    """Its lines. With `blank_lines`, one follows each block."""
    out = np.empty(len(page) + 2, np.uint8)
    size = _flatten(np.frombuffer(page, np.uint8), _CODES, _KINDS, blank_lines, out)
    return out[:size].tobytes()


@helper
def _word(page: Bytes, at: int, stop: int) -> tuple[int, int]:
    """The code of what is before a space, `>` or `stop`, and where that is."""
    code = 0
    while at < len(page) and page[at] != stop and page[at] != _SPACE and page[at] != _CLOSING:
        code, at = (code * _BASE + page[at]) & _MASK, at + 1
    return code, at


@helper
def _kind(code: int, codes: Ints, kinds: Ints) -> int:
    low, high = 0, len(codes) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if codes[middle] < code else (low, middle)
    return kinds[low] if codes[low] == code else 0


@helper
def _attributes(page: Bytes, at: int, is_closed: bool) -> tuple[bool, int]:
    """Whether they hide their element, and where its tag ends."""
    hides = False
    while at < len(page) and page[at] != _CLOSING:
        name, at = _word(page, at + 1, _EQUALS)
        if at + 1 < len(page) and page[at] == _EQUALS and page[at + 1] == _QUOTE:
            at, rule = at + 2, 0
            while at < len(page) and page[at] != _QUOTE:
                if name == _STYLE or name == _HIDDEN:  # noqa: SIM109
                    if page[at] == _SEMICOLON or page[at] == _BANG:
                        hides, rule = hides | (rule == _NO_DISPLAY) | (rule == _INVISIBLE), 0
                    elif page[at] > _SPACE:
                        rule = (rule * _BASE + (page[at] | 0x20)) & _MASK
                at += 1
            hides |= (rule == _NO_DISPLAY) | (rule == _INVISIBLE)
            hides |= name == _HIDDEN and rule != _UNTIL_FOUND
            at += 1
        is_closed &= name != _OPEN
    return hides or is_closed, at + 1


@helper
def _after_raw(page: Bytes, at: int, name: int) -> int:
    while at + 1 < len(page):
        if page[at] == _OPENING and page[at + 1] == _SLASH:
            code, end = _word(page, at + 2, _OPENING)
            if code == name:
                return end + 1
        at += 1
    return len(page)


@helper
def _after_comment(page: Bytes, at: int) -> int:
    for end in range(at + len("<!---->") - 1, len(page)):
        if page[end] == _CLOSING and page[end - 1] == _DASH and page[end - 2] == _DASH:
            return end + 1
    return len(page)


@kernel
def _flatten(page: Bytes, codes: Ints, kinds: Ints, blank_lines: bool, out: OutBytes) -> int:
    at = size = keeping_lines = 0
    hider = hidden_depth = 0  # The outermost hidden element, and how many of its name are open.
    gap = _NOTHING
    while at < len(page):
        byte = np.int64(page[at])
        if byte == _OPENING and at + 1 < len(page) and page[at + 1] == _BANG:
            at = _after_comment(page, at)
        elif byte == _OPENING and at + 1 < len(page):
            ends = page[at + 1] == _SLASH
            name, end = _word(page, at + 1 + ends, _CLOSING)
            kind, is_body, step = _kind(name, codes, kinds), at == 0, -1 if ends else 1
            hides, at = _attributes(page, end, kind & _IF_OPEN != 0)
            if kind & _RAW and not ends:
                at = _after_raw(page, at, name)
            elif hidden_depth:
                hidden_depth += step if name == hider else 0
            elif (hides or kind & _UNSEEN) and not (ends or is_body):  # A script shows the body.
                hider, hidden_depth = name, 0 if kind & _EMPTY else 1
            elif kind & (_BLOCK | _BREAK):
                gap = _A_BLOCK if kind & _BLOCK or gap >= _A_LINE else _A_LINE
                keeping_lines += step if kind & _KEEPS_LINES else 0
        elif hidden_depth:
            at += 1
        elif byte <= _SPACE:
            ends_line = keeping_lines > 0 and byte == LF
            gap = min(max(gap + 1, _A_LINE), _A_BLOCK) if ends_line else max(gap, _A_SPACE)
            at += 1
        else:
            if gap and size:
                out[size] = _SPACE if gap == _A_SPACE else LF
                out[size + 1] = LF
                size += 1 + (gap == _A_BLOCK and blank_lines)
            if byte == _AMPERSAND:
                name, at = _word(page, at + 1, _SEMICOLON)
                if name == _NBSP:
                    out[size], size, byte = 0xC2, size + 1, np.int64(0xA0)
                elif name == _LT or name == _GT:  # noqa: SIM109
                    byte = np.int64(_OPENING if name == _LT else _CLOSING)
            out[size] = byte
            at, size, gap = at + 1, size + 1, _NOTHING
    out[size] = out[size + 1] = LF
    return size + 1 + blank_lines if size else 0
