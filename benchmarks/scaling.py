"""python -m benchmarks.scaling FOLDER [--only REGEX] [--rounds N]

Measures with py-spy how much of a count only one core can do, and predicts the gain on more cores.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from benchmarks import corpora

SCRIPTS = Path(sys.executable).parent
CASES = {
    "Plain text, 10 GB": ["ten.plain"],
    "Plain text": ["text.txt"],
    "JSON Lines": ["text.jsonl"],
    "1,000 groups": ["text.groups.jsonl", "--by", "group"],
    "100,000 small files": ["text.files"],
}
CORES = (16, 64)

_SAMPLES_A_SECOND = 250
# What a stack is doing, by the first of these that it matches.
_STEPS = {
    "start-up": r"importlib|_compile \(|cli/(parsing|options)\.py",
    "shared": r"advance \(.*ahead\.py|encode \(.*parts\.py",
    "listing": r"find_inputs \(",
    "planning": r"_plan \(",
    "ranges": r"_engine/ranges\.py|table/sampling\.py",
    "joining": r"_stream \(|_commit \(",
    "Beam": r"pipelines/job\.py|apache_beam/runners/",
    "torn": "",  # py-spy does not stop a thread to read its stack.
}
_SERIAL = ("listing", "planning", "ranges", "joining", "Beam")


def stacks(arguments: list[str | Path], folder: Path, *flags: str) -> Counter[str]:
    """The seconds that threads were running in each stack."""
    profile, output = folder / "profile", folder / "output"
    shutil.rmtree(output, ignore_errors=True)
    output.unlink(missing_ok=True)
    spy = [SCRIPTS / "py-spy", "record", "--nonblocking", "--full-filenames", "--format", "raw"]
    spy += ["--rate", str(_SAMPLES_A_SECOND), "--output", profile, *flags, "--"]
    command = [sys.executable, SCRIPTS / "beamcount", "words", *arguments, "-o", output]
    run = subprocess.run([*spy, *command], capture_output=True, text=True, check=False)
    if not (output / "_SUCCESS").exists():  # py-spy's own status says nothing of the command's.
        raise SystemExit(run.stderr)
    rows = (line.rpartition(" ") for line in profile.read_text().splitlines())
    return Counter({stack: int(samples) / _SAMPLES_A_SECOND for stack, _, samples in rows})


def by_step(seconds: Counter[str]) -> Counter[str]:
    steps: Counter[str] = Counter()
    for stack, taken in seconds.items():
        steps[next(step for step, sign in _STEPS.items() if re.search(sign, stack))] += taken
    del steps["start-up"]
    return steps


def mean_steps(arguments: list[str | Path], folder: Path, rounds: int, *flags: str) -> Counter[str]:
    total = sum((by_step(stacks(arguments, folder, *flags)) for _ in range(rounds)), Counter())
    return Counter({step: seconds / rounds for step, seconds in total.items()})


def row(title: str, arguments: list[str | Path], folder: Path, rounds: int) -> str:
    stacks(arguments, folder)  # To compile the kernels, and to fill the page cache.
    # Building and running any pipeline is start-up too.
    (word := folder / "empty").write_text("word\n")
    running, locked = (
        mean_steps(arguments, folder, rounds, *flags) - mean_steps([word], folder, rounds, *flags)
        for flags in ([], ["--gil"])
    )
    work, alone = running.total(), Counter({step: running[step] for step in _SERIAL})
    lock, rest = locked.total() / work, (alone - locked).total() / work
    # Amdahl's law, as if all threads waited for whichever holds the lock.
    gains = [f"{1 / (lock + rest + (1 - lock - rest) / cores):.0f}" for cores in CORES]
    steps = ", ".join(f"{step} {taken / work:.1%}" for step, taken in alone.most_common())
    return f"| {' | '.join([title, f'{lock:.1%}', f'{rest:.1%}', *gains, steps])} |"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--only", default="")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    gains = " | ".join(f"Gain on {cores}" for cores in CORES)
    print(f"| Input | Holds the lock | Other serial work | {gains} | Steps on one thread |")
    print("|---|--:|--:|--:|--:|---|")
    for title, (name, *flags) in CASES.items():
        if re.search(options.only, title):
            arguments = [corpora.build(options.folder, name), *flags]
            print(row(title, arguments, options.folder, options.rounds), flush=True)


if __name__ == "__main__":
    main()
