"""JSON values as stretches of their own text. An empty stretch is a value that is not there.

Arrow's reader takes a missing field for null, cannot give a number as it was written, and fails a
whole block for one odd record. Other libraries make a Python object for each value.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.jit import Bytes, Ints, OutBytes, OutInts, helper, kernel
from ..compiler.machine import append_line, between64, byte_set, match64, seldom, trailing_zeros
from .cells import QUOTE, QUOTES, find
from .spans import Spans, Strings, count_bytes, strings_from, view

MAX_DEPTH = 1000
OBJECT, ARRAY = b"{["
_CLOSING = 2  # Added to an opening bracket, it gives the closing one.
# What `children` can be in the middle of: nothing, an array, or values that just follow each other.
OUTSIDE, IN_ARRAY, IN_SERIES = 0, ARRAY + _CLOSING, 1

_BACKSLASH, _COLON, _COMMA, _MINUS, _PLUS, _POINT, _ZERO, _E, _U, _N, _A = b"\\:,-+.0euna"
_LOWER_CASE = 0x20
_ESCAPES, _SHORT_ESCAPES, _LETTER_U = map(byte_set, (b"\\", b'"\\/bfnrt', b"u"))
_STEP = 58  # Through a string. An escape that starts in these bytes ends within 64.
_ODD_BITS = 0x0AAAAAAAAAAAAAAA
_WORDS = view(b"null true false NaN Infinity -Infinity ")
_UNESCAPED, _HEX = np.zeros(256, np.uint8), np.zeros(256, np.int64)
_UNESCAPED[list(b'"\\/bfnrt')] = list(b'"\\/\b\f\n\r\t')
_HEX[list(b"0123456789abcdefABCDEF")] = [*range(16), *range(10, 16)]


class Children(NamedTuple):
    """The members of objects and the items of arrays, in order. An item's key is empty."""

    parents: Ints
    keys: Spans
    values: Spans  # The last one of a broken parent may be empty.
    faults: Ints  # For each parent, the place where it stops being JSON, or -1.


def children(values: Spans, inside: int = OUTSIDE) -> Children:
    most = count_bytes(values.data, b",{") + values.size + 1
    found, faults = np.empty(5 * most, np.int64), np.empty(values.size, np.int64)
    size = _scan(*values, inside, np.empty(MAX_DEPTH, np.uint8), found, faults)
    parents, *edges = np.ascontiguousarray(found[: 5 * size].reshape(size, 5).T)
    return Children(parents, Spans(values.data, *edges[:2]), Spans(values.data, *edges[2:]), faults)


def first_bytes(values: Spans) -> Bytes:
    """What tells the kind of each value, or 0."""
    first, there = np.zeros(values.size, np.uint8), values.ends > values.starts
    first[there] = values.data[values.starts[there]]
    return first


def as_text(values: Spans) -> tuple[Strings, int]:
    """Strings are unquoted, null and NaN are empty, and the rest is as written.

    Also gives the number of escapes that were half of a character, and so left invalid UTF-8.
    """
    text, offsets = np.empty(values.lengths.sum(), np.uint8), np.zeros(values.size + 1, np.int64)
    halves = _as_text(*values, text, offsets)
    return strings_from(text, offsets), halves


# Each of these gives the place after what it reads, or else ~ the place of a fault.


@helper
def _after_spaces(data: Bytes, at: int, end: int) -> int:
    while at < end and data[at] <= 32 and (1 << data[at]) & 0x100002600:  # Tab, LF, CR, space.
        at += 1
    return at


@helper
def _after_digits(data: Bytes, start: int, end: int) -> int:
    at = start
    while at < end and _ZERO <= data[at] <= _ZERO + 9:
        at += 1
    return at if at > start else ~at


@helper
def _after_number(data: Bytes, at: int, end: int) -> int:
    at += data[at] == _MINUS
    at = at + 1 if at < end and data[at] == _ZERO else _after_digits(data, at, end)
    if 0 <= at < end and data[at] == _POINT:
        at = _after_digits(data, at + 1, end)
    if 0 <= at < end and data[at] | _LOWER_CASE == _E:
        signed = at + 1 < end and (data[at + 1] == _MINUS or data[at + 1] == _PLUS)
        at = _after_digits(data, at + 1 + signed, end)
    return at


@helper
def _after_word(data: Bytes, at: int, end: int) -> int:
    length, same = 0, True
    for letter in range(len(_WORDS)):
        if _WORDS[letter] != 32:
            same = same and at + length < end and data[at + length] == _WORDS[letter]
            length += 1
        elif same:
            return at + length
        else:
            length, same = 0, True
    return ~at


@helper
def _code_unit(data: Bytes, at: int) -> int:
    """Of the \\u escape here."""
    unit = 0
    for digit in range(at + 2, at + 6):
        unit = 16 * unit + _HEX[data[digit]]
    return unit


@helper
def _escapes(backslashes: int) -> int:
    """The first, third and so on of each run, by a carry (Langdale and Lemire, 2019)."""
    return ((backslashes << 1 | _ODD_BITS) - backslashes ^ _ODD_BITS) & backslashes


