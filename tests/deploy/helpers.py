"""What the deployment tests share."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

from tests.support import output_of

PLAIN_ENV = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def prose(lines, seed=0):
    choose = random.Random(seed).choices
    words = [f"{stem}{number}" for number in range(3000) for stem in ("w", "Ünï", "語")]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    chosen = choose(words, weights, k=10 * lines)
    return "".join(" ".join(chosen[at : at + 10]) + "\n" for at in range(0, len(chosen), 10))


def json_lines(text):
    return "".join(json.dumps({"text": line}) + "\n" for line in text.splitlines())


def files_in(folder):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def rows_of(files):
    """The one part of a result that is whole."""
    assert files.keys() == {"part-r-00000", "_SUCCESS"}
    (listed,) = json.loads(files["_SUCCESS"])["parts"].values()
    assert listed["size"] == len(files["part-r-00000"])
    return files["part-r-00000"]


def local_result(arguments, folder):
    output_of(f"{arguments} -o local --overwrite", folder)
    return files_in(Path(folder, "local"))


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


def install_alone(wheel, folder):
    """Makes an environment of this wheel and what it asks for, and gives its Python."""
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", python := folder / "bin/python", wheel)
    return python


def assert_edges_are_declared(graph):
    """Each step's inputs come from its parent or from the steps before it."""
    transforms = graph.components.transforms

    def outputs(names, inputs):
        made = set()
        for step in (transforms[name] for name in names):
            assert set(step.inputs.values()) <= inputs | made, step.unique_name
            if step.subtransforms:
                inner = outputs(step.subtransforms, set(step.inputs.values()))
                assert set(step.outputs.values()) <= inner, step.unique_name
            made |= set(step.outputs.values())
        return made

    outputs(graph.root_transform_ids, set())
