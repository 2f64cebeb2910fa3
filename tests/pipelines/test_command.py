"""The command as a person meets it."""

import os
import pty
import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from beamcount.pipelines import JOBS
from tests.support import COMMAND, joined_parts, output_of, start, write_files

# Runs the command, and fails it if it so much as makes a socket or starts a program.
WATCHED = """
import os, sys
def hook(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "subprocess.Popen", "os.fork"):
        os.write(2, f"{event} {arguments}".encode())
sys.addaudithook(hook)
from beamcount.pipelines.cli.main import main
main()
"""


def on_terminal(arguments, folder):
    ours, theirs = pty.openpty()
    env = {"TERM": "xterm", "COLUMNS": "100"}
    run = start(arguments, folder, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    screen = b""
    try:
        while chunk := os.read(ours, 4096):
            screen += chunk
    except OSError:  # Linux's way to say that the other end has closed.
        pass
    run.wait()
    return screen.decode()


@pytest.mark.parametrize("command", ["", *JOBS])
def test_help_has_examples_and_does_not_import_beam(command):
    arguments = [sys.executable, "-X", "importtime", COMMAND[1], *command.split(), "--help"]
    run = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert re.search(rf"examples:\n  beamcount {command}", run.stdout)
    assert "argparse" in run.stderr and not re.search("apache_beam|numpy", run.stderr)


def test_version(tmp_path):
    assert output_of("--version", tmp_path) == f"beamcount {version('beamcount')}\n"


def test_beams_options_pass_through_anywhere(tmp_path):
    write_files(tmp_path, {"a": "x -1", "b": "x"})
    arguments = r"words --runner DirectRunner a --direct_num_workers=3 --input b --pattern '-\d|x'"
    assert output_of(arguments, tmp_path) == "-1\t1\nx\t2\n"


def test_a_local_run_opens_no_socket_and_starts_no_program(tmp_path):
    command = [sys.executable, "-c", WATCHED, "words", "-"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    run = subprocess.Popen(command, **pipes)
    run.stdin.write(b"x " * 2**20)  # More than a pipe holds, so the pipeline is running by now.
    opened = [os.readlink(entry) for entry in os.scandir(f"/proc/{run.pid}/fd")]
    assert run.communicate() == (b"x\t1048576\n", b"")
    assert not [name for name in opened if name.startswith("socket:")]


def test_shards_are_even_in_any_script(tmp_path):
    write_files(tmp_path, {"a": " ".join(map(chr, range(0x4E00, 0x4E00 + 1001)))})
    output_of("words a -o out --shards 4", tmp_path)
    rows = [len(part.read_bytes().splitlines()) for part in sorted(tmp_path.glob("out/part*"))]
    assert rows == [251, 250, 250, 250]
    assert joined_parts(tmp_path / "out").decode() == output_of("words a", tmp_path)


def test_a_terminal_gets_a_table(tmp_path):
    write_files(tmp_path, {"a": "top " * 1200 + " ".join(map(str, range(30)))})
    screen = on_terminal("words a", tmp_path)
    assert re.search(r"top +1,200 .*█{24}", screen)
    assert "1,230 counted, 31 distinct, 20 shown" in screen and "-o DIR" in screen


def test_a_terminal_gets_each_groups_top_and_a_hint(tmp_path):
    write_files(
        tmp_path, {f"d/{n:02}": "Tide tide tide. a b c d e of" for n in range(25)} | {"s": "of"}
    )
    screen = on_terminal("words d --by file --stopwords s", tmp_path)
    assert re.search(r"d/19 +Tide +1", screen) and "d/20" not in screen
    assert "first 20 of 25 groups" in screen and "s has 1 entry" in screen
    assert "--tokenizer unicode --case fold" in on_terminal("words d", tmp_path)


@pytest.mark.parametrize("options", ["", "--format tsv"])
def test_keys_stay_text_on_a_terminal(options, tmp_path):
    write_files(tmp_path, {"a": "\x1b]0;title\x07 [red]x[/red] :smile: \u202eab \x9b2J"})
    # Only Hadoop's words keep a direction mark.
    screen = on_terminal(f"words a --hadoop {options}", tmp_path)
    for text in (r"\x1b]0;title\x07", "[red]x[/red]", ":smile:", r"\u202eab", r"\x9b2J"):
        assert text in screen


def test_file_names_stay_text_in_errors(tmp_path):
    screen = on_terminal("words 'no\x1b]0;such\nfile'", tmp_path)
    assert r"no\x1b]0;such\nfile" in screen


def test_a_long_run_shows_progress_on_a_terminal(tmp_path):
    write_files(tmp_path, {"a": "x"})
    slowed = (
        "import time; from beamcount.transforms.io.files import splits; check = splits.check_size\n"
    )
    slowed += "splits.check_size = lambda file: time.sleep(2.5) or check(file)"
    ours, theirs = pty.openpty()
    script = f"{slowed}\nfrom beamcount.pipelines.cli.main import main; main()"
    command, env = [sys.executable, "-c", script, "words", "a"], os.environ | {"TERM": "xterm"}
    run = subprocess.run(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=theirs)
    assert run.stdout == b"x\t1\n"
    assert re.search(r"(Counting|Sorting) .*bytes", os.read(ours, 2**16).decode(errors="replace"))
