import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ._engine.counts import RangeCounts
from ._engine.keys import PendingKeys, key_batches
from ._engine.lists import Entries
from ._engine.parts import PendingRows, Rows
from ._engine.ranges import SumRuns
from ._engine.threads import ThreadedMap
from ._engine.write_rows import WriteRows
from .count_tokens import CountKeys
from .io.readers.reading import FileText
from .io.results.reader import Marker
from .kernels.text.unicode import compose, count_line_ends
from .kernels.text.units import Text
from .kernels.tokenizers.characters import count_characters, cut_between_characters
from .settings.writing import Writing
from .tokenize import Tokenize


class Statistics(NamedTuple):
    files: int
    lines: int
    words: int
    distinct_words: int
    words_seen_once: int
    characters: int
    bytes: int
    mean_word_length: float
    median_word_length: float
    word_length_deviation: float


class DescribeText(beam.PTransform):
    """Takes lines and gives one Statistics, from one pass over the text.

    Word lengths are in code points, and the deviation is that of the population.
    """

    def __init__(
        self,
        *,
        stopwords: Entries | None = None,
        memory: int | None = None,
        **options: object,
    ):
        self._tokenize, self._memory = Tokenize(stopwords=stopwords, **options), memory

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        count = _MeasureAndCount(False, self._memory, lines.pipeline)
        found = key_batches(lines | self._tokenize) | beam.ParDo(count).with_outputs(
            "sizes", main="runs"
        )
        vocabulary = found.runs | SumRuns() | ThreadedMap(_word_lengths, Any)
        figures = (found.sizes, vocabulary) | beam.Flatten()
        total = beam.CombineGlobally(_add).with_defaults(lines.windowing.is_default())
        return figures | total | beam.Map(_statistics)


class WriteStatistics(beam.PTransform):
    def __init__(self, output: str, writing: Writing) -> None:
        self._output, self._writing = output, writing

    def expand(self, figures: beam.PCollection) -> beam.PCollection:
        value = pa.float64() if self._writing.format == "parquet" else pa.large_string()
        schema = pa.schema({"key": pa.large_string(), "value": value})
        write = WriteRows(self._output, schema, Marker(("value",)), **self._writing.given())
        return figures | beam.Map(_as_rows, schema) | write


def _as_rows(statistics: Statistics, schema: pa.Schema) -> PendingRows:
    values = [str(round(value, 4)) for value in statistics]
    table = pa.record_batch({"key": statistics._fields, "value": values}).cast(schema)
    return PendingRows.of_all(Rows(table, len(table), 0))


@dataclass
class _MeasuredText(Text):
    """Measures text as the tokenizer reads it."""

    text: Text
    sizes: Counter[str | int] = field(default_factory=Counter)

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        for block in cut_between_characters(self.text):
            self.whereabouts = self.text.whereabouts
            characters = count_characters(compose(block))
            self.sizes.update(lines=count_line_ends(block), characters=characters, bytes=len(block))
            yield block
        if isinstance(self.text, FileText):
            self.sizes["bytes"] = self.text.bytes_read
            self.sizes["files"] = sum(split.start == 0 for split in self.text.splits)


class _MeasureAndCount(CountKeys):
    def take(self, keys: PendingKeys, window: Any, /, **_: Any) -> Iterator[Any]:
        assert isinstance(keys.source, Text)
        text = _MeasuredText(keys.source)
        yield from super().take(PendingKeys(text, keys.recipe), window)
        yield beam.pvalue.TaggedOutput("sizes", text.sizes)


def _word_lengths(counts: RangeCounts) -> Iterator[Any]:
    """The number of words of each length, under that length, and two figures of the vocabulary."""
    table = counts.table()
    occurrences = table["count"].to_numpy()
    lengths = pc.utf8_length(table["key"]).dictionary_encode()
    words = np.zeros(len(lengths.dictionary), np.int64)
    np.add.at(words, lengths.indices.to_numpy(), occurrences)
    figures = Counter(dict(zip(lengths.dictionary.to_pylist(), words.tolist(), strict=True)))
    figures.update(distinct=len(table), once=int(np.sum(occurrences == 1)))
    yield figures


def _add(several: Iterable[Any]) -> Any:
    return sum(several, Counter())


def _statistics(figures: Any) -> Statistics:
    lengths = sorted((key, words) for key, words in figures.items() if isinstance(key, int))
    words = sum(count for _, count in lengths)
    mean = median = deviation = 0.0
    if words:
        mean = sum(length * count for length, count in lengths) / words
        deviation = math.sqrt(
            sum((length - mean) ** 2 * count for length, count in lengths) / words
        )
        so_far = np.cumsum([count for _, count in lengths])
        middles = np.searchsorted(so_far, [(words - 1) // 2, words // 2], side="right")
        median = sum(lengths[middle][0] for middle in middles) / 2
    names = "files", "lines", "words", "distinct", "once", "characters", "bytes"
    counts: Any = [words if name == "words" else figures[name] for name in names]
    return Statistics._make([*counts, mean, median, deviation])
