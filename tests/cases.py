"""Runs the real command quickly: in a process forked from one that has imported Beam already."""

import multiprocessing
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from tests.support import refusal, write_files

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.preloaded"])


def _as_the_command(words, folder, streams):
    from beamcount.pipelines.cli.main import main

    os.chdir(folder)
    for number, mode in enumerate(["rb", "wb", "wb"]):
        with open(f"{streams}/{number}", mode) as stream:
            os.dup2(stream.fileno(), number)
    sys.argv, sys.stdin = ["beamcount", *words], open(0, closefd=False)  # noqa: SIM115
    main()


def command(arguments, folder, stdin=b""):
    """As `tests.support.beamcount`."""
    with tempfile.TemporaryDirectory() as streams:
        write_files(streams, {"0": stdin})
        words = shlex.split(arguments)
        process = _FORKS.Process(target=_as_the_command, args=(words, folder, streams))
        process.start()
        process.join(600)
        process.kill()
        output = (Path(streams, name).read_bytes() for name in "12")
        return subprocess.CompletedProcess(words, process.exitcode, *output)


def rows_of(arguments, folder, stdin=b""):
    run = command(arguments, folder, stdin)
    assert run.returncode == 0, run.stderr
    return run.stdout.decode()


@dataclass
class Case:
    """`rows` is the exact standard output. `error` is a refusal: words that its message holds."""

    name: str
    command: str
    files: dict[str, str | bytes] = field(default_factory=dict)
    rows: str | None = None
    error: tuple[str, ...] = ()
    says: tuple[str, ...] = ()  # On standard error after a success, which is otherwise empty.
    never: tuple[str, ...] = ()
    before: tuple[str, ...] = ()  # Commands of ours that run first.
    stdin: bytes = b""

    def check(self, folder):
        write_files(folder, self.files)
        for arguments in self.before:
            rows_of(arguments, folder)
        given = {name: Path(folder, name).read_bytes() for name in self.files}
        run = command(self.command, folder, self.stdin)
        said = run.stderr.decode()
        if self.error:
            refusal(run, *self.error)
        else:
            assert (run.returncode, run.stdout.decode()) == (0, self.rows), (run.stdout, said)
            assert all(word in said for word in self.says) and bool(said) == bool(self.says), said
        assert not any(word in said for word in self.never), said
        assert {name: Path(folder, name).read_bytes() for name in self.files} == given
