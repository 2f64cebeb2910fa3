import apache_beam as beam

from ._engine.keys import find_keys
from ._engine.lists import Entries
from .kernels.keys.recipe import Recipe
from .kernels.tokenizers.words import word_splitter
from .settings.words import Tokenizing


class FindPhrases(beam.PTransform):
    """Takes lines and gives each occurrence of each of the `phrases`, overlaps too, as `str`.

    The phrases are a side input, one to an element, and are split and cased as the text is.
    """

    def __init__(self, phrases: Entries, *, stopwords: Entries | None = None, **options: object):
        words = Tokenizing.parse(options, type(self).__name__)
        self._recipe = Recipe(word_splitter(**words.given()))
        self._phrases, self._stopwords = phrases, stopwords

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        return find_keys(lines, self._recipe, phrases=self._phrases, stopwords=self._stopwords)
