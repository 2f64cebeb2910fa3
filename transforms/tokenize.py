from typing import Unpack

import apache_beam as beam

from beamcount.transforms.kernels.recipe import Recipe
from beamcount.transforms.kernels.words import word_splitter
from beamcount.transforms.keys import find_keys
from beamcount.transforms.options import Entries, WordOptions


class Tokenize(beam.PTransform):
    """Takes lines and gives their words, both as `str`.

    `stopwords` are lines of words to leave out, which are split and cased as the text is.
    """

    def __init__(self, *, stopwords: Entries | None = None, **options: Unpack[WordOptions]):
        self._recipe = Recipe(word_splitter(**options))
        self._stopwords = stopwords

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        return find_keys(lines, self._recipe, stopwords=self._stopwords)
