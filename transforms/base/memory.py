"""How much of the machine a worker may use."""

import contextlib
import functools
import os
import resource
from pathlib import Path

_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def machine_memory() -> int:
    """What the machine has, or the container or `ulimit -v` if that is less."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for path in _CGROUP_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    if (allowed := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(allowed)
    return min(limits)


def table_budget(asked: int | None, workers: int | None = None) -> int:
    """The bytes for one worker's tables. By default all workers share a third of the memory."""
    return asked or machine_memory() // 3 // (workers or cores())
