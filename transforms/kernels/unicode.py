"""White space, normal form and case, on UTF-8 bytes."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np

from beamcount.transforms.kernels.jit import Bytes, Ints, OutBytes, OutIds, OutInts, helper, kernel
from beamcount.transforms.kernels.machine import (
    byte_set,
    count_ones,
    leads64,
    load8,
    match64,
    read8,
    trailing_zeros,
)
from beamcount.transforms.kernels.spans import (
    CR,
    LF,
    Spans,
    count_bytes,
    split,
    view,
)

# Unicode's White_Space. Python's `str.split` also takes U+001C to U+001F, which are not.
ASCII_SPACES = b" \t\v\f\r"
WIDE_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)

# A character set is a flag for each code point below this, and one flag for all the others.
ASTRAL = 0x10000

# Most Cyrillic and Chinese characters start with these bytes, and few sets have any of them.
_COMMON_LEADS = byte_set(b"\xd0\xd1\xe4\xe5\xe6\xe7\xe8\xe9")

_LITHUANIAN_ACCENTED = str.maketrans(
    {"Ì": "i\u0307\u0300", "Í": "i\u0307\u0301", "Ĩ": "i\u0307\u0303"}
)


def character_set(members: Iterable[str], *, astral: bool) -> Bytes:
    flags = np.zeros(ASTRAL + 1, np.uint8)
    flags[[ord(member) for member in members]] = 1
    flags[ASTRAL] = astral
    return flags


def basic_plane(test: Callable[[str], object]) -> Iterable[str]:
    """The characters below `ASTRAL` that pass a test."""
    return filter(test, map(chr, [*range(0xD800), *range(0xE000, ASTRAL)]))


@functools.cache
def unstable() -> Bytes:
    """Characters that NFC may change, move, or join to the one before."""
    composed = list(basic_plane(unicodedata.decomposition))
    pairs = [unicodedata.decomposition(character).split() for character in composed]
    members = [
        *basic_plane(unicodedata.combining),
        *(character for character in composed if not unicodedata.is_normalized("NFC", character)),
        *(chr(int(pair[1], 16)) for pair in pairs if len(pair) == 2 and pair[0][0] != "<"),
        *map(chr, range(0x1161, 0x11C3)),  # Hangul vowels and finals compose by formula.
    ]
    return character_set(members, astral=True)


@functools.cache
def untidy() -> Bytes:
    """Characters that `compose` or `replace_wide_spaces` may change."""
    return unstable() | _wide_spaces()


def compose(text: bytes) -> bytes:
    """Puts text in NFC, and looks at only the few stretches that can change."""
    if text.isascii():
        return text
    data = view(text)
    starts, ends = np.empty((2, _count_continuations(data)), np.int64)
    found = _unstable_stretches(data, unstable(), starts, ends)
    return _rewrite(text, Spans(data, starts[:found], ends[:found]), _composed)


def _composed(text: bytes) -> bytes:
    return unicodedata.normalize("NFC", text.decode()).encode()


def change_case(text: bytes, case: str, locale: str | None) -> bytes:
    """Lowers or folds text that is in NFC, and keeps it so. Skips the lines that cannot change."""
    if case == "keep":
        return text
    lines = split(text, b"\r")
    change = functools.partial(_in_case, case=case, locale=locale)
    return _rewrite(text, lines.select(holding(lines, cased())), change)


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
def cased() -> Bytes:
    """Characters that `change_case` may change."""
    changed = basic_plane(lambda letter: not letter == letter.lower() == letter.casefold())
    return character_set(changed, astral=True)


def replace_wide_spaces(text: bytes, replacement: bytes) -> bytes:
    """Puts the byte `replacement` in place of each of their bytes."""
    data = view(text).copy()
    _overwrite(data, _wide_spaces(), ord(replacement))
    return data.tobytes()


@functools.cache
def _wide_spaces() -> Bytes:
    return character_set(WIDE_SPACES, astral=False)


def holding(spans: Spans, characters: Bytes) -> OutIds:
    """Which spans hold a character of the set. They must be in the order of their data."""
    rows = np.empty(spans.size, np.uint32)
    return rows[: _holding(*spans, characters, rows)]


def count_code_points(text: bytes) -> int:
    return len(text) - _count_continuations(view(text))


def count_line_ends(text: bytes) -> int:
    return count_bytes(text, b"\r\n")


@helper
def width(lead: int) -> int:
    """The length of the character that starts with this byte."""
    return 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)


@helper
def in_set(data: Bytes, at: int, characters: Bytes) -> bool:
    """Whether the character that starts at `at` is in the set."""
    word = load8(data, at)
    lead, second = word & 0xFF, word >> 8 & 0x3F
    if lead < 0xC0:
        point = lead
    elif lead < 0xE0:
        point = (lead & 0x1F) << 6 | second
    elif lead < 0xF0:
        point = (lead & 0x0F) << 12 | second << 6 | word >> 16 & 0x3F
    else:
        point = ASTRAL
    return characters[point] != 0


@helper
def _has_any(characters: Bytes, first: int, end: int) -> bool:
    flags = 0
    for point in range(first, end, 8):
        flags |= read8(characters, point)
    return flags != 0


@helper
def _scripts_of(characters: Bytes) -> tuple[bool, bool]:
    """Whether the set has any ASCII, and any character with one of `_COMMON_LEADS`."""
    any_common = _has_any(characters, 0x400, 0x480) or _has_any(characters, 0x4000, 0xA000)
    return _has_any(characters, 0, 0x80), any_common


@helper
def _next_in_set(
    data: Bytes, at: int, end: int, characters: Bytes, scripts: tuple[bool, bool]
) -> int:
    any_ascii, any_common = scripts
    for window in range(at, end, 64):
        leads = leads64(data, window, any_ascii)
        if leads and not any_common:
            leads &= ~match64(data, window, _COMMON_LEADS)
        while leads:
            place = window + trailing_zeros(leads)
            if place >= end or in_set(data, place, characters):
                return min(place, end)
            leads &= leads - 1
    return end


@kernel
def _holding(data: Bytes, starts: Ints, ends: Ints, characters: Bytes, rows: OutIds) -> int:
    scripts = _scripts_of(characters)
    found = row = 0
    while row < len(starts):
        at = _next_in_set(data, starts[row], ends[len(ends) - 1], characters, scripts)
        while row + 16 < len(ends) and ends[np.uint64(row + 16)] <= at:
            row += 16
        while row < len(ends) and ends[np.uint64(row)] <= at:
            row += 1
        if row < len(ends) and starts[row] <= at:
            rows[found] = row
            found, row = found + 1, row + 1
    return found


@kernel
def _overwrite(data: OutBytes, characters: Bytes, replacement: int) -> None:
    scripts = _scripts_of(characters)
    at = _next_in_set(data, 0, len(data), characters, scripts)
    while at < len(data):
        end = at + width(data[at])
        for place in range(at, end):
            data[place] = replacement
        at = _next_in_set(data, end, len(data), characters, scripts)


@kernel
def _unstable_stretches(data: Bytes, characters: Bytes, starts: OutInts, ends: OutInts) -> int:
    """Each run of unstable characters, with the character before it."""
    scripts = _scripts_of(characters)
    found = at = 0
    while True:
        start = at = _next_in_set(data, at, len(data), characters, scripts)
        if at == len(data):
            return found
        if start and data[start - 1] != LF and data[start - 1] != CR:
            start -= 1
            while start and data[start] & 0xC0 == 0x80:
                start -= 1
        while at < len(data) and in_set(data, at, characters):
            at += width(data[at])
        starts[found], ends[found] = start, at
        found += 1


@kernel
def _count_continuations(data: Bytes) -> int:
    count = 0
    for at in range(0, len(data), 64):
        count += count_ones(~leads64(data, at, True))
    return count
