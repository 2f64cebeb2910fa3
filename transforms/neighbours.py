from typing import Any

from ._engine.sought import require_words
from ._engine.verbs import WordVerb
from .base.errors import require_range
from .base.limits import MAX_N
from .kernels.keys.neighbours import NeighbourRecipe


class Neighbours(WordVerb):
    """Takes lines and gives each word within `window` words of `of`, on either side, as `str`.

    A word in two windows is given once, and a window ends with its element. With `outside` it
    gives all other words. The words of `of`, which may be several, are never given or counted.
    Stop words are not given either, but they keep their places and count in the totals.
    """

    def __init__(self, of: str, window: int, *, outside: bool = False, **options: Any):
        require_range("window", window, 1, MAX_N)
        super().__init__(**options)
        require_words(self.recipe, [of])
        self.recipe = NeighbourRecipe(**vars(self.recipe), window=window, outside=outside)
        self.lists["phrases"] = [of]
