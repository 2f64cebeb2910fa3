"""python -m benchmarks FOLDER [--only REGEX] [--rounds N] [--released COMMAND]

Builds the corpora in FOLDER, times the cases, and writes figures.md and chart.svg there.
Timings are kept in FOLDER/timings.json, so `--only` updates some and keeps the others.
`--released` is the `beamcount` of an earlier release, to race on words and bigrams.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from benchmarks import cases, corpora, report
from benchmarks.hadoop import hadoop_command
from benchmarks.timing import Command, Timing, race, time_once

HERE = Path(__file__).parent
BEAMCOUNT = Path(sys.executable).with_name("beamcount")
CLUSTER = HERE.parent / "deploy/flink/local-cluster.sh"

Results = Iterator[tuple[str, dict[str, Timing]]]


def commands(
    case: cases.Case, folder: Path, flags: list[str], released: str = ""
) -> dict[str, Command]:
    output, source = folder / "output", corpora.build(folder, f"{case.corpus}.{case.form}")
    other = case.entries if case.entries.endswith(".plain") else f"{case.corpus}.{case.entries}"
    lists = [corpora.build(folder, other)] if case.entries else []
    cleaned = case.form == "txt" and case.peers
    for_peers = corpora.build(folder, f"{case.corpus}.plain") if cleaned else source
    own = [sys.executable, HERE / "own_pipeline.py"]
    words = [word.format(*lists) for word in case.command.split()]
    files = source, "-o", output
    found: dict[str, Command] = {"command": [BEAMCOUNT, *filter("+".__ne__, words), *files, *flags]}
    if released and case.command in ("words", "bigrams"):
        found["released"] = [released, *words, *files]
    if case.query and not flags:
        found["transforms"] = [*own, case.query, source, output, *lists]
    for peer in case.peers:
        if peer == "hadoop":
            found[peer] = [*hadoop_command(folder / "hadoop"), case.query, for_peers, output]
        elif peer == cases.ONE_WORKER:
            found[peer] = [*found["command"], "--workers", "1"]
        elif peer == cases.WITHOUT:
            found[peer] = [BEAMCOUNT, *words[: words.index("+")], *files]
        elif peer == "beam-reader":
            found[peer] = [*own, peer, for_peers, output]
        else:
            script = [sys.executable, HERE / "peers.py", peer]
            found[peer] = [*script, case.query, for_peers, output, *lists, *flags]
    return found


def start_up(folder: Path, rounds: int) -> Results:
    book = [BEAMCOUNT, "words", corpora.build(folder, "kjv.txt")]
    (empty := folder / "empty").write_text("word\n")
    found = {
        "import": [sys.executable, "-c", "import apache_beam"],
        "help": [BEAMCOUNT, "--help"],
        "one word": [BEAMCOUNT, "words", empty],
        "book": book,
    }
    timings = {
        name: race({name: c}, folder / "output", 2 * rounds - 1)[name] for name, c in found.items()
    }
    with tempfile.TemporaryDirectory() as cache:
        timings["first run"] = time_once(book, {"NUMBA_CACHE_DIR": cache})
    yield "start-up", timings


def on_flink(folder: Path, rounds: int) -> Results:
    subprocess.run([CLUSTER, "start"], check=True)
    try:
        flags = subprocess.check_output([CLUSTER, "flags"], text=True).split()
        (folder / "empty.txt").write_text("two words\n")
        for case in cases.FLINK:
            empty = race(
                commands(case._replace(corpus="empty"), folder, flags), folder / "output", rounds
            )
            timings = race(commands(case, folder, flags), folder / "output", rounds)
            yield case.name, timings | {f"empty {name}": timing for name, timing in empty.items()}
            yield f"{case.name}, shuffled", _shuffled(folder / "prose.txt")
    finally:
        subprocess.run([CLUSTER, "stop"], check=True)


def _shuffled(source: Path) -> dict[str, Timing]:
    """Megabytes that the last job of each kind wrote between Flink's tasks, for each one read."""

    def get(path: str) -> dict:
        with urllib.request.urlopen(f"http://localhost:8081/jobs/{path}") as response:
            return json.load(response)

    jobs = sorted(get("overview")["jobs"], key=lambda job: job["start-time"])
    shuffled = {}
    for job in map(get, (job["jid"] for job in jobs)):
        kind = "textbook" if "WriteToText" in json.dumps(job["plan"]) else "command"
        written = sum(vertex["metrics"]["write-bytes"] for vertex in job["vertices"])
        shuffled[kind] = Timing(0, written / source.stat().st_size, 0)
    return shuffled


def measure(folder: Path, only: str, rounds: int, released: str, skipped: str) -> Results:
    def raced(case: cases.Case) -> dict[str, Command]:
        found = commands(case, folder, [], released).items()
        return {who: command for who, command in found if not re.fullmatch(skipped, who)}

    for case in (case for case in cases.LARGE + cases.SMALL if re.search(only, case.name)):
        ours = raced(case._replace(corpus="kjv", entries=case.entries.replace("prose", "kjv")))
        compiling = {who: ours[who] for who in ("command", "released") if who in ours}
        race(compiling, folder / "output", 1)
        yield case.name, race(raced(case), folder / "output", rounds, case.query in cases.SCORED)
    if re.search(only, "start-up"):
        yield from start_up(folder, rounds)
    if re.search(only, "Flink"):
        yield from on_flink(folder, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--only", default="")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--released", default="")
    parser.add_argument("--skip", default="", metavar="REGEX", help="of the programs to leave out")
    options = parser.parse_args()
    kept = options.folder / "timings.json"
    results = json.loads(kept.read_text()) if kept.exists() else {}
    for name, timings in measure(
        options.folder, options.only, options.rounds, options.released, options.skip
    ):
        print(
            name,
            *(f"| {who} {t.seconds:.2f}s {t.megabytes:.0f}MB" for who, t in timings.items()),
            flush=True,
        )
        results[name] = timings
        kept.write_text(json.dumps(results))
    results = {name: {who: Timing(*t) for who, t in row.items()} for name, row in results.items()}
    report.write(results, options.folder)


main()
