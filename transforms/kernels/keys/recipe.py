"""What a chain of transforms asks of a batch, as a value that can travel with it."""

import functools
import threading
from dataclasses import dataclass, replace

import pyarrow.compute as pc

from ...base.limits import MIB
from ..text.spans import Spans
from ..tokenizers.splitter import Splitter
from .entries import Entries, cut, digest, entries_of, with_tokens
from .extractors import TOKENS, Extractor, GramExtractor
from .forms import map_of
from .languages import function_words
from .matcher import Matcher
from .phrases import PhraseExtractor, RowExtractor
from .tokens import Steps, StopList, TokenReader, folded
from .wordlist import WordList, as_strings

_COUNTED_LISTS = ("wordlist", "phrases", "categories")
_preparing = threading.Lock()


@dataclass(frozen=True)
class Recipe:
    """How to get keys from a batch. With no splitter, the batch is a list of the keys."""

    splitter: Splitter | None
    sizes: range = TOKENS
    stopwords: WordList | None = None
    stop_languages: tuple[str, ...] = ()
    stop_edges: bool = False
    map: WordList | None = None
    stem: str | None = None
    wildcards: bool = False
    # With one of these three, the keys are that list's rows.
    wordlist: WordList | None = None
    phrases: WordList | None = None
    categories: WordList | None = None
    every_row: bool = False  # Each of those rows once, whatever the text.
    only: tuple[WordList, ...] = ()  # Filters, for whoever takes the keys to apply.

    def extractor(self, *, units: bool = False, memory: int = 256 * MIB) -> Extractor:
        """`memory` is for the pieces and tokens that it remembers."""
        if self.splitter is None:
            return Extractor()
        reader = self.reader(memory)
        if not reader.steps.listed:
            return GramExtractor(reader, units, self.sizes)
        return RowExtractor(reader) if self.every_row else PhraseExtractor(reader, units)

    def reader(self, memory: int = 256 * MIB) -> TokenReader:
        return TokenReader(self.steps(), memory)

    def steps(self) -> Steps:
        with _preparing:
            return _steps(replace(self, sizes=TOKENS, every_row=False, only=()))

    @property
    def counts_pieces(self) -> bool:
        """Whether the order of the tokens does not matter, so that a PieceTally will do."""
        if not self.splitter or self.sizes != TOKENS or self.only or self.every_row:
            return False
        steps = self.steps()
        # To look each token up in a list is quicker than to count it, if that is all it takes.
        return not steps.reach and not (steps.listed and steps.is_literal)

    def settings(self) -> dict[str, object]:
        """How the keys are made, as JSON. Results can be added up only if these are the same."""
        made = self.splitter.settings() if self.splitter else {}
        if self.sizes != TOKENS:
            made["n"] = [self.sizes[0], self.sizes[-1]]
        digests = [("wordlist", _digest(words)) for words in self.only]
        if self.splitter:
            steps = self.steps()
            digests += [("stopwords", f"lang:{language}") for language in self.stop_languages]
            digests += [("stopwords", s.matcher.digest) for s in steps.stops if not s.language]
            digests += [("map", steps.map.digest)] if steps.map else []
            digests += [(self._role, steps.listed.digest)] if steps.listed else []
            made |= {"spans_words": True} if steps.reach else {}
        for name, value in sorted(set(digests)):
            made[name] = f"{made[name]} {value}" if name in made else value
        options = {"stem": self.stem, "stop_edges": self.stop_edges, "wildcards": self.wildcards}
        return made | {name: value for name, value in options.items() if value}

    @property
    def _role(self) -> str:
        return next((name for name in _COUNTED_LISTS if getattr(self, name) is not None), "")


@functools.lru_cache(maxsize=4)
def _digest(words: WordList) -> str:
    return digest(words.columns()[0])


@functools.lru_cache(maxsize=4)
def _steps(recipe: Recipe) -> Steps:
    splitter = recipe.splitter
    assert splitter

    def entries(role: str) -> Entries:
        return entries_of(getattr(recipe, role), role, splitter, recipe.wildcards)

    stops = [_built_in(language, splitter) for language in recipe.stop_languages]
    stops += [StopList(Matcher(entries("stopwords"), splitter))] if recipe.stopwords else []
    table = map_of(recipe.map, splitter) if recipe.map else None
    steps = Steps(
        splitter, tuple(stops), table, recipe.stem, None, recipe.stop_edges and bool(stops)
    )
    if not recipe._role:
        return steps
    return replace(steps, listed=Matcher(entries(recipe._role), splitter, steps.as_keys))


def _built_in(language: str, splitter: Splitter) -> StopList:
    phrases = cut(as_strings(function_words(language)), splitter.for_entries())
    phrases = phrases.filter(pc.greater(pc.list_value_length(phrases), 0))
    words = folded(Spans.of(phrases.flatten()), language).strings()
    return StopList(Matcher(Entries(with_tokens(phrases, words)), splitter), language)
