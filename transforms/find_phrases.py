from typing import Unpack

import apache_beam as beam

from beamcount.transforms.kernels.recipe import Recipe
from beamcount.transforms.kernels.words import word_splitter
from beamcount.transforms.keys import find_keys
from beamcount.transforms.options import Entries, WordOptions


class FindPhrases(beam.PTransform):
    """Takes lines and gives each occurrence of each of the `phrases`, overlaps too, as `str`.

    The phrases are a side input, one to an element, and are split and cased as the text is.
    """

    def __init__(
        self, phrases: Entries, *, stopwords: Entries | None = None, **options: Unpack[WordOptions]
    ):
        self._recipe = Recipe(word_splitter(**options))
        self._phrases, self._stopwords = phrases, stopwords

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        return find_keys(lines, self._recipe, phrases=self._phrases, stopwords=self._stopwords)
