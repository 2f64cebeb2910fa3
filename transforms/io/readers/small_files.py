"""Small text files, read many at a time. Any that is unusual leaves them to the general reader."""

import itertools
from collections.abc import Iterable, Iterator

from ...kernels.text.small_files import read_all
from ...kernels.text.spans import one_string
from ...kernels.text.unicode import with_plain_line_ends
from ...settings.reading import Reading, is_utf8
from ..files import splits
from ..files.decoding import is_valid
from ..files.splits import Split
from ..stores import storage
from .source import compression_of


def in_runs(some: Iterable[Split], reading: Reading) -> Iterator[tuple[list[Split], bytes | None]]:
    """The splits in order, a few at a time. With them comes their text, if that was quick."""
    takes_lines = (reading.scope or reading.plain_scope) == "line" and not reading.conditions
    if not (takes_lines and is_utf8(reading.encoding)):
        yield list(some), None
        return
    size = 0

    def block_of(split: Split) -> int | None:
        nonlocal size
        size += split.end
        return size // (2 * splits.BLOCK_BYTES) if _is_small_text(split) else None

    for block, group in itertools.groupby(some, block_of):
        run = list(group)
        yield run, None if block is None or len(run) == 1 else _clean_text(run)


def _is_small_text(split: Split) -> bool:
    file, start, end = split
    return (
        (start, end, file.format) == (0, file.size, "text")
        and 4 * end < splits.BLOCK_BYTES
        and not (compression_of(file) or storage.is_remote(file.path))
    )


def _clean_text(run: list[Split]) -> bytes | None:
    text = read_all([split.file.path for split in run], [split.end for split in run])
    if text is None or b"\0" in text or not is_valid(one_string(text)):
        return None
    return with_plain_line_ends(text)
