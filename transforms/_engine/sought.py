"""Phrases that are typed, and not read from a list."""

from collections.abc import Sequence

from ..base.errors import UsageError
from ..kernels.keys.entries import cut
from ..kernels.keys.recipe import Recipe
from ..kernels.keys.wordlist import as_strings


def require_words(recipe: Recipe, phrases: Sequence[str]) -> None:
    """A list's file may have blank lines, but a typed phrase with no word is a mistake."""
    assert recipe.splitter
    tokens = cut(as_strings(phrases), recipe.splitter.for_entries(), recipe.wildcards)
    for phrase, words in zip(phrases, tokens, strict=True):
        if not len(words):
            raise UsageError(f"there is no word in {phrase!r}, so it cannot be found")
