"""Lets other threads make what a stream needs next."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from apache_beam.runners.worker import statesampler

Item = TypeVar("Item")
Made = TypeVar("Made")


def work_ahead(
    make: Callable[[Item], Made], items: Iterable[Item], threads: int, lead: int
) -> Iterator[Made]:
    """As `map`, but up to `lead` more results are under way while the caller has one."""
    with _pool(threads) as pool:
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
    shared = iter(items)
    streams = [work(shared) for _ in range(min(threads, len(items)))]
    with _pool(threads) as pool:
        coming = {pool.submit(next, stream, None): stream for stream in streams}
        try:
            while coming:
                future = wait(coming, return_when=FIRST_COMPLETED).done.pop()
                stream = coming.pop(future)
                if (made := future.result()) is not None:
                    coming[pool.submit(next, stream, None)] = stream
                    yield made
        finally:
            items.clear()  # After a failure, this stops the other threads.


def _pool(threads: int) -> ThreadPoolExecutor:
    """Its threads add to Beam's counters for the step that starts them."""
    tracker = statesampler.get_current_tracker()
    return ThreadPoolExecutor(threads, "", statesampler.set_current_tracker, (tracker,))
