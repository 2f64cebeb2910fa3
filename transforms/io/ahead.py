"""Lets other threads make what a stream needs next."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from apache_beam.runners.worker import statesampler

Item = TypeVar("Item")
Made = TypeVar("Made")


def work_ahead(
    make: Callable[[Item], Made], items: Iterable[Item], threads: int, lead: int
) -> Iterator[Made]:
    """As `map`, but up to `lead` more results are under way while the caller has one."""
    for_counters = statesampler.set_current_tracker, (statesampler.get_current_tracker(),)
    with ThreadPoolExecutor(threads, "", *for_counters) as pool:
        coming: deque[Future[Made]] = deque()
        for item in items:
            coming.append(pool.submit(make, item))
            if len(coming) > lead:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()
