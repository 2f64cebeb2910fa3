"""What a word counts as: what a map says, and then the stem of that."""

import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import UsageError
from ..compiler.jit import Ints
from ..table.arena import MISSING
from ..table.interner import Interner
from ..text.spans import Spans, Strings
from ..tokenizers.splitter import Splitter
from .entries import columns_of, cut, digest, joined, quoted
from .wordlist import WordList, as_strings

_STEMS_AT_ONCE = 2**14  # Each is a Python object for a moment.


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
        self._index = Interner()
        ids = self._index.add(Spans.of(self.forms))
        self._index.cells()[ids] = np.arange(len(ids))
        chosen = self.targets.take(self._index.cells()[ids])
        for row in np.flatnonzero(pc.not_equal(chosen, self.targets))[:1]:
            form, one, other = (c[row].as_py() for c in (self.forms, self.targets, chosen))
            raise UsageError(f"`map` counts {form!r} as both {one!r} and {other!r}: keep one")
        # An elided form is found with or without its apostrophe, unless it has a row of its own.
        rows, others = other_spellings(self.forms, splitter)
        known = self._index.end
        ids = self._index.add(Spans.of(others))
        self._index.cells()[ids[ids >= known]] = rows[ids >= known]

    @functools.cached_property
    def digest(self) -> str:
        return digest(self.forms, self.targets)

    def __call__(self, words: Strings) -> Strings:
        ids = self._index.find(Spans.of(words))
        if not (listed := ids != MISSING).any():
            return words
        targets = self.targets.take(self._index.cells()[ids[listed]])
        return pc.replace_with_mask(words, listed, targets)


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


def stems(words: Strings, language: str, has_spaces: bool) -> Strings:
    """A word that would have an empty stem stays as it is."""
    import Stemmer

    if has_spaces:
        parts = pc.split_pattern(words, " ")
        parts = pa.ListArray.from_arrays(parts.offsets, stems(parts.flatten(), language, False))
        return pc.binary_join(parts, as_strings(" ")[0])
    stemmer, raw = Stemmer.Stemmer(language, 0), words.view(pa.large_binary())
    chunks = [
        pa.array(stemmer.stemWords(raw.slice(at, _STEMS_AT_ONCE).to_pylist()), raw.type)
        for at in range(0, len(raw), _STEMS_AT_ONCE)
    ]
    found = pa.concat_arrays([raw[:0], *chunks]).view(words.type)
    empty = Spans.of(found).lengths == 0
    return pc.if_else(empty, words, found) if empty.any() else found
