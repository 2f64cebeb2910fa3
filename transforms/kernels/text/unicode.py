"""White space, normal form and case, on UTF-8 bytes."""

import functools
import re
from collections.abc import Callable

import numpy as np

from ..compiler.jit import Bytes, Ids, OutBytes, OutInts, helper, kernel
from ..compiler.machine import append_line, between64, count_ones, load8, signed
from . import icu
from .cells import find
from .charsets import CharacterSet, width
from .spans import CR, LF, RETURN, Spans, as_bytes, count_bytes, spliced, split, view

# Unicode's White_Space. Python's `str.split` also takes U+001C to U+001F, which are not.
ASCII_SPACES = b" \t\v\f\r"
WIDE_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)

_BOM = int.from_bytes("\ufeff".encode(), "little")

# ICU sorts marks by insertion. From this many in a row, it gets them sorted already.
_MANY_MARKS = 64


def unstable(form: str = "nfc") -> CharacterSet:
    """Characters that a normal form may change, move, or join to the one before."""
    return CharacterSet.matching(f"[[:^{form}_QC=Yes:][:^ccc=0:]]")


def compose(text: bytes, form: str = "nfc") -> bytes:
    """Puts text in NFC or NFKC, and looks at only the few stretches that can change."""
    if text.isascii():
        return text
    data = view(text)
    places = unstable(form).places(data)
    starts, ends = np.empty((2, len(places)), np.int64)
    found = _stretches(data, places, starts, ends)
    if not found:
        return text
    stretches = Spans(data, starts[:found], ends[:found])

    def composed(lines: bytes) -> bytes:
        letters = lines.decode()
        if stretches.lengths.max() >= 2 * _MANY_MARKS:
            letters = _with_marks_in_order(letters, form)
        return icu.normalize(letters, form).encode()

    return rewrite(text, stretches, composed)


def _with_marks_in_order(text: str, form: str) -> str:
    marks, parts, classes = _marks(form)

    def in_order(run: re.Match[str]) -> str:
        return "".join(sorted(run[0].translate(parts), key=classes.__getitem__))

    return marks.sub(in_order, text)


@functools.cache
def _marks(form: str) -> tuple[re.Pattern[str], dict[int, str], dict[str, int]]:
    """A long run of marks, what each mark is made of, and the combining class of each part."""
    marks = r"[[:^lccc=0:]\uff9e\uff9f]" if form == "nfkc" else "[:^lccc=0:]"
    parts = {ord(mark): icu.normalize(mark, f"{form[:-1]}d") for mark in icu.characters(marks)}
    classes = {part: icu.combining_class(part) for part in "".join(parts.values())}
    return re.compile(f"{icu.regex_class(marks)}{{{_MANY_MARKS},}}"), parts, classes


def change_case(text: bytes, case: str, language: str | None) -> bytes:
    """Lowers or folds text that is in NFC, and keeps it so. Skips the lines that cannot change."""
    if case == "keep":
        return text
    lines = split(text, b"\r")
    lines = lines.select(cased().holding(lines))
    return rewrite(text, lines, lambda letters: compose(icu.in_case(letters, case, language)))


def rewrite(text: bytes, stretches: Spans, change: Callable[[bytes], bytes]) -> bytes:
    """Changes these stretches of the text, in one call. None may hold LF, or be or become empty."""
    before = stretches.joined(b"\n")
    after = change(before)
    if after == before:
        return text
    return spliced(stretches, split(after, b"")).joined()


def cased() -> CharacterSet:
    """Characters that `change_case` may change."""
    return CharacterSet.matching(r"[[:CWL:][:CWCF:][[:CWCM:]&[:dt=canonical:]]]")


def replace_wide_spaces(text: bytes, replacement: bytes) -> bytes:
    """Puts the byte `replacement` in place of each of their bytes."""
    data = view(text).copy()
    _overwrite(data, wide_spaces().places(data), ord(replacement))
    return as_bytes(data)


@functools.cache
def wide_spaces() -> CharacterSet:
    return CharacterSet.of(WIDE_SPACES)


def count_code_points(text: bytes) -> int:
    return len(text) - _count_continuations(view(text))


def count_line_ends(text: bytes) -> int:
    return count_bytes(text, b"\r\n")


def with_plain_line_ends(text: bytes) -> bytes:
    """CRLF and CR become LF."""
    if not _has_return(view(text)):
        return text
    plain = np.empty(len(text), np.uint8)
    return as_bytes(plain[: _end_lines_plainly(view(text), plain)])


@helper
def starts_with_bom(data: Bytes, at: int) -> bool:
    return load8(data, at) & 0xFFFFFF == _BOM


@kernel
def _has_return(data: Bytes) -> bool:
    return find(data, 0, len(data), RETURN) < len(data)


@kernel
def _end_lines_plainly(data: Bytes, plain: OutBytes) -> int:
    at = size = 0
    while at < len(data):
        end = find(data, at, len(data), RETURN)
        append_line(plain, size, data, at, end - at)
        size, at = size + end - at, end + 1
        if end < len(data):
            plain[np.uint64(size)] = LF
            size, at = size + 1, at + (load8(data, at) & 0xFF == LF)
    return size


@kernel
def _overwrite(data: OutBytes, places: Ids, replacement: int) -> None:
    for at in places:
        data[at : at + width(data[at])] = replacement


@kernel
def _stretches(data: Bytes, places: Ids, starts: OutInts, ends: OutInts) -> int:
    """Each run of the characters at these places, with the character before it."""
    found = 0
    for at in places:
        start = signed(at)
        if not found or ends[found - 1] != start:
            if start and data[start - 1] != LF and data[start - 1] != CR:
                start -= 1
                while start and data[start] & 0xC0 == 0x80:
                    start -= 1
            starts[found] = start
            found += 1
        ends[found - 1] = at + width(data[at])
    return found


@kernel
def _count_continuations(data: Bytes) -> int:
    count = 0
    for at in range(0, len(data), 64):
        count += count_ones(between64(data, at, 0x80, 0xBF))
    return count
