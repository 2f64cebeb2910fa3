"""Times whole processes in alternation, and checks that their results agree."""

import hashlib
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil
import pyarrow.csv

Command = Sequence[str | Path]

_SAMPLE_SECONDS, _LOOKS_AT_MEMORY = 0.1, 5
_UNSORTED = ("textbook",)
_UNCHECKED = ("released", "without")  # Another version, or other options, may count otherwise.
_LEADERS = ("command", "clickhouse")
_OTHERS = {"duckdb", "polars", "hadoop", "textbook", "nltk"}
_ORDER = random.Random(0)


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # The peak of anonymous memory, which leaves out mapped files.
    one_core: float  # The share of the time in which at most one core was busy.


def race(
    commands: dict[str, Command], output: Path, rounds: int, scored: bool = False
) -> dict[str, Timing]:
    """Medians. A peer that takes half as long again as both us and ClickHouse runs once.

    With `scored`, the rows have fractions, whose last digits may differ.
    """
    timings: dict[str, list[Timing]] = {name: [] for name in commands}
    digests, running = {}, list(commands)
    # The textbook pipeline is what Beam's reader is measured against, so there it runs each time.
    others = _OTHERS - {"textbook"} if "beam-reader" in commands else _OTHERS
    for _ in range(rounds):
        for name in running:
            shutil.rmtree(output, ignore_errors=True)
            output.unlink(missing_ok=True)
            timings[name].append(time_once(commands[name]))
            if name not in digests and name not in _UNCHECKED:
                digests[name] = _outline(output) if scored else _digest(output, name in _UNSORTED)
        if len(set(digests.values())) > 1:
            raise SystemExit(f"the results differ: {digests}")
        lead = max((timings[who][0].seconds for who in _LEADERS if who in timings), default=0)
        running = [n for n in running if n not in others or timings[n][0].seconds < 1.5 * lead]
        # A program gains from the memory that the one before it has just freed.
        running = _ORDER.sample(running, len(running))
    return {
        name: Timing(*map(statistics.median, zip(*runs, strict=True)))
        for name, runs in timings.items()
    }


def time_once(command: Command, environment: dict[str, str] | None = None) -> Timing:
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        env = os.environ | (environment or {})
        process = subprocess.Popen(command, stdout=log, stderr=log, env=env)
        used, held, ended = [0.0], [0], threading.Event()
        threading.Thread(target=_sample, args=(process.pid, used, held, ended), daemon=True).start()
        process.wait()
        seconds = time.perf_counter() - started
        ended.set()
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read().decode()[-3000:]}")
    serial = [b - a < 1.25 * _SAMPLE_SECONDS for a, b in zip(used, used[1:], strict=False)]  # noqa: RUF007
    return Timing(seconds, max(held) / 2**20, statistics.mean(serial or [True]))


def _sample(pid: int, used: list[float], held: list[int], ended: threading.Event) -> None:
    try:
        process = psutil.Process(pid)
        while not ended.wait(_SAMPLE_SECONDS / _LOOKS_AT_MEMORY):
            memory = process.memory_info()
            held.append(memory.rss - memory.shared)  # Linux's RssAnon.
            if len(held) % _LOOKS_AT_MEMORY == 1:
                used.append(sum(process.cpu_times()[:2]))
    except psutil.NoSuchProcess:
        pass


def _outline(output: Path) -> str:
    """The number of rows, the first keys, and each column's sum of magnitudes to six digits."""
    rows = pyarrow.csv.read_csv(
        output if output.is_file() else output / "part-r-00000",
        pyarrow.csv.ReadOptions(autogenerate_column_names=True),
        pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False),
        pyarrow.csv.ConvertOptions(column_types={"f0": "string"}),
    )
    sums = [f"{abs(column.to_numpy()).sum():.6g}" for column in rows.columns[1:]]
    return f"{len(rows)} {rows[0][:10].to_pylist()} {sums}"


def _digest(output: Path, sort: bool) -> str:
    digest = hashlib.sha256()
    parts = [output] if output.is_file() else sorted(output.glob("part*"))
    if sort:
        rows = [row for part in parts for row in part.read_bytes().split(b"\n") if row]
        rows.sort(key=lambda row: row.rpartition(b"\t")[0])
        digest.update(b"".join(row + b"\n" for row in rows))
    for part in () if sort else parts:
        with open(part, "rb") as file:
            while block := file.read(2**20):
                digest.update(block)
    return digest.hexdigest()[:12]
