"""Moves the cuts between blocks, so that no token or record is cut in two."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

Taken = TypeVar("Taken")


class Limit(NamedTuple):
    """The most bytes that may wait for the rest of a token or record, and the error for more."""

    size: int
    error: Callable[[int], Exception]


def take_whole(
    blocks: Iterable[bytes], take: Callable[[bytes, bool], tuple[Taken, int]], limit: Limit
) -> Iterator[Taken]:
    """`take(data, is_last)` says how many bytes it used. The others come again, with more."""
    pending: list[bytes] = []
    size = left = 0
    for block in blocks:
        pending.append(block)
        size += len(block)
        if size < 2 * left and size <= limit.size:  # Or a long record would take quadratic time.
            continue
        data, pending = b"".join(pending), []
        taken, used = take(data, False)
        size = left = len(data) - used
        pending = [data[used:]] if left else []
        yield taken
        if left > limit.size:
            raise limit.error(limit.size)
    if size:
        yield take(b"".join(pending), True)[0]


def recut(
    blocks: Iterable[bytes], last_cut: Callable[[bytes], int], limit: Limit
) -> Iterator[bytes]:
    """Blocks that end with LF, or else where `last_cut` says."""

    def take(data: bytes, is_last: bool) -> tuple[bytes, int]:
        cut = len(data) if is_last or data.endswith(b"\n") else last_cut(data)
        return data[:cut], cut

    return filter(None, take_whole(blocks, take, limit))


def at_least(least: int, blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Joins blocks until they are of this size. The last may be smaller."""
    pending: list[bytes] = []
    size = 0
    for block in blocks:
        pending.append(block)
        if (size := size + len(block)) >= least:
            yield b"".join(pending)
            pending, size = [], 0
    if size:
        yield b"".join(pending)


def after_last(separators: bytes) -> Callable[[bytes], int]:
    return lambda block: max(map(block.rfind, separators)) + 1
