"""python -m benchmarks.simulation

Feeds the real planning code the sizes and samples of jobs far larger than this machine. No text
is read. Keys are numbers, so that the true size of each range is known.
"""

import math
import pickle
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from beamcount.transforms._engine import parts, ranges
from beamcount.transforms._engine.runs import USUAL_TABLE_BYTES, Survey
from beamcount.transforms.io.files import splits
from beamcount.transforms.io.files.finding import File
from beamcount.transforms.kernels.table import sampling, tables
from beamcount.transforms.kernels.text.spans import Spans, Strings, strings_from

GB, WORKERS = 10**9, 1000
SIZES = {"10 GB": 10 * GB, "1 TB": 1000 * GB, "10 TB": 10_000 * GB}

_RUN_BYTES_PER_BYTE = 2.24  # As bigrams shuffle on 100 MB. Larger tables have more repeats.
_COMPRESSION = 2
_KEY_BYTES, _KEYS = 16, 2**62


class Figures(NamedTuple):
    """Sizes are in bytes, before compression and as if no key were in two runs."""

    runs: int
    sample: int
    ranges: int
    elements: int  # Of both shuffles.
    largest_element: int
    most_memory: int  # Of the data that any one step holds.
    parts: int
    largest_part: int


def simulate(size: int) -> Figures:
    chance = np.random.default_rng(0)
    planned = list(splits.plan([File("corpus", "corpus", size)], lambda _: True))
    workers, total = min(WORKERS, len(planned)), int(size * _RUN_BYTES_PER_BYTE)
    flushes = math.ceil(total / workers / USUAL_TABLE_BYTES)  # Of each worker.
    flushed = total // workers // flushes

    survey, sample_bytes = Survey(), 0
    for _ in range(workers):
        steps = flushed // sampling.SAMPLE_EVERY_BYTES
        samples = (sampling.Sample.of_keys(_keys(steps, chance), flushed) for _ in range(flushes))
        survey += sum(map(Survey, samples))
        sample_bytes = max(sample_bytes, survey.sample.nbytes)
    layout = ranges.Layout.choose(survey)
    fine, wide = (_shares(edges) * total for edges in (layout.boundaries, layout.wide()))

    # Each flush holds keys from everywhere, and is sent on as several tables.
    keys, cuts = _keys(2**18, chance), math.ceil(flushed / tables.TABLE_BYTES)
    step = math.ceil(len(keys) / cuts)
    pieces = sum(
        len(list(tables.cut_at(keys[at : at + step], layout.wide())))
        for at in range(0, len(keys), step)
    )
    elements, regrouped = pieces * workers * flushes, 0
    if layout.width > 1:
        for nbytes in wide:
            piece = SimpleNamespace(nbytes=nbytes / workers / flushes / _COMPRESSION)
            groups = list(ranges.regrouped([piece] * workers * flushes))
            elements += len(groups) * layout.width
            regrouped = max(regrouped, len(groups[0]) * piece.nbytes * _COMPRESSION)

    fragments = [
        parts.Fragment(at, "x" * 100, range(int(n) // 30), int(n), 0) for at, n in enumerate(fine)
    ]
    dealt = [
        30 * sum(len(rows) for _, rows in shard[1]) for shard in parts.deal(b"", fragments, None)
    ]
    largest = max(
        fine.max(), sample_bytes, layout.boundaries.nbytes, min(flushed, tables.TABLE_BYTES)
    )
    # A merge holds what it takes and what it gives. Sorting the sample does too.
    held = (
        flushed,
        2 * fine.max(),
        2 * regrouped,
        3 * sample_bytes,
        4 * len(pickle.dumps(fragments)),
    )
    figures = total, sample_bytes, len(fine), elements, largest, max(held), len(dealt), max(dealt)
    return Figures(*map(int, figures))


def _keys(count: int, chance: np.random.Generator) -> Strings:
    """At even steps through a sorted table."""
    places = (np.arange(count) + chance.random(count)) / count
    digits = np.zeros((count, _KEY_BYTES // 8), ">u8")
    digits[:, 0] = places * _KEYS
    return strings_from(digits.view(np.uint8).ravel(), np.arange(count + 1) * _KEY_BYTES)


def _shares(boundaries: Strings) -> np.ndarray:
    places = np.frombuffer(Spans.of(boundaries).joined(), ">u8")[:: _KEY_BYTES // 8] / _KEYS
    return np.diff(places, prepend=0, append=1)


if __name__ == "__main__":
    sizes = "Mean element, kB | Largest element, MB | Most memory, MB"
    print(f"| Input | Sample, MB | Ranges | Elements | {sizes} | Parts |")
    print("|---" + "|--:" * 7 + "|")
    for name, size in SIZES.items():
        found = simulate(size)
        mean = found.runs * (1 + (found.ranges > ranges.MOST_PIECES)) / found.elements / 1e3
        cells = (
            found.sample / 1e6,
            found.ranges,
            found.elements,
            mean,
            found.largest_element / 1e6,
            found.most_memory / 1e6,
            found.parts,
        )
        print(f"| {name} |", " | ".join(f"{cell:,.0f}" for cell in cells), "|")
