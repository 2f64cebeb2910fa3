"""The transforms in users' own pipelines."""

import contextlib
import itertools
import os
import random
import sys
import types
from collections import Counter

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import fn_runner
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import userstate, window

from beamcount.pipelines import bigrams, chars, keywords, wordlist, words
from beamcount.pipelines.cli import beam_patches
from beamcount.pipelines.runners import local_pipeline
from beamcount.transforms import (
    Bigrams,
    CountChars,
    CountTokens,
    DescribeText,
    FilterBySideInput,
    FindPhrases,
    NGrams,
    ReadCounts,
    ReadText,
    SplitChars,
    SplitKeywords,
    SumCounts,
    Tokenize,
    UsageError,
    WriteCounts,
)
from beamcount.transforms._engine.batches import GATHERED_BYTES
from beamcount.transforms._engine.keys import Listed, PendingKeys, text_batches
from beamcount.transforms.io.scratch import Scratch
from beamcount.transforms.kernels.keys.piece_tally import PieceTally
from beamcount.transforms.kernels.keys.wordlist import WordList
from tests.support import joined_parts, scaled_down, write_files

LINES = ["red fox red", "", "blue\xa0fox"]
WORDS = ["red", "fox", "red", "blue", "fox"]
COUNTS = list(Counter(WORDS).items())


def plain():
    """Forces the next transform to take elements, not batches."""
    return beam.Map(lambda element: element)


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        (Tokenize(), WORDS),
        (Tokenize(stopwords=["RED"], case="fold"), ["fox", "blue", "fox"]),
        (Bigrams(), ["red fox", "fox red", "blue fox"]),
        (
            NGrams((2, 3), pattern="[a-o]+"),
            ["ed fo", "fo ed", "ed fo ed", "bl e", "e fo", "bl e fo"],
        ),
        (FindPhrases(["fox  red", "fox"]), ["fox", "fox red", "fox"]),
        (SplitKeywords("o"), ["red f", "x red", "blue f", "x"]),
        (SplitChars(), list("".join(LINES))),
        (CountChars(), [19]),
        (CountChars(unit="bytes"), [20]),
        (Tokenize() | CountTokens(), COUNTS),
        (Tokenize() | plain() | CountTokens(), COUNTS),
        (Tokenize() | beam.Map(lambda w: (w, 1)) | beam.CombinePerKey(sum), COUNTS),
        (Tokenize() | beam.Map(lambda w: (w, 1)) | SumCounts(), COUNTS),
        (Tokenize() | CountTokens(docs=True), [("red", 2, 1), ("fox", 2, 2), ("blue", 1, 1)]),
        (DescribeText() | beam.Map(lambda s: (s.lines, s.words, s.distinct_words)), [(3, 5, 3)]),
    ],
)
@pytest.mark.parametrize("from_file", [False, True])
def test_plain_elements_in_and_out(transform, expected, from_file, pipeline, tmp_path):
    write_files(tmp_path, {"a": "\n".join(LINES)})
    with pipeline:
        lines = pipeline | (ReadText(tmp_path / "a") if from_file else beam.Create(LINES))
        assert_that(lines | transform, equal_to(expected))


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        (Tokenize(), ["red", "red"]),
        (Tokenize() | plain(), ["red", "red"]),
        (Tokenize() | CountTokens(), [("red", 2)]),
        (Tokenize() | CountTokens() | plain(), [("red", 2)]),
    ],
)
def test_filter_by_side_input(before, expected, pipeline):
    with pipeline:
        wide = pipeline | "Wide" >> beam.Create(["red", "red", "fox", "owl"])
        narrow = pipeline | "Narrow" >> beam.Create(["red blue"]) | "Split" >> Tokenize()
        found = pipeline | beam.Create(LINES) | before
        found = found | "First" >> FilterBySideInput(wide) | "Second" >> FilterBySideInput(narrow)
        assert_that(found, equal_to(expected))


def test_any_string_is_a_key(pipeline):
    strings = ["", "\n", "a b", "\n", "e\u0301", "é", "\0"]
    with pipeline:
        counts = pipeline | beam.Create(strings) | CountTokens()
        assert_that(counts, equal_to(list(Counter(strings).items())))


