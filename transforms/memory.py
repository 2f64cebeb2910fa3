"""How much of the machine a worker may use."""

import contextlib
import functools
import os
from pathlib import Path

from beamcount.transforms.limits import MIB

# Past this a table is mostly cache misses, and sending it on costs less than keeping it.
_WORTHWHILE_BYTES = 640 * MIB
_MAX_BYTES = 3072 * MIB  # An Interner holds 4 GiB of text.
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def machine_memory() -> int:
    """What the machine has, or the container if that is less."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for path in _CGROUP_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits)


def table_budget(asked: int | None, workers: int | None = None) -> int:
    """The bytes for one worker's tables. By default all workers share a third of the memory."""
    default = min(machine_memory() // 3 // (workers or cores()), _WORTHWHILE_BYTES)
    return min(asked or default, _MAX_BYTES)
