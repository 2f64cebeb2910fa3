from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import numpy as np

from ._engine.batches import elements_of
from ._engine.counts import row_type
from ._engine.groups import KEY_TYPE, Key, as_elements, key_type
from ._engine.keys import text_batches
from ._engine.panes import SumEachKey, has_panes, is_one_batch
from ._engine.ranges import SumRuns
from ._engine.runs import SortRows
from ._engine.zeros import AddZeros
from .base.errors import UsageError, require_choice
from .base.memory import table_budget
from .io.results.summary import Summary
from .kernels.compiler.jit import Ints
from .kernels.keys.measuring import BYTES, CHARACTERS, LINES, MeasuredText
from .kernels.keys.recipe import Recipe
from .kernels.keys.tally import start_tally
from .kernels.table.groups import prefixes_of
from .kernels.table.joining import concatenate, repeated
from .kernels.table.tables import Table, table_of
from .kernels.table.totals import Totals
from .kernels.text.spans import Spans
from .kernels.text.units import Documents, Text
from .kernels.tokenizers.characters import Characters


@beam.typehints.with_input_types(KEY_TYPE)
class CountChars(beam.PTransform):
    """Takes lines and gives one `int` for each window: its characters, without line ends.

    For `(group, line)` it gives `(group, int)`. With `key` it gives rows for WriteCounts, as if
    that string had been counted so often. With `hadoop` it counts bytes and, as Hadoop does, gives
    nothing when there are no lines.
    """

    def __init__(
        self,
        *,
        unit: str | None = None,
        hadoop: bool = False,
        key: str | None = None,
    ):
        self._unit, self._hadoop = unit or ("bytes" if hadoop else "chars"), hadoop
        self._key = key
        require_choice("unit", self._unit, ("chars", "bytes", "graphemes"))
        if hadoop and self._unit != "bytes":
            raise UsageError("`unit` has no meaning with `hadoop`, which counts bytes")

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        how: dict[str, Any] = {"unit": self._unit, "hadoop": self._hadoop, "key": self._key or ""}
        gives = row_type(key_type(lines.element_type), docs=False)
        if has_panes(lines):
            sizes = text_batches(lines, one_each=True) | "Measure" >> beam.FlatMap(_rows, **how)
            rows = sizes | SumEachKey(1, gives)
        else:
            runs = text_batches(lines) | "Measure" >> SortRows(_sizes, **how)
            if is_one_batch(lines) and not self._hadoop:
                runs |= AddZeros(lines.pipeline | beam.Create([how["key"]]), ["count"], None)
            rows = elements_of(runs | SumRuns(), gives)
        if self._key is not None:
            return rows
        bare = int if lines.element_type is str else Any
        return rows | "Drop key" >> beam.MapTuple(_without_key).with_output_types(bare)


def _without_key(key: Key, size: int) -> object:
    return size if isinstance(key, str) else (key[0], size)


def _rows(text: Text, **how: Any) -> Iterator[tuple[Key, int]]:
    for table in _sizes(text, **how):
        if not isinstance(table, Summary):
            yield from zip(as_elements(table["key"]), table["count"].to_pylist(), strict=True)


def _sizes(text: Text, unit: str, hadoop: bool, key: str) -> Iterator[Table | Summary]:
    for prefixes, sizes in (
        _graphemes(text) if unit == "graphemes" else _measured(text, unit, hadoop)
    ):
        keys = concatenate(prefixes, repeated(key.encode(), len(sizes))).strings()
        yield (table := table_of(keys, count=sizes))
        yield Summary(Totals.of_rows(table, [1]))
    made: dict[str, Any] = {"kind": "size", "unit": unit} | ({"hadoop": True} if hadoop else {})
    yield Summary(remarks=text.remarks(), keys=made, reading=text.settings())


def _measured(text: Text, unit: str, hadoop: bool) -> Iterator[tuple[Spans, Ints]]:
    for documents in text.documents() if text.is_grouped else [Documents(text, np.zeros(1, int))]:
        measured = MeasuredText(documents)
        for _ in measured.blocks(raw=unit == "bytes"):
            pass
        prefixes = prefixes_of(documents.groups) if documents.groups else repeated(b"", 1)
        kept = np.flatnonzero(measured.sizes[LINES] >= hadoop)
        yield prefixes.select(kept), measured.sizes[BYTES if unit == "bytes" else CHARACTERS][kept]


def _graphemes(text: Text) -> Iterator[tuple[Spans, Ints]]:
    recipe = Recipe(Characters(unit="graphemes"))
    tally = start_tally(recipe, grouped=text.is_grouped, memory=table_budget(None))
    for _ in (*tally.add(text), *tally.flush()):
        pass
    totals = tally.totals()
    yield totals.prefixes(), totals.table["count"].to_numpy()