def test_nothing_in(pipeline, tmp_path):
    with pipeline:
        lines = pipeline | beam.Create([])
        lines | Tokenize() | CountTokens() | WriteCounts(tmp_path / "out", shards=2)
        assert_that(lines | CountChars(), equal_to([0]))
    assert sorted(os.listdir(tmp_path / "out")) == ["_SUCCESS", "part-r-00000", "part-r-00001"]
    assert joined_parts(tmp_path / "out") == b""


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ("line", ["a b", "c", " ", "", "d"]),
        ("paragraph", ["a b\nc", "d"]),
        ("document", ["a b\nc\n \n\nd\n"]),
    ],
)
def test_read_text_gives_whole_units_to_every_consumer(scope, expected, pipeline, tmp_path):
    write_files(tmp_path, {"a": "\ufeffa b\r\nc\r \n\nd"})
    with scaled_down(block=2, split=3), pipeline:
        units = pipeline | ReadText(tmp_path / "a", scope=scope)
        assert_that(units, equal_to(expected))
        assert_that(units | CountChars(), equal_to([6]), label="Again")


@pytest.mark.parametrize(
    ("windows", "expected"),
    [
        (window.FixedWindows(10), {0: "a a b b", 10: "a", 30: "b"}),
        (window.Sessions(8), {1: "a a b b a", 31: "b"}),
        (window.SlidingWindows(40, 20), {-20: "a a b b a", 0: "a a b b a b", 20: "b"}),
    ],
)
@pytest.mark.parametrize("scale", [contextlib.nullcontext, scaled_down])
def test_each_window_has_its_own_counts(windows, expected, scale, pipeline):
    stamped = [("a b", 1), ("a b", 5), ("a", 12), ("b", 31)]
    with_start = beam.Map(lambda value, w=beam.DoFn.WindowParam: (int(w.start), value))
    with scale(), pipeline:
        lines = pipeline | beam.Create(stamped) | beam.MapTuple(window.TimestampedValue)
        tokens = lines | Tokenize() | beam.WindowInto(windows)
        early = lines | "Early" >> beam.WindowInto(windows) | "Split" >> Tokenize()
        rows = [(at, row) for at, text in expected.items() for row in Counter(text.split()).items()]
        for label, strings in {"After": tokens, "Before": early}.items():
            counts = strings | label >> (CountTokens() | with_start)
            assert_that(counts, equal_to(rows), label=f"Check{label}")


def test_sessions_are_those_of_each_key(pipeline):
    """Words that share a range must not join each other's sessions."""
    stamped = [("ant", 0), ("ape", 6), ("ant", 12)]
    with pipeline:
        lines = pipeline | beam.Create(stamped) | beam.MapTuple(window.TimestampedValue)
        counts = lines | beam.WindowInto(window.Sessions(8)) | Tokenize() | CountTokens()
        assert_that(counts, equal_to([("ant", 1), ("ape", 1), ("ant", 1)]))


@pytest.mark.parametrize("unit", ["chars", "bytes", "graphemes"])
def test_a_window_of_empty_lines_has_no_characters(unit, pipeline):
    with pipeline:
        lines = (
            pipeline | beam.Create([("", 1), ("ab", 11)]) | beam.MapTuple(window.TimestampedValue)
        )
        windowed = lines | beam.WindowInto(window.FixedWindows(10))
        assert_that(windowed | CountChars(unit=unit), equal_to([0, 2]))


def test_many_windows(pipeline):
    with pipeline:
        lines = (
            pipeline
            | beam.Create(range(300))
            | beam.Map(lambda t: window.TimestampedValue("x y", t))
        )
        lines |= beam.WindowInto(window.FixedWindows(2))
        assert_that(lines | Tokenize() | CountTokens(), equal_to([("x", 2), ("y", 2)] * 150))
        assert_that(lines | CountChars(), equal_to([6] * 150), label="Characters")


def test_plain_elements_keep_their_timestamps(pipeline):
    pick = random.Random(1)
    stamped = [(f"w{number}", pick.randrange(3)) for number in range(200)]
    with_time = beam.Map(lambda word, at=beam.DoFn.TimestampParam: (word, int(at)))
    with scaled_down(), pipeline:
        lines = pipeline | beam.Create(stamped) | beam.MapTuple(window.TimestampedValue)
        assert_that(lines | Tokenize() | with_time, equal_to(stamped))


def test_long_elements_are_not_gathered_by_the_thousand(pipeline):
    with pipeline:
        lines = pipeline | beam.Impulse() | beam.FlatMap(lambda _: ["x" * GATHERED_BYTES] * 3)
        sizes = text_batches(lines) | beam.Map(lambda text: len(text.units))
        assert_that(sizes, equal_to([1, 1, 1]))


