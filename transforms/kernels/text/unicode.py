"""White space, normal form and case, on UTF-8 bytes."""

import functools
import re
import unicodedata
from collections.abc import Callable

import numpy as np

from ..compiler.jit import Bytes, Ids, OutBytes, OutInts, kernel
from ..compiler.machine import between64, count_ones, signed
from .charsets import CharacterSet, basic_plane, width
from .spans import CR, LF, Spans, count_bytes, split, view

# Unicode's White_Space. Python's `str.split` also takes U+001C to U+001F, which are not.
ASCII_SPACES = b" \t\v\f\r"
WIDE_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)

_LITHUANIAN_ACCENTED = str.maketrans(
    {"Ì": "i\u0307\u0300", "Í": "i\u0307\u0301", "Ĩ": "i\u0307\u0303"}
)


@functools.cache
def unstable() -> CharacterSet:
    """Characters that NFC may change, move, or join to the one before."""
    composed = list(basic_plane(unicodedata.decomposition))
    pairs = [unicodedata.decomposition(character).split() for character in composed]
    members = [
        *basic_plane(unicodedata.combining),
        *(character for character in composed if not unicodedata.is_normalized("NFC", character)),
        *(chr(int(pair[1], 16)) for pair in pairs if len(pair) == 2 and pair[0][0] != "<"),
        *map(chr, range(0x1161, 0x11C3)),  # Hangul vowels and finals compose by formula.
    ]
    return CharacterSet.of(members, astral=True)


@functools.cache
def untidy() -> CharacterSet:
    """Characters that `compose` or `replace_wide_spaces` may change."""
    return unstable() | _wide_spaces()


def compose(text: bytes) -> bytes:
    """Puts text in NFC, and looks at only the few stretches that can change."""
    if text.isascii():
        return text
    data = view(text)
    places = unstable().places(data)
    starts, ends = np.empty((2, len(places)), np.int64)
    found = _stretches(data, places, starts, ends)
    return _rewrite(text, Spans(data, starts[:found], ends[:found]), _composed)


def _composed(text: bytes) -> bytes:
    return unicodedata.normalize("NFC", text.decode()).encode()


def change_case(text: bytes, case: str, locale: str | None) -> bytes:
    """Lowers or folds text that is in NFC, and keeps it so. Skips the lines that cannot change."""
    if case == "keep":
        return text
    lines = split(text, b"\r")
    change = functools.partial(_in_case, case=case, locale=locale)
    return _rewrite(text, lines.select(cased().holding(lines)), change)


def _in_case(text: bytes, case: str, locale: str | None) -> bytes:
    language = re.split("[-_]", locale or "")[0].lower()
    letters = text.decode()
    if language in ("tr", "az"):
        letters = letters.replace("İ", "i").replace("I", "ı")
    if language == "lt" and case == "lower":  # An i keeps its dot under an accent.
        letters = re.sub("(?<=[IJĮ])(?=[\u0300-\u0314])", "\u0307", letters)
        letters = letters.translate(_LITHUANIAN_ACCENTED)
    return compose((letters.lower() if case == "lower" else letters.casefold()).encode())


def _rewrite(text: bytes, stretches: Spans, change: Callable[[bytes], bytes]) -> bytes:
    """Changes these stretches of the text, which hold no LF, in one call."""
    before = stretches.joined(b"\n")
    after = change(before)
    if after == before:
        return text
    (_, starts, ends), new = stretches, split(after, b"")
    edges = np.empty((2, 2 * len(starts) + 1), np.int64)
    edges[:, 0::2] = np.append(0, ends), np.append(starts, len(text))
    edges[:, 1::2] = new.starts + len(text), new.ends + len(text)
    return Spans(view(text + after), *edges).joined()


@functools.cache
def cased() -> CharacterSet:
    """Characters that `change_case` may change."""
    changed = basic_plane(lambda letter: not letter == letter.lower() == letter.casefold())
    return CharacterSet.of(changed, astral=True)


def replace_wide_spaces(text: bytes, replacement: bytes) -> bytes:
    """Puts the byte `replacement` in place of each of their bytes."""
    data = view(text).copy()
    _overwrite(data, _wide_spaces().places(data), ord(replacement))
    return data.tobytes()


@functools.cache
def _wide_spaces() -> CharacterSet:
    return CharacterSet.of(WIDE_SPACES)


def count_code_points(text: bytes) -> int:
    return len(text) - _count_continuations(view(text))


def count_line_ends(text: bytes) -> int:
    return count_bytes(text, b"\r\n")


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
