"""A local run shares the batches of one bundle between threads."""

import signal
import subprocess
import sys

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import window

from beamcount.pipelines import words
from beamcount.pipelines.run import local
from beamcount.pipelines.runners import local_pipeline
from beamcount.transforms import CountTokens, FilterBySideInput, ReadText, Tokenize
from beamcount.transforms._engine import runs
from beamcount.transforms._engine.counts import RangeCounts
from beamcount.transforms.base import workers
from beamcount.transforms.base.ahead import share_out
from beamcount.transforms.io.files import splits
from beamcount.transforms.kernels.keys.piece_tally import PieceTally
from tests.support import meet_in, run_job, scaled_down, wait_until, write_files

ROWS = [(f"w{number:03}", 1) for number in range(200)]
TEXT = "".join(f"{word}\n" for word, _ in ROWS)


@pytest.mark.parametrize(
    ("job", "options", "owner", "name"),
    [
        *((job, {}, splits, "read") for job in ("words", "bigrams", "chars", "stats", "merge")),
        ("stats", {}, RangeCounts, "table"),
        ("words", {"top": 3}, RangeCounts, "table"),
        ("words", {"order": "count"}, RangeCounts, "table"),
        ("words", {"shards": 2}, RangeCounts, "table"),
    ],
)
def test_all_workers_share_each_long_step(job, options, owner, name, monkeypatch):
    files = {"in.txt": TEXT.replace("\n", "\t1\n")}
    with scaled_down():
        alone = run_job(job, files, workers=1, **options)
        waits = meet_in(monkeypatch, owner, name, 3)
        assert run_job(job, files, workers=3, **options) == alone
    assert not list(waits)


@pytest.mark.parametrize(
    ("new_pipeline", "expected"),
    [
        (local_pipeline, 4),
        (lambda: local_pipeline(1), 1),
        (lambda: local_pipeline(6), 6),
        (lambda: local_pipeline(beam_args=["--direct_num_workers=3"]), 3),
        (lambda: local_pipeline(beam_args=["--direct_num_workers=0"]), 4),
        (lambda: beam.Pipeline(FnApiRunner(), argv=[]), 4),
        (lambda: beam.Pipeline(FnApiRunner(), argv=["--direct_num_workers=2"]), 4),
    ],
)
def test_each_worker_has_one_table(new_pipeline, expected, monkeypatch, tmp_path):
    tallies, add = set(), PieceTally.add
    monkeypatch.setattr(PieceTally, "add", lambda self, text: tallies.add(self) or add(self, text))
    meet_in(monkeypatch, PieceTally, "add", expected)
    for module in (local, workers):
        monkeypatch.setattr(module, "cores", lambda: 4)
    write_files(tmp_path, {"in": TEXT})
    with scaled_down(split=10), new_pipeline() as pipeline:
        counts = pipeline | ReadText(tmp_path / "in") | Tokenize() | CountTokens()
        assert_that(counts, equal_to(ROWS))
    assert len(tallies) == expected


@pytest.mark.parametrize(
    ("copies", "memory", "flushes"), [(1, None, True), (500, None, False), (500, 1000, True)]
)
def test_a_table_grows_with_its_share_of_the_input(copies, memory, flushes, monkeypatch):
    calls, flush = [], PieceTally.flush
    monkeypatch.setattr(PieceTally, "flush", lambda self: calls.append(self) or flush(self))
    monkeypatch.setattr(runs, "USUAL_TABLE_BYTES", 1000)
    rows = run_job("words", {"in": TEXT * copies}, workers=1, memory=memory)
    assert rows == [(word, copies) for word, _ in ROWS]
    assert (len(calls) > 1) == flushes


MADE = []


def make_lines(_):
    for word, _ in ROWS:
        MADE.append(word)
        yield word


def test_plain_elements_do_not_wait_for_the_end_of_the_bundle(pipeline, monkeypatch):
    made_by_then, add = [], PieceTally.add
    monkeypatch.setattr(
        PieceTally, "add", lambda *args: made_by_then.append(len(MADE)) or add(*args)
    )
    MADE.clear()
    with scaled_down(), pipeline:
        pipeline | beam.Impulse() | beam.FlatMap(make_lines) | Tokenize() | CountTokens()
    assert made_by_then[0] < len(ROWS) / 10


def test_threads_keep_times_and_windows(pipeline):
    def stamped(row, at=beam.DoFn.TimestampParam, within=beam.DoFn.WindowParam):
        return row, int(within.start), at.micros // 1000

    with pipeline:
        lines = pipeline | beam.Create([("a b", 1), ("a a", 12)])
        lines |= beam.MapTuple(window.TimestampedValue) | beam.WindowInto(window.FixedWindows(10))
        rows = lines | Tokenize() | CountTokens() | FilterBySideInput(["a"]) | beam.Map(stamped)
        assert_that(rows, equal_to([(("a", 1), 0, 9_999), (("a", 2), 10, 19_999)]))


def test_every_thread_reports_what_it_replaced(tmp_path):
    write_files(tmp_path, {"in": b"a \xff\n" * 200})
    with scaled_down():
        assert (
            words.run(tmp_path / "in", tmp_path / "o", errors="replace", workers=3).replaced == 200
        )


INTERRUPTED = """
import os, signal, threading
from beamcount.pipelines import words
from beamcount.transforms.io.files import splits

def read_for_ever(*_):
    os.kill(os.getpid(), signal.SIGINT)
    threading.Event().wait()

splits.read = read_for_ever
signal.signal(signal.SIGINT, signal.default_int_handler)
words.run("in", "out", workers=2)
"""


def test_ctrl_c_ends_a_script_in_the_middle_of_a_batch(tmp_path):
    write_files(tmp_path, {"in": TEXT})
    command = [sys.executable, "-c", INTERRUPTED]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    assert run.returncode == -signal.SIGINT, run.stderr.decode()
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_share_out_gives_each_item_to_one_thread():
    made = share_out(lambda items: (-item for item in items), list(range(500)), threads=3)
    assert sorted(made) == list(range(-499, 1))


def test_share_out_starts_no_item_after_a_failure():
    items, taken = list(range(500)), []

    def work(shared):
        for item in shared:
            taken.append(item)
            if item == 0:
                raise ValueError("the first fails")
            wait_until(lambda: not items)
        yield "done"

    with pytest.raises(ValueError, match="the first fails"):
        list(share_out(work, items, threads=3))
    assert len(taken) <= 3
