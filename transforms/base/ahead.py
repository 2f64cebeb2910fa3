"""Lets other threads make what a stream needs next."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from apache_beam.runners.worker import statesampler
from apache_beam.utils.thread_pool_executor import UnboundedThreadPoolExecutor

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


def share_out(
    work: Callable[[Iterator[Item]], Iterator[Made]], items: list[Item], threads: int
) -> Iterator[Made]:
    """Runs `work` in each thread, on the items that it asks for first, and empties the list.

    Results, which must not be None, come in any order. No thread is more than one ahead.
    """
    shared, tracker = iter(items), statesampler.get_current_tracker()

    def advance(stream: Iterator[Made]) -> Made | None:
        statesampler.set_current_tracker(tracker)  # For Beam's counters.
        return next(stream, None)

    # Python's own pool would hold up Ctrl-C until each item is done, and that may be a whole file.
    pool = UnboundedThreadPoolExecutor()
    streams = [work(shared) for _ in range(min(threads, len(items)))]
    coming = {pool.submit(advance, stream): stream for stream in streams}
    try:
        while coming:
            future = wait(coming, return_when=FIRST_COMPLETED).done.pop()
            stream = coming.pop(future)
            if (made := future.result()) is not None:
                coming[pool.submit(advance, stream)] = stream
                yield made
    finally:
        items.clear()  # After a failure, this stops the other threads.
        if not isinstance(sys.exception(), KeyboardInterrupt):
            wait(coming)
        pool.shutdown(wait=False)
