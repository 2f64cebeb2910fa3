"""Phrases that are typed, and not read from a list."""

from collections.abc import Iterable

from ..base.errors import UsageError
from ..kernels.keys.entries import entries_of
from ..kernels.keys.recipe import Recipe
from ..kernels.keys.wordlist import WordList


def require_words(recipe: Recipe, phrases: Iterable[str]) -> None:
    """A list may have blank lines, but a typed phrase with no word is a mistake."""
    assert recipe.splitter
    for phrase in phrases:
        listed = WordList.of([phrase])
        if not len(entries_of(listed, "phrases", recipe.splitter, recipe.wildcards).phrases):
            raise UsageError(f"there is no word in {phrase!r}, so it cannot be found")
