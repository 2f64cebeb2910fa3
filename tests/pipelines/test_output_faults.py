"""A result folder holds the old result or the new one, whatever happens to the run."""

import errno
import itertools
import json
import os
import resource
import signal
import stat
import subprocess
import sys

import pytest

from tests.support import (
    COMMAND,
    beamcount,
    output_of,
    refusal,
    start,
    wait_until,
    write_files,
)

OLD = {"_SUCCESS": b"", **{f"part-r-0000{n}": f"old{n}\t1\n".encode() for n in range(3)}}
NEW = {"_SUCCESS": b"", "part-r-00000": b"a\t1\n", "part-r-00001": b"b\t1\n"}
REPLACE = "words in -o out --overwrite --shards 2"

# Runs the command, and kills it just before its Nth change to the file system.
DYING = """
import os, signal, sys, tempfile
tempfile.gettempdir()
left = int(sys.argv.pop(1))
def hook(event, arguments):
    global left
    writes = event == "open" and "w" in str(arguments[1]) and ".beamcount-" in str(arguments[0])
    if writes or event in ("os.rename", "os.link", "os.remove", "os.chmod", "ctypes.dlsym"):
        left -= event != "ctypes.dlsym" or "rename" in arguments[1]
        if left == 0:
            os.kill(os.getpid(), signal.SIGKILL)
from beamcount.pipelines import words
from beamcount.pipelines.cli.main import main
sys.addaudithook(hook)
main()
"""


def contents(folder):
    """A manifest that lists just the parts that are there stands as an empty marker."""
    found = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    if found.get("_SUCCESS"):
        sizes = {
            name: part["size"] for name, part in json.loads(found["_SUCCESS"])["parts"].items()
        }
        assert sizes == {name: len(found[name]) for name in found if name != "_SUCCESS"}
        found["_SUCCESS"] = b""
    return found


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write_files(tmp_path / "work/out", OLD)
    write_files(tmp_path, {"work/in": "a b\n", "temp/.keep": ""})
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    return tmp_path / "work"


def leftovers(folder):
    found = [*folder.iterdir(), *(folder.parent / "temp").iterdir()]
    return [path for path in found if path.name not in ("in", "out", ".keep")]


def test_overwrite_leaves_no_old_part_and_keeps_the_folders_mode(folder):
    (folder / "out").chmod(0o750)
    write_files(folder / "out", {".part-r-00000.crc": "", "._SUCCESS.crc": ""})
    output_of(REPLACE, folder)
    assert (contents(folder / "out"), leftovers(folder)) == (NEW, [])
    assert stat.S_IMODE((folder / "out").stat().st_mode) == 0o750


def test_the_current_folder_can_be_the_output(folder):
    before = (folder / "out").stat().st_ino
    output_of("words ../in -o . --overwrite --shards 2", folder / "out")
    assert (contents(folder / "out"), (folder / "out").stat().st_ino) == (NEW, before)
    assert len(os.listdir(folder / "out")) == len(NEW)


@pytest.mark.parametrize("other", ["notes.txt", "part-r-00007/inner", ".git/config"])
def test_overwrite_refuses_a_folder_with_other_files(other, folder):
    write_files(folder / "out", {other: "mine"})
    refusal(beamcount(REPLACE, folder), other.split("/")[0])
    assert OLD.items() <= contents(folder / "out").items()


def test_overwrite_refuses_a_folder_that_an_input_links_into(folder):
    (folder / "list").symlink_to("out/part-r-00001")
    refusal(beamcount("wordlist in --wordlist list -o out --overwrite", folder), "out", "list")
    assert contents(folder / "out") == OLD


def test_kill_at_every_step_leaves_the_old_result_or_the_new(folder):
    seen = []
    for step in itertools.count(1):
        command = [sys.executable, "-c", DYING, str(step), *REPLACE.split(), "--workers=1"]
        status = subprocess.run(command, cwd=folder).returncode
        assert contents(folder / "out") in (OLD, NEW)
        for path in leftovers(folder):
            assert path.name.startswith(".") and stat.S_IMODE(path.stat().st_mode) == 0o700
        if status == 0:
            break
        assert status == -signal.SIGKILL
        seen.append(contents(folder / "out") == NEW)
        if seen.count(True) == 2:
            break
    assert seen.count(False) >= 6 and seen.count(True) == 2
    assert leftovers(folder)
    assert beamcount("words .", folder).stdout == b"a\t1\nb\t1\n"  # Nothing from the leftovers.
    output_of(REPLACE, folder)
    assert not any(path.stat().st_size for left in leftovers(folder) for path in left.iterdir())


@pytest.mark.parametrize("words", [2000, 200_000], ids=["result", "spill"])
def test_a_full_disk_keeps_the_old_result(words, folder):
    write_files(folder, {"in": " ".join(map(str, range(words)))})
    output_of("words in", folder)  # Fills the kernels' cache.

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    refusal(beamcount(REPLACE, folder, preexec_fn=little_room), os.strerror(errno.EFBIG))
    assert (contents(folder / "out"), leftovers(folder)) == (OLD, [])


def test_a_full_standard_output_is_an_error(folder):
    with open("/dev/full", "wb") as full:
        run = subprocess.run(
            [*COMMAND, "words", "in"], cwd=folder, stdout=full, stderr=subprocess.PIPE
        )
    refusal(run, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_run_quietly_and_cleans_up(number, folder):
    run = start("words in - -o out --overwrite", folder, stdin=subprocess.PIPE)
    wait_until(lambda: list((folder.parent / "temp").glob(".beamcount-*/*/input")))
    assert all(stat.S_IMODE(path.stat().st_mode) == 0o700 for path in leftovers(folder))
    run.send_signal(number)
    assert (run.wait(60), run.stderr.read()) == (128 + number, b"")
    assert (contents(folder / "out"), leftovers(folder)) == (OLD, [])


def test_a_closed_pipe_ends_a_run_quietly(folder):
    write_files(folder, {"in": " ".join(map(str, range(200_000)))})
    run = start("words in", folder)
    assert run.stdout.readline() == b"0\t1\n"
    run.stdout.close()
    assert (run.wait(60), run.stderr.read(), leftovers(folder)) == (141, b"", [])


@pytest.mark.parametrize("overwrite", ["", "--overwrite"])
def test_two_runs_into_one_folder_do_not_mix(overwrite, folder):
    slow = start(f"words - -o new --shards 3 {overwrite}", folder, stdin=subprocess.PIPE)
    wait_until(lambda: list((folder.parent / "temp").glob(".beamcount-*/*/input")))
    output_of("words in -o new --shards 2", folder)
    _, message = slow.communicate(b"x y z")
    if overwrite:
        expected = {f"part-r-0000{n}": f"{key}\t1\n".encode() for n, key in enumerate("xyz")}
        assert contents(folder / "new") == expected | {"_SUCCESS": b""}
    else:
        assert (contents(folder / "new"), b"--overwrite" in message) == (NEW, True)