@helper
def _after_string(data: Bytes, at: int, end: int) -> int:
    at += 1
    while at < end:
        step = min(end - at, _STEP)
        within = (1 << step) - 1
        escapes = _escapes(match64(data, at, _ESCAPES) & within)
        quotes = match64(data, at, QUOTES) & within & ~(escapes << 1)
        escapes &= (quotes & -quotes) - 1
        others = escapes & ~(match64(data, at, _SHORT_ESCAPES) >> 1)
        if others:
            digits = between64(data, at, _ZERO, _ZERO + 9) | between64(data, at, _A, _A + 5)
            digits |= between64(data, at, _A - _LOWER_CASE, _A + 5 - _LOWER_CASE)
            pairs = digits & digits >> 1
            broken = others & ~(match64(data, at, _LETTER_U) >> 1 & pairs >> 2 & pairs >> 4)
            if broken:
                return ~(at + trailing_zeros(broken))
        if quotes:
            return at + trailing_zeros(quotes) + 1
        at += _STEP
        if seldom(escapes >> _STEP - 1):
            at += 1
    return ~end


@helper
def _scan_one(
    data: Bytes, at: int, end: int, inside: int, closers: OutBytes, found: OutInts, size: int
) -> tuple[int, int]:
    """Adds five numbers to `found` for each child. Gives their new `size`, and any fault."""
    closers[0], depth = inside, int(inside != OUTSIDE)
    while True:
        key = key_end = at = _after_spaces(data, at, end)
        if depth and closers[depth - 1] == OBJECT + _CLOSING:
            key_end = _after_string(data, at, end) if at < end and data[at] == QUOTE else ~at
            if key_end < 0:
                return size, ~key_end
            at = _after_spaces(data, key_end, end)
            if at == end or data[at] != _COLON:
                return size, at
            at = _after_spaces(data, at + 1, end)
        if at == end or depth == len(closers) or (depth == 1 and size == len(found)):
            return size, at
        if depth == 1:
            found[size + 1], found[size + 2] = key, key_end
            found[size + 3] = found[size + 4] = at
            size += 5

        first = data[at]
        if first == QUOTE:
            at = _after_string(data, at, end)
        elif first in (OBJECT, ARRAY):
            closers[depth] = first + _CLOSING
            at = _after_spaces(data, at + 1, end)
            if at == end or data[at] != first + _CLOSING:
                depth += 1
                continue
            at += 1
        else:
            after = _after_number(data, at, end)
            at = after if after >= 0 or ~after > at + 1 else _after_word(data, at, end)
        if at < 0:
            return size, ~at

        while True:  # A value has ended, and with it perhaps those around it.
            if depth == 1:
                found[size - 1] = at
            at = _after_spaces(data, at, end)
            if at == end and (depth == 0 or (depth == 1 and inside == IN_SERIES)):
                return size, -1
            if depth == 1 and inside == IN_SERIES:
                break
            if at == end or depth == 0 or (data[at] != _COMMA and data[at] != closers[depth - 1]):
                return size, at
            at += 1
            if data[at - 1] == _COMMA:
                break
            depth -= 1


@kernel
def _scan(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    inside: int,
    closers: OutBytes,
    found: OutInts,
    faults: OutInts,
) -> int:
    size = 0
    for row in range(len(starts)):
        before = size
        size, faults[row] = _scan_one(data, starts[row], ends[row], inside, closers, found, size)
        for child in range(before, size, 5):
            found[child] = row
    return size // 5


@helper
def _append_character(text: OutBytes, size: int, code: int) -> int:
    more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    text[size] = (0xFF80 >> more) & 0xFF | code >> 6 * more if more else code
    for place in range(1, more + 1):
        text[size + place] = 0x80 | code >> 6 * (more - place) & 0x3F
    return size + more + 1


@kernel
def _as_text(data: Bytes, starts: Ints, ends: Ints, text: OutBytes, offsets: OutInts) -> int:
    size = halves = 0
    for row in range(len(starts)):
        at, end = starts[row], ends[row]
        if at < end and data[at] == QUOTE:
            at, end = at + 1, end - 1
        elif at < end and data[at] | _LOWER_CASE == _N:
            at = end
        while at < end:
            escape = at if data[at] == _BACKSLASH else find(data, at, end, _ESCAPES)
            append_line(text, size, data, at, escape - at)
            size, at = size + escape - at, escape + 2
            if escape < end and data[escape + 1] != _U:
                text[size] = _UNESCAPED[data[escape + 1]]
                size += 1
            elif escape < end:
                code, at = _code_unit(data, escape), escape + 6
                paired = at + 6 <= end and data[at] == _BACKSLASH and data[at + 1] == _U
                if paired and code >> 10 == 0x36 and _code_unit(data, at) >> 10 == 0x37:
                    code = 0x10000 + ((code & 0x3FF) << 10 | _code_unit(data, at) & 0x3FF)
                    at += 6
                halves += code >> 11 == 0x1B
                size = _append_character(text, size, code)
        offsets[row + 1] = size
    return halves
