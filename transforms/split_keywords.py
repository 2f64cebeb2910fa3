import apache_beam as beam

from ._engine.keys import find_keys
from ._engine.lists import Entries
from .kernels.keys.recipe import Recipe
from .kernels.tokenizers.keywords import Keywords
from .settings.words import Casing


class SplitKeywords(beam.PTransform):
    """Takes lines and gives their delimited fields, trimmed and unquoted, as `str`.

    With no `delimiter` it is a comma, and a file that seems to use another is refused.
    """

    def __init__(
        self,
        delimiter: str | None = None,
        *,
        stopwords: Entries | None = None,
        **options: object,
    ):
        self._recipe = Recipe(
            Keywords(delimiter=delimiter, **Casing.parse(options, "SplitKeywords").given())
        )
        self._stopwords = stopwords

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        return find_keys(lines, self._recipe, stopwords=self._stopwords)
