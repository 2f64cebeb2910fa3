"""Encoders give an id to each key of a text: each token, each n-gram or each listed phrase."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from beamcount.transforms.errors import BeamcountError
from beamcount.transforms.kernels.grams import ID_BYTES, id_spans, ngrams, spell, spelled_bytes
from beamcount.transforms.kernels.interner import Interner
from beamcount.transforms.kernels.jit import Ids
from beamcount.transforms.kernels.lexicon import UNIT_END, Lexicon
from beamcount.transforms.kernels.spans import Spans, Strings
from beamcount.transforms.kernels.splitter import Splitter
from beamcount.transforms.kernels.wordlist import WordList
from beamcount.transforms.kernels.words import PatternWords
from beamcount.transforms.limits import MAX_N, MIB

# The most keys that are made at once, which bounds the memory that a wide range of n takes.
_KEYS_AT_ONCE = 2**20


@dataclass(frozen=True)
class Recipe:
    """How to get keys from a batch. With no splitter, the batch is a list of the keys."""

    splitter: Splitter | None
    sizes: range = range(1, 2)
    stopwords: WordList | None = None
    phrases: WordList | None = None
    only: tuple[WordList, ...] = ()  # Filters, applied to distinct keys after counting.

    def encoder(self, *, unit_ends: bool) -> "Encoder":
        if self.splitter is None:
            return Encoder(self, unit_ends)
        if self.phrases is not None:
            return PhraseEncoder(self, unit_ends)
        return (TokenEncoder if self.sizes == range(1, 2) else GramEncoder)(self, unit_ends)


class Encoder:
    """Encodes whole strings. Ids below `floor` are no keys, and 0 then marks a unit's end."""

    # Past this, sending counts on and starting again costs less than new memory and cache misses.
    worthwhile_bytes = 400 * MIB

    def __init__(self, recipe: Recipe, unit_ends: bool) -> None:
        self._recipe, self._unit_ends = recipe, unit_ends
        self._start()

    def _start(self) -> None:
        self._keys = Interner()
        self.floor = 0
        self.seen = 0  # What `per-million` divides by.

    def __len__(self) -> int:
        return len(self._keys)

    def peak_bytes(self, sorting: int = 0) -> int:
        """The most memory that it needs from now until its keys have been drained and sorted."""
        return self._keys.text_bytes + max(self._keys.table_bytes, sorting)

    def encode(self, source: Any) -> Iterator[Ids]:
        """The ids of the keys in order, a block at a time. `drain` may be called between."""
        self.seen += len(source)
        yield self._keys.add(Spans.of(pa.array(source, pa.large_string())))

    def spell(self, ids: Ids) -> Strings:
        return Spans.of(self._keys.strings()).strings(ids)

    def drain(self) -> Strings:
        """The key of every id. After this the ids start again."""
        keys = self._keys.strings()
        self._start()
        return keys


class TokenEncoder(Encoder):
    def _start(self) -> None:
        assert self._recipe.splitter
        self._splitter, stopwords = self._recipe.splitter, self._recipe.stopwords
        self._lexicon = Lexicon(self._splitter, [stopwords] if stopwords else [])
        self._keys, self.floor, self.seen = self._lexicon.vocabulary, self._lexicon.floor, 0

    def peak_bytes(self, sorting: int = 0) -> int:
        return self._keys.text_bytes + max(self._lexicon.table_bytes, sorting)

    def encode(self, source: Any) -> Iterator[Ids]:
        for pieces in self._splitter.cut(source, unit_ends=self._unit_ends):
            ids = self._lexicon.encode(pieces)
            self.seen += int(np.count_nonzero(ids >= self.floor))
            yield ids


