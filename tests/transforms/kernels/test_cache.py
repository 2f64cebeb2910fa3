"""A compiled kernel is used again only if it is whole, and no kernel's source has changed."""

import os
import shutil
import subprocess
import sys

from tests.support import ROOT, write_files

KERNEL = """
from .compiler.jit import kernel
from .other import step

@kernel
def walk(start: int) -> int:
    return step(start)
"""
HELPER = """
from .compiler.jit import helper

@helper
def step(start):
    return start + {}
"""


def test_a_stale_or_damaged_kernel_is_compiled_again(tmp_path):
    for folder in ("base", "kernels/compiler"):
        shutil.copytree(ROOT / "transforms" / folder, tmp_path / "copy_of" / folder)
    kernels = tmp_path / "copy_of/kernels"

    def walk():
        env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        program = "from copy_of.kernels.first import walk; print(walk(10))"
        command = [sys.executable, "-B", "-c", program]
        return int(subprocess.check_output(command, cwd=tmp_path, env=env))

    write_files(kernels, {"first.py": KERNEL, "other.py": HELPER.format(1)})
    assert walk() == 11
    write_files(kernels, {"other.py": HELPER.format(2)})
    assert walk() == 12
    (saved,) = kernels.glob("__pycache__/first.walk*")
    whole = saved.read_bytes()
    saved.write_bytes(whole[:500] + bytes(500) + whole[1000:])
    damaged = saved.stat().st_ino
    assert walk() == 12
    assert (rebuilt := saved.stat().st_ino) != damaged
    assert walk() == 12
    assert saved.stat().st_ino == rebuilt
