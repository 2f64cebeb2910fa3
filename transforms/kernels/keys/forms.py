"""What a word counts as: what a map says, and then the stem of that."""

import functools
import string
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...base.errors import UsageError
from ..compiler.jit import Bytes, Ints, OutBytes, OutInts, kernel
from ..compiler.machine import append_bytes, prefetch
from ..text.charsets import CharacterSet
from ..text.spans import CR, LOOK_AHEAD, Spans, Strings, compare, view
from ..tokenizers.splitter import Splitter
from .entries import columns_of, cut, digest, joined, quoted
from .numbered import Numbers
from .wordlist import WordList, as_strings

_ENGLISH = ("en", "eng", "english")
_ENGLISH_ENDINGS = np.isin(np.arange(256), list(f"{string.ascii_letters}'".encode()))
_Y_OR_SPACE = CharacterSet.of("Y ")
_STEMS_AT_ONCE = 2**14  # Each is a Python object for a moment.


class Changes(NamedTuple):
    """What to put in the place of each word."""

    pool: Bytes
    places: Ints  # 0 to keep it, or else the start in `pool`, with the length in the low half.

    @classmethod
    def to(cls, forms: Spans) -> "Changes":
        return cls(forms.data, forms.starts << 32 | forms.lengths)

    def applied(self, words: Spans, gap: bytes = b"") -> Spans:
        """With `gap`, just that byte lies between them."""
        text = np.empty(_changed_size(*words[1:], self.places), np.uint8)
        starts, ends = np.empty((2, words.size), np.int64)
        _apply(*words, *self, ord(gap or b" "), text, starts, ends)
        return Spans(text, starts, ends)


class Map:
    def __init__(self, listed: WordList, splitter: Splitter) -> None:
        columns, cutter = columns_of(listed, "map"), splitter.for_entries()
        forms, targets = (
            cut(quoted(c) if cutter.kind == "keywords" else c, cutter) for c in columns
        )
        sizes = pc.list_value_length(forms).to_numpy()
        usable = (sizes == 1) & (pc.list_value_length(targets).to_numpy() > 0)
        self.left_out = columns[0].filter(~usable)
        self.forms, self.targets = forms.filter(usable).flatten(), joined(targets.filter(usable))
        # An elided form is found with or without its apostrophe, unless it has a row of its own.
        rows, others = other_spellings(self.forms, splitter)
        self._pool, places = Changes.to(Spans.of(self.targets))
        spellings = Spans.of(pa.concat_arrays([others, self.forms]))
        self._places = Numbers(spellings, np.append(places[rows], places))
        chosen = self.changes(Spans.of(self.forms)).applied(Spans.of(self.forms)).strings()
        for row in np.flatnonzero(pc.not_equal(chosen, self.targets))[:1]:
            form, one, other = (c[row].as_py() for c in (self.forms, self.targets, chosen))
            raise UsageError(f"`map` counts {form!r} as both {one!r} and {other!r}: keep one")

    @functools.cached_property
    def digest(self) -> str:
        return digest(self.forms, self.targets)

    def changes(self, words: Spans) -> Changes:
        return Changes(self._pool, self._places(words))


map_of = functools.lru_cache(maxsize=2)(Map)


def other_spellings(tokens: Strings, splitter: Splitter) -> tuple[Ints, Strings]:
    """The places of the tokens that match more than themselves, and what else they match."""
    others = [
        (place, other)
        for place, token in enumerate(tokens.to_pylist() if splitter.locale else ())
        for other in splitter.spellings(token)[1:]
    ]
    return np.array([place for place, _ in others], np.int64), as_strings([s for _, s in others])


def stem_language(tag: str) -> str:
    """As Snowball knows it."""
    import Stemmer

    for language in (tag.lower(), tag.lower().replace("_", "-").partition("-")[0]):
        language = "no" if language in ("nb", "nn") else language
        try:
            Stemmer.Stemmer(language)
        except (KeyError, UnicodeError):
            continue
        return language
    known = ", ".join(Stemmer.algorithms())
    raise UsageError(f"`stem={tag!r}` has no stemmer: give a code such as en, or one of {known}")


def stems(words: Spans, language: str) -> Changes:
    """Of each word in a token, if it has several. An empty stem changes nothing."""
    import Stemmer

    stem_all = Stemmer.Stemmer(language, 0).stemWords
    rows = _may_change_in_english(words) if language in _ENGLISH else np.arange(words.size)
    chunks = []
    for start in range(0, len(rows), _STEMS_AT_ONCE):
        text = words.select(rows[start : start + _STEMS_AT_ONCE]).joined(b"\r")
        if b" " in text:
            found = [b" ".join(stem_all(token.split(b" "))) for token in text.split(b"\r")]
        else:
            found = stem_all(text.split(b"\r"))
        chunks.append(b"\r".join(found))
    pool, stemmed = Changes.to(ended_by_returns(b"".join(chunks)))
    places = np.zeros(words.size, np.int64)
    places[rows] = np.where(stemmed & 0xFFFFFFFF, stemmed, 0)
    return Changes(pool, places)


def _may_change_in_english(words: Spans) -> Ints:
    """Snowball changes a word's last letters, an apostrophe at either end, and a Y.

    Most of a large text's distinct tokens have none of these, and a stem holds Python's lock.
    """
    data, starts, ends = words
    if not len(data):
        return starts[:0]
    may_change = _ENGLISH_ENDINGS[data[ends - 1]] | (data.take(starts, mode="clip") == ord("'"))
    may_change[_Y_OR_SPACE.holding(words)] = True
    return np.flatnonzero(may_change)


def ended_by_returns(text: bytes) -> Spans:
    """Unlike `split`, this keeps empty strings and takes LF for any other byte."""
    ends = np.flatnonzero(view(text) == CR)
    return Spans(view(text), np.append(0, ends + 1)[:-1], ends)


def differ(words: Spans, others: Spans) -> NDArray[np.bool_]:
    flags = np.zeros(words.size, bool)
    if words is not others:
        _differ(*words, *others, flags.view(np.uint8))
    return flags


@kernel
def _differ(
    data: Bytes, starts: Ints, ends: Ints, other: Bytes, firsts: Ints, lasts: Ints, flags: OutBytes
) -> None:
    for at in range(len(flags)):
        flags[at] = compare(data, starts[at], ends[at], other, firsts[at], lasts[at]) != 0


@kernel
def _changed_size(starts: Ints, ends: Ints, places: Ints) -> int:
    size = len(places)
    for at in range(len(places)):
        size += places[at] & 0xFFFFFFFF | (ends[at] - starts[at]) & -(places[at] == 0)
    return size


@kernel
def _apply(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    pool: Bytes,
    places: Ints,
    gap: int,
    text: OutBytes,
    new_starts: OutInts,
    new_ends: OutInts,
) -> None:
    size = 0
    for at in range(len(places)):
        prefetch(pool, places[np.uint64(min(at + LOOK_AHEAD, len(places) - 1))] >> 32)
        # Both are copied, since no processor could guess which one is wanted.
        own = (ends[at] - starts[at]) & -(places[at] == 0)
        length = places[at] & 0xFFFFFFFF | own
        append_bytes(text, size, data, starts[at], own)
        append_bytes(text, size + own, pool, places[at] >> 32, length - own)
        text[np.uint64(size + length)] = gap
        new_starts[at], new_ends[at] = size, size + length
        size += length + 1
