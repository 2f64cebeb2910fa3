"""What the transforms that cut text into keys have in common."""

from typing import Any, ClassVar

import apache_beam as beam

from ..base.errors import UsageError
from ..kernels.keys.forms import stem_language
from ..kernels.keys.languages import language_in
from ..kernels.keys.recipe import Recipe
from ..kernels.tokenizers.splitter import Splitter
from ..kernels.tokenizers.words import word_splitter
from ..settings.lists import Matching
from ..settings.words import Tokenizing
from .keys import find_keys
from .lists import Entries, Pairs


class _WordOptions(Tokenizing, Matching):
    pass


class WordVerb(beam.PTransform):
    """Takes lines and gives the keys of `recipe`, whose lists are side inputs made of `lists`."""

    _options: ClassVar[type[Matching]] = _WordOptions

    def __init__(
        self, *, stopwords: Entries | None = None, map: Pairs | None = None, **options: object
    ):
        given = self._options.parse(options, type(self).__name__)
        languages = set(given.stop_languages)
        if language := language_in(stopwords):
            languages, stopwords = languages | {language}, None
        if given.stop_edges and stopwords is None and not languages:
            raise UsageError("`stop_edges` has no meaning without `stopwords`")
        if given.hadoop and map is not None:
            raise UsageError("`map` has no meaning with `hadoop`, which changes no text")
        self.recipe = Recipe(
            self._splitter(given),
            stop_languages=tuple(sorted(languages)),
            stop_edges=given.stop_edges,
            stem=None if given.stem is None else stem_language(given.stem),
            wildcards=given.wildcards,
        )
        self.lists: dict[str, Any] = {"stopwords": stopwords, "map": map}

    def _splitter(self, given: Matching) -> Splitter:
        return word_splitter(**given.given(Tokenizing))

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        return find_keys(lines, self.recipe, **self.lists)
