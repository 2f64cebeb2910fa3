"""Ways to run beamcount and read what it wrote."""

import contextlib
import importlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from unittest import mock

from apache_beam.transforms import userstate

from beamcount.pipelines.cli import beam_patches
from beamcount.transforms._engine import batches, runs, stored
from beamcount.transforms.io.files import splits
from beamcount.transforms.kernels.keys import tokens
from beamcount.transforms.kernels.table import sampling, tables
from beamcount.transforms.kernels.tokenizers import lexicon

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, str(Path(sys.executable).with_name("beamcount"))]


def beamcount(arguments, folder, *, env=(), prefix=(), **settings):
    if "input" not in settings:
        settings.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.run(
        [*prefix, *COMMAND, *shlex.split(arguments)],
        cwd=folder,
        env=os.environ | dict(env),
        capture_output=True,
        timeout=600,
        **settings,
    )


def start(arguments, folder, *, env=(), **settings):
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | settings
    command = [*COMMAND, *shlex.split(arguments)]
    return subprocess.Popen(command, cwd=folder, env=os.environ | dict(env), **settings)


def output_of(arguments, folder, **settings):
    run = beamcount(arguments, folder, **settings)
    assert (run.returncode, run.stderr) == (0, b"")
    return run.stdout.decode()


def refusal(run, *words):
    """Asserts a failure with one line of explanation that has these words."""
    message = run.stderr.decode()
    assert run.returncode in (1, 2), message
    assert not run.stdout
    assert message.startswith("beamcount: ") and message.count("\n") == 1, message
    assert all(word in message for word in words), message


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def meet_in(monkeypatch, owner, name, threads):
    """Makes the first calls of a function wait until this many threads are in it."""
    function, barrier = getattr(owner, name), threading.Barrier(threads, timeout=60)
    waits = iter([barrier.wait] * threads)
    monkeypatch.setattr(owner, name, lambda *args: (next(waits, int)(), function(*args))[1])
    return waits


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def joined_parts(folder):
    assert Path(folder, "_SUCCESS").exists()
    return b"".join(path.read_bytes() for path in sorted(Path(folder).glob("part-*")))


def run_job(name, files, inputs=None, **options):
    """Runs a job in this process, by default on the files named "in...". Gives its rows."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_files(".", files)
        inputs = inputs or [file for file in files if file.startswith("in")]
        run = importlib.import_module(f"beamcount.pipelines.{name}").run
        run(inputs, "out", format="jsonl", **options)
        return [tuple(json.loads(row).values()) for row in joined_parts("out").splitlines()]


@contextlib.contextmanager
def scaled_down(block=16, split=40):
    """Makes a few hundred bytes go through every cut, spill and merge that gigabytes do."""
    with (
        mock.patch.multiple(
            splits, BLOCK_BYTES=block, MIN_SPLIT_BYTES=split, MAX_SPLIT_BYTES=split
        ),
        mock.patch.multiple(sampling, MIN_RANGE_BYTES=150, SAMPLE_EVERY_BYTES=50),
        mock.patch.multiple(tables, TABLE_BYTES=200),
        mock.patch.multiple(runs, TABLE_BYTES=600),
        mock.patch.multiple(batches, GATHERED_BYTES=100),
        mock.patch.multiple(stored, _WORTH_A_FILE=100),
        mock.patch.multiple(tokens, _KEYS_AT_ONCE=12),
        mock.patch.multiple(lexicon, _EXAMINE_EVERY_BYTES=60),
        # As the command does: it is a third of a small job's time.
        mock.patch.multiple(userstate, get_dofn_specs=beam_patches._find_specs_once),
    ):
        yield


def as_plain_user():
    """A command prefix under which file permissions apply, even to root."""
    return ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
