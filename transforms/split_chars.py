from typing import Literal

import apache_beam as beam

from ._engine.keys import find_keys
from .base.errors import UsageError
from .kernels.keys.recipe import Recipe
from .kernels.tokenizers.characters import Characters
from .settings.words import Casing


class SplitChars(beam.PTransform):
    """Takes lines and gives each code point of the normal form, or each grapheme, as `str`."""

    def __init__(self, *, unit: Literal["chars", "graphemes"] = "chars", **options: object):
        if options.get("hadoop") or unit == "bytes":  # type: ignore[comparison-overlap]
            raise UsageError("`each` has no meaning for bytes, which `hadoop` counts too")
        self._recipe = Recipe(Characters(unit=unit, **Casing.parse(options, "SplitChars").given()))

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        return find_keys(lines, self._recipe)
