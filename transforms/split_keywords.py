from typing import Unpack

import apache_beam as beam

from beamcount.transforms.kernels.keywords import Keywords
from beamcount.transforms.kernels.recipe import Recipe
from beamcount.transforms.keys import find_keys
from beamcount.transforms.options import CaseOptions, Entries


class SplitKeywords(beam.PTransform):
    """Takes lines and gives their delimited fields, trimmed and unquoted, as `str`.

    With no `delimiter` it is a comma, and a file that seems to use another is refused.
    """

    def __init__(
        self,
        delimiter: str | None = None,
        *,
        stopwords: Entries | None = None,
        **options: Unpack[CaseOptions],
    ):
        self._recipe = Recipe(Keywords(delimiter=delimiter, **options))
        self._stopwords = stopwords

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        return find_keys(lines, self._recipe, stopwords=self._stopwords)
