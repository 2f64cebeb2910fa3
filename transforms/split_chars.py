from typing import Literal, Unpack

import apache_beam as beam

from beamcount.transforms.errors import UsageError
from beamcount.transforms.kernels.characters import Characters
from beamcount.transforms.kernels.recipe import Recipe
from beamcount.transforms.keys import find_keys
from beamcount.transforms.options import CaseOptions


class SplitChars(beam.PTransform):
    """Takes lines and gives each code point after NFC, or each grapheme, as `str`."""

    def __init__(
        self, *, unit: Literal["chars", "graphemes"] = "chars", **options: Unpack[CaseOptions]
    ):
        if options.get("hadoop") or unit == "bytes":  # type: ignore[comparison-overlap]
            raise UsageError("--each has no meaning for bytes, which --hadoop counts too")
        self._recipe = Recipe(Characters(unit=unit, **options))

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        return find_keys(lines, self._recipe)
