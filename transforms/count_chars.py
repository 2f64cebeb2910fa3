from collections.abc import Iterator
from typing import Literal

import apache_beam as beam

from ._engine.keys import text_batches
from ._engine.threads import ThreadedMap
from .base.errors import UsageError, require_choice
from .base.memory import table_budget
from .kernels.keys.piece_tally import PieceTally
from .kernels.keys.recipe import Recipe
from .kernels.text.unicode import count_line_ends
from .kernels.text.units import Text
from .kernels.tokenizers.characters import Characters, composed_blocks, count_characters


class CountChars(beam.PTransform):
    """Takes lines and gives one `int` for each window: its characters, without line ends.

    With `hadoop` it counts bytes and, as Hadoop does, gives nothing when there are no lines.
    """

    def __init__(
        self, *, unit: Literal["chars", "bytes", "graphemes"] | None = None, hadoop: bool = False
    ):
        self._unit, self._hadoop = unit or ("bytes" if hadoop else "chars"), hadoop
        require_choice("unit", self._unit, ("chars", "bytes", "graphemes"))
        if hadoop and self._unit != "bytes":
            raise UsageError("`unit` has no meaning with `hadoop`, which counts bytes")

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        measure = ThreadedMap(_size, tuple[None, int], unit=self._unit)
        sizes = text_batches(lines) | "Measure" >> measure
        if lines.windowing.is_default() and lines.is_bounded and not self._hadoop:
            sizes = (sizes, lines.pipeline | "Zero" >> beam.Create([(None, 0)])) | beam.Flatten()
        return sizes | beam.CombinePerKey(sum) | beam.Values().with_output_types(int)


def _size(text: Text, unit: str) -> Iterator[tuple[None, int]]:
    if unit == "bytes":
        sizes = [len(block) - count_line_ends(block) for block in text.blocks(raw=True)]
    elif unit == "chars":
        sizes = [count_characters(block) for block in composed_blocks(text)]
    else:
        sizes = [_count_graphemes(text)]
    if sizes:
        yield None, sum(sizes)


def _count_graphemes(text: Text) -> int:
    tally = PieceTally(Recipe(Characters(unit="graphemes")), table_budget(None))
    return sum(int(table["count"].to_numpy().sum()) for table in [*tally.add(text), *tally.flush()])
