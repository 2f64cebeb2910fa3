from dataclasses import replace
from typing import Any

import apache_beam as beam

from ._engine.groups import KEY_TYPE
from ._engine.verbs import WordVerb
from .base.errors import require_range
from .base.limits import MAX_N


@beam.typehints.with_input_types(KEY_TYPE)
class NGrams(WordVerb):
    """Takes lines and gives each run of `n` neighbouring words, joined by spaces, as `str`.

    `n` is a number, or the least and the most. An n-gram stays inside its element. One that holds
    any of the `stopwords` is left out, or with `stop_edges` one that starts or ends with one.
    `(group, line)` gives `(group, n-gram)`.
    """

    def __init__(self, n: int | tuple[int, int], **options: Any):
        least, most = (n, n) if isinstance(n, int) else n
        require_range("n", least, 1, MAX_N)
        require_range("n", most, least, MAX_N)
        super().__init__(**options)
        self.recipe = replace(self.recipe, sizes=range(least, most + 1))


class Bigrams(NGrams):
    """Takes lines and gives each pair of neighbouring words as "first second"."""

    def __init__(self, **options: Any):
        super().__init__(2, **options)