@pytest.mark.parametrize("disorder", ["none", "repeats", "shuffled"])
def test_sum_counts_trusts_only_rows_that_are_in_order(disorder, pipeline, tmp_path):
    rows = [(f"k{number:05}", number) for number in range(60_000)]
    rows = sorted(rows + rows[::1000]) if disorder == "repeats" else rows
    if disorder == "shuffled":
        rows[30_000:30_002] = rows[30_001], rows[30_000]
    write_files(tmp_path, {"a": "".join(f"{key}\t{count}\n" for key, count in rows)})
    with pipeline:
        pipeline | ReadCounts(tmp_path / "a") | SumCounts() | WriteCounts(tmp_path / "out")
    sums = Counter()
    for key, count in rows:
        sums[key] += count
    expected = "".join(f"{key}\t{count}\n" for key, count in sorted(sums.items()))
    assert joined_parts(tmp_path / "out") == expected.encode()


def test_write_counts_sorts_and_adds_any_pairs(pipeline, tmp_path):
    with pipeline:
        pipeline | beam.Create([("b", 1), ("a", 2**40), ("b", 2)]) | WriteCounts(tmp_path / "out")
    assert joined_parts(tmp_path / "out") == b"a\t1099511627776\nb\t3\n"
    with local_pipeline() as again:
        assert_that(again | ReadCounts(tmp_path / "out"), equal_to([("a", 2**40), ("b", 3)]))


@pytest.mark.parametrize(
    ("pairs", "why"),
    [
        ([("a\nb", 1)], "line end"),
        ([("a", 1.5)], "whole numbers"),
        ([("a", 2**62), ("a", 2**62)], "64 bits"),
        ([("a", -1)], "negative"),
    ],
)
def test_write_counts_refuses_what_it_cannot_keep(pairs, why, pipeline, tmp_path):
    with pytest.raises(Exception, match=why), pipeline:
        untyped = beam.Create(pairs).with_output_types(beam.typehints.Any)
        pipeline | untyped | WriteCounts(tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "construct",
    [
        lambda: Tokenize(case="upper"),
        lambda: Tokenize(pattern="("),
        lambda: NGrams(0),
        lambda: NGrams((3, 2)),
        lambda: SplitKeywords(""),
        lambda: ReadText("a", encoding="klingon"),
        lambda: ReadText([]),
        lambda: WriteCounts("out", shards=0),
        lambda: FilterBySideInput("words.txt"),
    ],
)
def test_options_are_checked_at_construction(construct):
    with pytest.raises(UsageError):
        construct()


def test_the_reducer_is_combine_per_key_sum(pipeline):
    pipeline | beam.Create(LINES) | Tokenize() | CountTokens()
    applied, combiners = list(pipeline.transforms_stack), []
    while applied:
        step = applied.pop()
        applied += step.parts
        combiners += [step.transform.fn._fn] if type(step.transform) is beam.CombinePerKey else []
    assert set(combiners) == {sum}


@pytest.mark.parametrize("workers", [1, 3])
def test_a_bundle_that_fails_and_is_retried_counts_nothing_twice(workers, tmp_path, monkeypatch):
    write_files(tmp_path, {"a": "one two two\n" * 200})
    add, start, failures = PieceTally.add, fn_runner.BundleManager.process_bundle, []
    calls = itertools.count()

    def failing_add(self, source):
        yield from add(self, source)
        if next(calls) >= 5 and len(failures) < 2:
            raise ConnectionError("a worker is lost")

    def retrying(self, *arguments):
        nonlocal calls
        while True:
            try:
                return start(self, *arguments)
            except ConnectionError as error:
                failures.append(error)
                calls = itertools.count()
                self._worker_handler.data_conn.inverse()._inputs.clear()

    monkeypatch.setattr(PieceTally, "add", failing_add)
    monkeypatch.setattr(fn_runner.BundleManager, "process_bundle", retrying)
    with scaled_down():
        words.run(tmp_path / "a", tmp_path / "out", workers=workers)
    assert len(failures) == 2
    assert joined_parts(tmp_path / "out") == b"one\t200\ntwo\t400\n"


