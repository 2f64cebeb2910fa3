import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Unpack

import apache_beam as beam
import numpy as np
import pyarrow.compute as pc

from beamcount.transforms.count_tokens import CountKeys
from beamcount.transforms.counts import RangeCounts
from beamcount.transforms.io.reading import FileText
from beamcount.transforms.io.workspace import Workspace
from beamcount.transforms.kernels.characters import count_characters, cut_between_characters
from beamcount.transforms.kernels.text import Text
from beamcount.transforms.kernels.unicode import compose, count_line_ends
from beamcount.transforms.keys import Keys, key_batches
from beamcount.transforms.options import Entries, WordOptions
from beamcount.transforms.ranges import SumRuns
from beamcount.transforms.threads import ThreadedMap
from beamcount.transforms.tokenize import Tokenize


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
        **options: Unpack[WordOptions],
    ):
        self._tokenize, self._memory = Tokenize(stopwords=stopwords, **options), memory

    def expand(self, lines: beam.PCollection) -> beam.PCollection:
        workspace = Workspace.of(lines.pipeline).token
        count = _MeasureAndCount(False, self._memory, workspace)
        found = key_batches(lines | self._tokenize) | beam.ParDo(count).with_outputs(
            "sizes", main="runs"
        )
        vocabulary = found.runs | SumRuns() | ThreadedMap(_word_lengths, Any)
        figures = (found.sizes, vocabulary) | beam.Flatten()
        total = beam.CombineGlobally(_add).with_defaults(lines.windowing.is_default())
        return figures | total | beam.Map(_statistics)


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
    def take(self, keys: Keys, window: Any, /, **_: Any) -> Iterator[Any]:
        assert isinstance(keys.source, Text)
        text = _MeasuredText(keys.source)
        yield from super().take(Keys(text, keys.recipe), window)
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
