"""A result that is one file appears whole, and replaces only what it may."""

import os
from pathlib import Path

import pytest

from beamcount.pipelines.runners import local_pipeline
from beamcount.transforms import ReadText, UsageError
from beamcount.transforms.io.results.destination import FileDestination


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def staged(name, overwrite=False):
    pipeline = local_pipeline()
    destination = FileDestination.prepare(name, overwrite, pipeline)
    Path(part := destination.new_path()).write_text("new")
    return lambda pipeline=pipeline: destination.publish({"part-r-00000.csv": part}, b"marker")


@pytest.mark.parametrize("overwrite", [False, True])
def test_the_file_appears_alone_and_the_commit_can_be_repeated(overwrite):
    commit = staged("deep/counts.csv", overwrite)
    assert not os.path.exists("deep/counts.csv")
    commit()
    commit()
    assert os.listdir("deep") == ["counts.csv"]
    assert Path("deep/counts.csv").read_text() == "new"


def test_overwrite_keeps_the_link_and_the_permissions_of_the_old_file():
    Path("real.csv").write_text("old")
    os.chmod("real.csv", 0o600)
    os.symlink("real.csv", "counts.csv")
    staged("counts.csv", overwrite=True)()
    assert os.path.islink("counts.csv") and Path("real.csv").read_text() == "new"
    assert os.stat("real.csv").st_mode & 0o777 == 0o600


def test_a_file_that_appears_during_the_run_stays():
    commit = staged("counts.csv")
    Path("counts.csv").write_text("theirs")
    for attempt in (commit, lambda: staged("counts.csv")):
        with pytest.raises(UsageError, match="exists already: give `overwrite`"):
            attempt()
    assert Path("counts.csv").read_text() == "theirs"


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda name: os.symlink("in.txt", name), "is the input in.txt"),
        (lambda name: os.link("in.txt", name), "is the input in.txt"),
        (os.mkdir, "is a folder"),
        (os.mkfifo, "is not a regular file"),
    ],
)
def test_not_even_overwrite_replaces_an_input_or_what_is_no_file(make, why):
    Path("in.txt").write_text("words")
    make("counts.csv")
    pipeline = local_pipeline()
    pipeline | ReadText("in.txt")
    with pytest.raises(UsageError, match=why):
        FileDestination.prepare("counts.csv", True, pipeline)
