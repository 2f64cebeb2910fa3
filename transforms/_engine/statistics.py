"""The figures of DescribeText. They ride among the words, under keys that no text can have."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..io.results.formats import Shape
from ..io.results.summary import Summary
from ..kernels.compiler.jit import Ints
from ..kernels.table.groups import split_keys
from ..kernels.table.joining import concatenate, repeated
from ..kernels.table.tables import Table, changes, table_of
from ..kernels.text.spans import Spans
from .counts import RangeCounts
from .groups import as_elements
from .write_rows import keyed_rows, keyed_shape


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
    documents: int = 0  # Records. Plain text has none.


# Each is followed by 32 bits: a figure's place in Statistics, or a word's length.
_FIGURE, _LENGTH = 0xFC, 0xFD
_FILE = 0xFB  # Before a file's name. One file may be in many batches, and counts once.


def figure_rows(prefixes: Spans, **figures: Ints) -> Iterator[Table]:
    for name, values in figures.items():
        place = np.full(len(values), Statistics._fields.index(name))
        yield _rows(prefixes, _FIGURE, place, values)


def file_rows(prefixes: Spans, files: Spans) -> Table:
    keys = concatenate(prefixes, repeated(bytes([_FILE]), files.size), files)
    keys = keys.select(changes(keys))
    return table_of(keys.strings(), count=np.ones(keys.size, np.int64))


def condensed(table: Table) -> Iterator[Table]:
    """Keeps the figures, and turns the words into more. A count of 0 still keeps its group."""
    prefixes, words = split_keys(table["key"])
    marks = _first_bytes(words) * (words.lengths > 0)
    yield table.filter(marks == _FIGURE)
    files, is_word = marks == _FILE, marks < _FILE
    yield from figure_rows(prefixes.select(files), files=np.ones(files.sum(), np.int64))
    counts, prefixes = table["count"].to_numpy()[is_word], prefixes.select(is_word)
    firsts = changes(prefixes)
    yield from figure_rows(
        prefixes.select(firsts),
        distinct_words=np.add.reduceat(counts > 0, firsts, dtype=np.int64),
        words_seen_once=np.add.reduceat(counts == 1, firsts, dtype=np.int64),
    )
    lengths = pc.utf8_length(words.select(is_word).strings()).to_numpy()
    yield _rows(prefixes, _LENGTH, lengths, counts)


@dataclass(frozen=True)
class Described(RangeCounts):
    """Condensed rows of whole groups."""

    def __iter__(self) -> Iterator[Any]:
        prefixes, figures = _figures(self.table())
        rows = map(Statistics._make, zip(*(values.tolist() for values in figures), strict=True))
        for key, row in zip(as_elements(prefixes.strings()), rows, strict=True):
            yield row if isinstance(key, str) else (key[0], row)


@dataclass(frozen=True)
class FigureColumns:
    """A row for each figure. In text each keeps its own digits: as a float, a count would not."""

    groups: tuple[str, ...]
    as_floats: bool

    def shape(self, summary: Summary) -> Shape:
        kind = pa.float64() if self.as_floats else pa.string()
        return keyed_shape(self.groups, summary, {"value": kind})

    def of(self, table: Table, shape: Shape) -> Table:
        prefixes, figures = _figures(table)
        named = figures._asdict()
        named = {name: named[name] for name in ("files", "documents")} | named
        if not (shape.summary.reading.keys() & {"field", "where"} or figures.documents.any()):
            del named["documents"]
        group, figure = np.divmod(np.arange(prefixes.size * len(named)), len(named))
        names = Spans.of(pa.array(list(named), pa.large_string()))
        keys = concatenate(prefixes.select(group), names.select(figure)).strings()
        texts = pa.concat_arrays([_as_text(values) for values in named.values()])
        values = texts.take(figure * prefixes.size + group).cast(shape.schema.field("value").type)
        return keyed_rows(table_of(keys), [values], shape)


def _as_text(values: NDArray[Any]) -> pa.Array:
    distinct, places = np.unique(values, return_inverse=True)
    return pa.array([str(round(value, 4)) for value in distinct.tolist()]).take(places)


def _figures(table: Table) -> tuple[Spans, Any]:
    """The groups, and a Statistics of arrays."""
    prefixes, names = split_keys(table["key"])
    firsts, counts = changes(prefixes), table["count"].to_numpy()
    group = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(table)))
    numbers = np.frombuffer(names._replace(starts=names.starts + 1).joined(), ">u4").astype(int)
    is_figure = _first_bytes(names) == _FIGURE
    sums = np.zeros((len(Statistics._fields), len(firsts)), np.int64)
    sums[numbers[is_figure], group[is_figure]] = counts[is_figure]

    often = np.where(is_figure, 0, counts)  # Of each length.
    words, so_far = np.add.reduceat(often, firsts), often.cumsum()
    mean = np.add.reduceat(often * numbers, firsts) / np.maximum(words, 1)
    squares = np.add.reduceat((numbers - mean[group]) ** 2 * often, firsts)
    middles = np.array([(words - 1) // 2, words // 2]) + (so_far - often)[firsts]
    median = numbers.take(np.searchsorted(so_far, middles, "right"), mode="clip").mean(axis=0)
    lengths = {
        "words": words,
        "mean_word_length": mean,
        "median_word_length": median * (words > 0),
        "word_length_deviation": np.sqrt(squares / np.maximum(words, 1)),
    }
    return prefixes.select(firsts), Statistics._make(sums)._replace(**lengths)


def _rows(prefixes: Spans, mark: int, numbers: Ints, counts: Ints) -> Table:
    digits, edges = numbers.astype(">u4").view(np.uint8), 4 * np.arange(len(numbers) + 1)
    marks = repeated(bytes([mark]), len(numbers))
    keys = concatenate(prefixes, marks, Spans(digits, edges[:-1], edges[1:]))
    return table_of(keys.strings(), count=counts)


def _first_bytes(spans: Spans) -> NDArray[np.uint8]:
    return np.append(spans.data, np.uint8(0))[spans.starts]
