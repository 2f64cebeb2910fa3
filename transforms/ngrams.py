import apache_beam as beam

from ._engine.keys import find_keys
from ._engine.lists import Entries
from .base.errors import require_range
from .base.limits import MAX_N
from .kernels.keys.recipe import Recipe
from .kernels.tokenizers.words import word_splitter
from .settings.words import Tokenizing


class NGrams(beam.PTransform):
    """Takes lines and gives each run of `n` neighbouring words, joined by spaces, as `str`.

    `n` is a number, or the least and the most. An n-gram stays inside its element, and one that
    holds any of the `stopwords` is left out.
    """

    def __init__(
        self,
        n: int | tuple[int, int],
        *,
        stopwords: Entries | None = None,
        **options: object,
    ):
        least, most = (n, n) if isinstance(n, int) else n
        require_range("n", least, 1, MAX_N)
        require_range("n", most, least, MAX_N)
        words = Tokenizing.parse(options, type(self).__name__)
        self._recipe = Recipe(
            word_splitter(**words.given()),
            range(least, most + 1),
        )
        self._stopwords = stopwords

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        return find_keys(lines, self._recipe, stopwords=self._stopwords)


class Bigrams(NGrams):
    """Takes lines and gives each pair of neighbouring words as "first second"."""

    def __init__(self, *, stopwords: Entries | None = None, **options: object):
        super().__init__(2, stopwords=stopwords, **options)
