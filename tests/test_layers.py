"""Imports are relative, and go one way: down this list."""

import ast
import importlib.util

import pytest

from tests.support import ROOT

LAYERS = [
    "pipelines.cli",
    "pipelines",
    "pipelines.run",
    "transforms",
    "transforms._engine",
    "transforms.io.results",
    "transforms.io.readers",
    "transforms.io.files",
    "transforms.io",
    "transforms.io.stores",
    "transforms.kernels.measures",
    "transforms.kernels.keys",
    "transforms.kernels.tokenizers",
    "transforms.kernels.table",
    "transforms.kernels.text",
    "transforms.kernels.compiler",
    "transforms.kernels",
    "transforms.settings",
    "transforms.base",
]
SOURCES = [path for top in ("pipelines", "transforms") for path in (ROOT / top).rglob("*.py")]


def depth(module):
    holders = [layer for layer in LAYERS if f"{module}.".startswith(f"beamcount.{layer}.")]
    return LAYERS.index(max(holders, key=len))


def imports(path, package):
    """Each name in full, and whether it was written relatively."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((name.name, False) for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from ((f"{start}.{name.name}", node.level > 0) for name in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_go_one_way(layer):
    for path in SOURCES:
        package = ".".join(("beamcount", *path.relative_to(ROOT).parent.parts))
        for name, relative in imports(path, package) if LAYERS[depth(package)] == layer else ():
            top = name.partition(".")[0]
            assert relative or top not in ("beamcount", "pipelines", "transforms"), (path, name)
            assert not (top == "apache_beam" and ".kernels" in package), (path, name)
            # The wheel for workers holds both packages whole.
            if relative and path.name != "wheel.py":
                assert depth(name) >= depth(package), (path, name)