class GramEncoder(TokenEncoder):
    worthwhile_bytes = 1000 * MIB

    def _start(self) -> None:
        super()._start()
        self._keys, self.floor = Interner(), 1
        self._sizes = self._recipe.sizes
        self._recent = np.zeros(0, np.int32)  # The tokens that the next n-gram may begin with.
        self._spelled_bytes = 0
        # A pattern's tokens can hold spaces, so two tuples may be one key: these go by their text.
        self._by_text = isinstance(self._splitter, PatternWords) and self._recipe.phrases is None
        self._add(Spans(np.zeros(ID_BYTES, np.uint8), np.array([0]), np.array([ID_BYTES])))

    def peak_bytes(self, sorting: int = 0) -> int:
        text = self._lexicon.vocabulary.text_bytes + self._keys.text_bytes
        tables = self._lexicon.table_bytes + self._keys.table_bytes
        return max(text + tables, self._spelled_bytes + max(text, sorting))

    def encode(self, source: Any) -> Iterator[Ids]:
        step = _KEYS_AT_ONCE // len(self._sizes)
        for pieces in self._splitter.cut(source, unit_ends=True):
            for start in range(0, pieces.size, step):
                new = self._lexicon.encode(pieces.select(slice(start, start + step)))
                tokens, skip = np.concatenate([self._recent, new]), len(self._recent)
                self._recent = tokens[-self._sizes[-1] :]
                yield self._encode_tokens(tokens, skip)

    def _encode_tokens(self, tokens: Ids, skip: int) -> Ids:
        ids = self._add(
            ngrams(tokens, skip, self._sizes, self._lexicon.floor, unit_ends=self._unit_ends)
        )
        self.seen += int(np.count_nonzero(ids))
        return ids

    def _add(self, grams: Spans) -> Ids:
        vocabulary, known = self._lexicon.vocabulary.strings(), len(self._keys)
        if self._by_text:
            return self._keys.add(Spans.of(spell(grams, vocabulary)))
        ids = self._keys.add(grams)
        new = Spans.of(self._keys.strings()[known:])
        self._spelled_bytes += int(spelled_bytes(new, vocabulary)[-1]) + 8 * new.size
        return ids

    def spell(self, ids: Ids) -> Strings:
        if self._by_text:
            return super().spell(ids)
        grams = Spans.of(self._keys.strings()).select(ids)
        return spell(grams, self._lexicon.vocabulary.strings())

    def drain(self) -> Strings:
        vocabulary, recent = self._lexicon.vocabulary.strings(), self._lexicon.spans(self._recent)
        keys = super().drain()  # First, so that the hash tables are freed.
        self._recent = self._lexicon.vocabulary.add(recent)
        return keys if self._by_text else spell(Spans.of(keys), vocabulary)


class PhraseEncoder(GramEncoder):
    """Knows every ending of every phrase, and grows matches leftward while they are endings."""

    def _start(self) -> None:
        super()._start()
        assert self._recipe.phrases
        blocks = self._lexicon.encode_all([self._recipe.phrases], unit_ends=True)
        tokens = np.concatenate([np.zeros(1, np.int32), *blocks])
        edges = np.flatnonzero(tokens == UNIT_END)
        stops_so_far = np.cumsum(tokens < self._lexicon.floor)
        usable = (np.diff(edges) > 1) & (np.diff(stops_so_far[edges]) == 1)
        starts, ends = edges[:-1][usable] + 1, edges[1:][usable]
        longest = int((ends - starts).max(initial=1))
        if longest > MAX_N:
            raise BeamcountError(f"a phrase has {longest} words, and the limit is {MAX_N}")
        self._sizes = range(longest, longest + 1)
        self._keys.add(id_spans(tokens, starts, ends))
        self._phrase_count = len(self._keys)  # Ids from here on are only endings.
        for size in range(1, longest):
            tails = ends[ends - starts > size]
            self._keys.add(id_spans(tokens, tails - size, tails))

    def _encode_tokens(self, tokens: Ids, skip: int) -> Ids:
        self.seen += int(np.count_nonzero(tokens[skip:] >= self._lexicon.floor))
        ends = np.arange(skip + 1, len(tokens) + 1)
        found, places = [], []
        for size in range(1, self._sizes[-1] + 1):
            ids = self._keys.find(id_spans(tokens, ends - size, ends))
            whole = np.flatnonzero(ids.view(np.uint32) < self._phrase_count)
            found.append(ids[whole])
            places.append(ends[whole])
            ends = ends[np.flatnonzero(ids > 0)]
            ends = ends[ends > size]
        ids = np.concatenate(found)
        return ids[np.argsort(np.concatenate(places), kind="stable")] if self._unit_ends else ids