def test_the_local_runner_does_not_warn_that_its_threads_are_no_use(caplog):
    with local_pipeline(2) as pipeline:
        pipeline | beam.Create(["a"]) | Tokenize() | CountTokens()
    assert not [record for record in caplog.records if record.name == fn_runner.__name__]


def test_beam_finds_the_same_state_after_the_commands_patch():
    seen = userstate.BagStateSpec("seen", beam.coders.StrUtf8Coder())

    class Step(beam.DoFn):
        def process(self, element):
            yield element

    parameter = beam.DoFn.StateParam(seen)

    def remembering(self, element, state=parameter):
        yield element

    changed = Step()
    changed.process = types.MethodType(remembering, changed)
    found = [beam_patches._find_specs_once(step)[0] for step in (Step(), changed, Step())]
    assert found == [set(), {seen}, set()]


def test_batches_are_not_pickled_between_fused_steps(pipeline, monkeypatch, tmp_path):
    pickled = []
    for kind in (Listed, PendingKeys, WordList):
        monkeypatch.setattr(
            kind, "__getstate__", lambda batch: pickled.append(batch), raising=False
        )
    with pipeline:
        counts = pipeline | beam.Create(LINES) | Tokenize() | CountTokens()
        listed = pipeline | "List" >> beam.Create(["blue", "red"])
        counts | FilterBySideInput(listed) | WriteCounts(tmp_path / "out")
    assert joined_parts(tmp_path / "out") == b"blue\t1\nred\t2\n"
    assert not pickled


def test_workers_in_other_processes_pass_tables_through_files_that_are_removed(tmp_path):
    keys = sorted(f"w{n}" for n in range(50_000))
    write_files(tmp_path, {name: "\n".join(keys) for name in ("in1", "in2")})
    with local_pipeline(2, ["--direct_running_mode=multi_processing"]) as pipeline:
        lines = pipeline | beam.io.ReadFromText(f"{tmp_path}/in*")
        lines | Tokenize() | CountTokens(memory=2**20) | WriteCounts(tmp_path / "out")
    assert joined_parts(tmp_path / "out").decode().split("\t2\n") == [*keys, ""]
    scratch = Scratch.of(pipeline)
    assert len(os.listdir(scratch.shared_folder)) > 1
    scratch.close()
    assert not os.path.exists(scratch.shared_folder)


def test_every_bundle_may_run_twice(tmp_path):
    write_files(tmp_path, {"a": "one two two\n" * 200})
    with scaled_down():
        words.run(tmp_path / "a", tmp_path / "out", beam_args=["--direct_runner_bundle_repeat=1"])
    assert joined_parts(tmp_path / "out") == b"one\t200\ntwo\t400\n"


def python_work(run):
    """A measure of work done a word at a time: Python's calls, plus its peak of live objects."""
    calls, before = 0, sys.getallocatedblocks()
    most, looks = before, itertools.repeat(True, 50_000)  # Each look takes a while.

    def note(frame, *_):
        nonlocal calls, most
        calls += 1
        if frame.f_globals.get("__name__", "").startswith("beamcount") and next(looks, False):
            most = max(most, sys.getallocatedblocks())

    sys.setprofile(note)
    try:
        run()
    finally:
        sys.setprofile(None)
    return calls + most - before


WORD_COUNT = 1_000_000


@pytest.fixture(scope="module")
def distinct_words(tmp_path_factory):
    folder = tmp_path_factory.mktemp("distinct")
    text = "".join(f"w{n} é{n},\n" for n in range(WORD_COUNT // 2))
    write_files(folder, {"small": "w1 é1,\n", "large": text, "list": "w1\n"})
    return folder


@pytest.mark.parametrize("job", [words, bigrams, wordlist, keywords, chars])
def test_jobs_make_no_python_object_for_each_word(job, distinct_words, tmp_path):
    options = {"wordlist": distinct_words / "list"} if job is wordlist else {}

    def run(name):
        job.run(distinct_words / name, tmp_path / "out", workers=1, overwrite=True, **options)

    run("large")  # Loads the kernels.
    assert python_work(lambda: run("large")) - python_work(lambda: run("small")) < WORD_COUNT / 20


def test_that_measure_sees_a_pipeline_that_does(distinct_words):
    def run(name):
        with local_pipeline(workers=1) as pipeline:
            pipeline | ReadText(distinct_words / name) | Tokenize() | plain()

    assert python_work(lambda: run("large")) - python_work(lambda: run("small")) > WORD_COUNT
