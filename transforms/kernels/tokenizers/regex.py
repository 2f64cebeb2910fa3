"""Rust's regular expressions, which Polars runs on Arrow's strings without the GIL."""

import functools
import os
import re
import threading
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...base.errors import BeamcountError, UsageError
from ..compiler.jit import Ints
from ..text.spans import CR, LF, Spans, Strings, buffers, one_string

# Each search is linear, but it may read to the line's end and then settle for a short match. So a
# long line is first tried in stretches, each time longer, and these must keep to a limit.
_FIRST_TRIAL_BYTES, _TRIAL_GROWTH = 2**13, 16
_GRACE_SECONDS, _SECONDS_PER_BYTE = 0.25, 2e-6

_REPEAT = re.compile(r"[*+]|,\s*\}")


@functools.cache
def has_key(pattern: str) -> bool:
    """Whether it has a group named key."""
    polars = _polars()
    try:
        _series(one_string(b"")).str.extract_all(pattern)
    except polars.exceptions.PolarsError as error:
        why = str(error).rpartition("error: ")[2].splitlines()[0]
        raise UsageError(f"`pattern` {pattern} is not valid: {why}") from None
    return "key" in _series(one_string(b"")).str.extract_groups(pattern).dtype.to_schema()


def matches(lines: Spans, pattern: str) -> tuple[Spans, Ints]:
    """The matches or their keys, and how many come before each line and in all."""
    if _REPEAT.search(pattern.rstrip(")")[:-1]):  # A repeat at the very end never reads in vain.
        _refuse_if_quadratic(lines, pattern)
    strings = _series(lines.strings()).str
    if not has_key(pattern):
        found = _arrow(strings.extract_all(pattern))
        return Spans.of(found.flatten()), found.offsets.to_numpy()
    # Polars gives the groups of only the first match. No line holds CR or LF, so they can mark all.
    data, offsets = buffers(_arrow(strings.replace_all(pattern, "\r${key}\n")))
    starts, ends = (np.flatnonzero(data[: offsets[-1]] == mark) for mark in (CR, LF))
    return Spans(data, starts + 1, ends), np.searchsorted(starts, offsets)


def _refuse_if_quadratic(lines: Spans, pattern: str) -> None:
    size, deadline = _FIRST_TRIAL_BYTES, time.thread_time() + _GRACE_SECONDS
    while (lines := lines.select(lines.lengths > 2 * size)).size:
        for stretch in _stretches(lines, size):
            _series(one_string(stretch)).str.count_matches(pattern)
            deadline += len(stretch) * _SECONDS_PER_BYTE
            if time.thread_time() > deadline:
                raise BeamcountError(
                    f"`pattern` {pattern} is too slow on a line of {lines.lengths.max():,} bytes, "
                    f"over the limit of {_SECONDS_PER_BYTE * 1e6:g} seconds a megabyte: "
                    "give its repeats a bound, as in .{0,100} for .*"
                )
        size, deadline = size * _TRIAL_GROWTH, time.thread_time() + _GRACE_SECONDS


def _stretches(lines: Spans, size: int) -> Iterator[bytes]:
    """Of whole characters."""
    for start, end in zip(lines.starts, lines.ends, strict=True):
        for at in range(start, end, size):
            yield str(lines.data[at : min(at + size, end)].data, "utf-8", "ignore").encode()


@functools.cache
def _polars() -> Any:
    # It starts two pools and a few more threads, and if one is refused it may panic or hang.
    _require_threads(6 + 2 * int(os.environ.get("POLARS_MAX_THREADS") or os.cpu_count() or 1))
    import polars  # Only here, since it takes a tenth of a second.

    return polars


def _require_threads(count: int) -> None:
    done = threading.Event()
    threads = [threading.Thread(target=done.wait) for _ in range(count)]
    try:
        for thread in threads:
            thread.start()
    except RuntimeError:
        raise BeamcountError(
            f"`pattern` needs {count} more threads: raise the limit on processes (ulimit -u)"
        ) from None
    finally:
        done.set()
    for thread in threads:
        thread.join()


def _series(strings: Strings) -> Any:
    return _polars().Series(strings)


def _arrow(series: Any) -> Any:
    return series.to_arrow(compat_level=_polars().CompatLevel.oldest())
