"""Unbounded input: each pane is that of plain Beam, with the same timestamp."""

import random
from collections import Counter

import apache_beam as beam
import pytest
from apache_beam.runners.direct.direct_runner import BundleBasedDirectRunner
from apache_beam.testing import test_stream
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import trigger, window

from beamcount import transforms as bc
from tests.support import joined_parts, write_files

SEEN = Counter()
MODES = [trigger.AccumulationMode.DISCARDING, trigger.AccumulationMode.ACCUMULATING]
EARLY_AND_LATE = trigger.AfterWatermark(early=trigger.AfterCount(2), late=trigger.AfterCount(1))
WINDOWINGS = [
    {"windowfn": window.FixedWindows(10)},
    {"windowfn": window.SlidingWindows(20, 10)},
    {"windowfn": window.Sessions(4)},
    {
        "windowfn": window.FixedWindows(10),
        "timestamp_combiner": window.TimestampCombiner.OUTPUT_AT_EARLIEST,
    },
    *(
        {"windowfn": window.FixedWindows(10), "accumulation_mode": mode, "allowed_lateness": 8}
        | how
        for mode in MODES
        for how in ({}, {"trigger": EARLY_AND_LATE})
    ),
    *(
        {"windowfn": window.FixedWindows(100), "accumulation_mode": mode}
        | {"trigger": trigger.AfterWatermark(early=trigger.AfterCount(3))}
        for mode in MODES
    ),
]


def note(
    row,
    side,
    within=beam.DoFn.WindowParam,
    at=beam.DoFn.TimestampParam,
    pane=beam.DoFn.PaneInfoParam,
):
    SEEN[side, row, within, at, pane.timing, pane.index] += 1


def panes(side):
    return {place[1:]: times for place, times in SEEN.items() if place[0] == side}


def stream(seed):
    """Some lines are early, some late and some too late. Each is a bundle, so runs are alike."""
    pick, events, now = random.Random(seed), test_stream.TestStream(), 0
    for _ in range(10):
        line = " ".join(pick.choices(["a", "b", "é", "学"], k=pick.randrange(4)))
        events.add_elements([window.TimestampedValue(line, max(now + pick.randrange(-12, 8), 0))])
        events.advance_watermark_to(now := now + pick.randrange(1, 6))
    return events.advance_watermark_to_infinity()


def in_stream(seed, windowing, **sides):
    SEEN.clear()
    with beam.Pipeline(BundleBasedDirectRunner(), argv=["--streaming"]) as pipeline:
        lines = pipeline | stream(seed) | beam.WindowInto(**windowing)
        for side, steps in sides.items():
            lines | side >> (steps | beam.Map(note, side))


def summed(pairs):
    return beam.FlatMap(pairs) | beam.CombinePerKey(sum)


@pytest.mark.parametrize("seed", range(len(WINDOWINGS)))
def test_panes_are_those_of_plain_beam(seed):
    in_stream(
        seed,
        WINDOWINGS[seed],
        words=bc.Tokenize() | bc.CountTokens(),
        sums=bc.Tokenize() | beam.Map(lambda word: (word, 1)) | bc.SumCounts(),
        plain=beam.FlatMap(str.split) | beam.Map(lambda word: (word, 1)) | beam.CombinePerKey(sum),
        chars=bc.CountChars(),
        plain_chars=summed(lambda line: [(None, len(line))]) | beam.Values(),
    )
    assert panes("words") == panes("sums") == panes("plain") != {}
    assert panes("chars") == panes("plain_chars") != {}


@pytest.mark.parametrize("mode", MODES)
def test_docs_and_statistics_in_panes(mode):
    late = trigger.AfterWatermark(late=trigger.AfterCount(1))
    windowing = {"trigger": late, "accumulation_mode": mode, "allowed_lateness": 8}
    in_stream(
        3,
        {"windowfn": window.FixedWindows(10), **windowing},
        docs=bc.Tokenize() | bc.CountTokens(docs=True) | beam.Map(lambda row: (row[0], row[2])),
        plain=summed(lambda line: [(word, 1) for word in set(line.split())]),
        words=bc.DescribeText() | beam.Map(lambda figures: figures.words),
        plain_words=summed(lambda line: [(None, len(line.split()))]) | beam.Values(),
    )
    assert panes("docs") == panes("plain") != {}
    assert panes("words") == panes("plain_words") != {}


def test_an_empty_pane_counts_zero():
    early = trigger.AfterWatermark(early=trigger.AfterCount(1))
    windowing = {
        "windowfn": window.FixedWindows(10),
        "trigger": early,
        "accumulation_mode": MODES[0],
    }
    in_stream(
        0,
        windowing,
        words=bc.Tokenize() | bc.CountTokens(),
        plain=summed(lambda line: [(word, 1) for word in line.split()]),
        figures=bc.DescribeText(),
    )
    assert panes("words") == panes("plain")
    assert 0 in {count for (_, count), *_ in panes("words")}


def test_files_on_the_engine_for_streams(tmp_path):
    write_files(tmp_path, {"a": "the red fox\nred"})
    with beam.Pipeline(BundleBasedDirectRunner(), argv=[]) as pipeline:
        counts = (
            pipeline
            | bc.ReadText(tmp_path / "a")
            | bc.Tokenize(stopwords=["the"])
            | bc.CountTokens()
        )
        assert_that(counts, equal_to([("red", 2), ("fox", 1)]))
        counts | bc.WriteCounts(tmp_path / "out", order="count")
    assert joined_parts(tmp_path / "out") == b"red\t2\nfox\t1\n"
