import apache_beam as beam

from ._engine.keys import find_keys
from ._engine.lists import Entries
from .kernels.keys.recipe import Recipe
from .kernels.tokenizers.words import word_splitter
from .settings.words import Tokenizing


class Tokenize(beam.PTransform):
    """Takes lines and gives their words, both as `str`.

    `stopwords` are lines of words to leave out, which are split and cased as the text is.
    """

    def __init__(self, *, stopwords: Entries | None = None, **options: object):
        words = Tokenizing.parse(options, type(self).__name__)
        self._recipe = Recipe(word_splitter(**words.given()))
        self._stopwords = stopwords

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        return find_keys(lines, self._recipe, stopwords=self._stopwords)
