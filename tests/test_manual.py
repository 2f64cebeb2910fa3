"""Runs the examples in the README and the manual, and compares what they print."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

EXAMPLE = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
ELSEWHERE = {"flink.md", "dataflow.md", "storage.md"}  # tests/deploy covers these.
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if page.name not in ELSEWHERE and EXAMPLE.search(page.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for language, block in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            subprocess.run([sys.executable, "-c", block], cwd=tmp_path, check=True)
            continue
        for step in re.split(r"(?m)^\$ ", block.replace("\\\n", ""))[1:]:
            command, _, expected = step.partition("\n")
            output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            run = subprocess.run(command, shell=True, cwd=tmp_path, env=env, **output)
            assert run.stdout.decode() == expected, command
