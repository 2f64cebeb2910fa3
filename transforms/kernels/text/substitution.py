"""Drops what cannot be seen, and strips accents."""

import functools
from collections.abc import Mapping

import numpy as np

from ..compiler.jit import Bytes, Ids, OutBytes, kernel
from ..compiler.machine import append_bytes, signed
from . import icu
from .charsets import ASTRAL, CharacterSet, in_set, point_at, width
from .spans import as_bytes, view

TATWEEL = "\u0640"

# The soft hyphen, the marks of direction, the word joiner and the BOM.
_INVISIBLE = r"[\u00ad[:Bidi_Control:]\u2060\ufeff]"

_LATIN_OR_GREEK = r"[[[:sc=Latin:][:sc=Greek:]]&[:L:]&[\u0000-\uffff]]"
_ACCENTS = r"[[:M:]&[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f]]"
# Madda and hamza, U+0653 to U+0655, make other letters.
_VOWEL_MARKS = rf"[[[:Mn:]&[\u0590-\u06ff\u0870-\u08ff\ufb1e]-[\u0653-\u0655]]{TATWEEL}]"

_IF_AFTER_LATIN_OR_GREEK = 2**32 - 1  # In place of a replacement: it is dropped only there.


class Substitution:
    """Replaces characters of the basic plane by others that are no longer, or by nothing."""

    def __init__(self, replacements: Mapping[str, str], accents: str = "") -> None:
        self.members = CharacterSet.of([*replacements, *accents])
        self._letters = CharacterSet.matching(_LATIN_OR_GREEK) if accents else self.members
        self._table = np.zeros(ASTRAL + 1, np.uint32)
        self._table[[*map(ord, accents)]] = _IF_AFTER_LATIN_OR_GREEK
        for old, new in replacements.items():
            self._table[ord(old)] = int.from_bytes(new.encode(), "little")

    def made_in(self, text: bytes) -> bytes:
        if text.isascii() or not len(places := self.members.places(view(text))):
            return text
        changed = np.empty(len(text), np.uint8)
        size = _substitute(view(text), places, self._table, self._letters.flags, changed)
        return as_bytes(changed[:size])


@functools.cache
def invisibles() -> Substitution:
    """Joiners and variation selectors are spelling, so they stay."""
    return Substitution(dict.fromkeys(icu.characters(_INVISIBLE), "") | {"\u200b": " "})


@functools.cache
def accents(keep_dotted_i: bool = False) -> Substitution:
    """For text in NFC. Turkish case needs the dot, to tell the capital of i from another."""
    accented = icu.characters(f"[{_LATIN_OR_GREEK}&[:dt=canonical:]]")
    bare = {letter: icu.normalize(letter, "nfd")[0] for letter in accented}
    if keep_dotted_i:
        del bare["İ"]
    vowel_marks = dict.fromkeys(icu.characters(_VOWEL_MARKS), "")
    return Substitution(bare | vowel_marks, icu.characters(_ACCENTS))


@kernel
def _substitute(data: Bytes, places: Ids, table: Ids, letters: Bytes, changed: OutBytes) -> int:
    size = done = 0
    for place in places:
        at = signed(place)
        append_bytes(changed, size, data, done, at - done)
        size, done = size + at - done, at + width(data[at])
        new = signed(table[point_at(data, at)])
        if new == _IF_AFTER_LATIN_OR_GREEK:
            before = max(size - 1, 0)
            while before and changed[before] & 0xC0 == 0x80:
                before -= 1
            if not (size and in_set(changed, before, letters)):
                done = at
            continue
        while new:
            changed[size] = new & 0xFF
            size, new = size + 1, new >> 8
    append_bytes(changed, size, data, done, len(data) - done)
    return size + len(data) - done
