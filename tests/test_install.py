"""The package as people get it. These download its dependencies."""

import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, as_plain_user

pytestmark = pytest.mark.install


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "a checkout [ü]"
    shutil.copytree(
        ROOT, folder, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    )
    return folder


def run(*command, **settings):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **settings).stdout


def test_run_local_on_a_fresh_checkout(checkout, tmp_path):
    shown = run(checkout / "run_local.sh", cwd=tmp_path)
    assert shown.count("$ beamcount") == 5 and "Leith, Scotland\t1" in shown
    assert run(checkout / "run_local.sh", "words", "-", input="a a", cwd=tmp_path) == "a\t2\n"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_read_only_install_runs_with_no_checkout(source, checkout, tmp_path):
    checkout = checkout.rename(tmp_path / "repository")  # pip takes brackets for extras.
    run(sys.executable, "-m", "venv", tmp_path / "env")
    pip = tmp_path / "env/bin/python", "-m", "pip", "--quiet"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ".", cwd=checkout)
        (package,) = tmp_path.glob("beamcount-*.whl")
    else:
        identity = "-c", "user.name=test", "-c", "user.email=test@example.com"
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
            run("git", *identity, *step, cwd=checkout)
        package = f"git+{checkout.as_uri()}"
    run(*pip, "install", package)
    shutil.rmtree(checkout)
    (home := tmp_path / "home").mkdir()
    # With the wheel the kernels are cached in the home. With git, nowhere.
    run("chmod", "-R", "a-w", tmp_path / "env", *([home] if source == "git" else []))
    command = (
        *as_plain_user(),
        tmp_path / "env/bin/beamcount",
        "bigrams",
        "-",
        "--tokenizer=unicode",
    )
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
    assert run(*command, input="a, b", cwd=tmp_path, env=env) == "a b\t1\n"
    assert bool(list(home.rglob("*.nbc"))) == (source == "wheel")
    run("chmod", "-R", "u+w", tmp_path)
