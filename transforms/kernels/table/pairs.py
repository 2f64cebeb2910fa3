"""Keys that are two words with a space between them."""

import numpy as np

from ...base.errors import BeamcountError
from ..compiler.jit import Bytes, Ints, OutBytes, OutInts, kernel
from ..compiler.machine import append_bytes, byte_set
from ..text.cells import SPACE, find
from ..text.spans import Spans, Strings, strings_from
from .groups import split_keys

_SPACES = byte_set(b" ")


def heads_of(keys: Strings) -> Spans:
    """Each key up to and with its space. In sorted keys, equal heads are together."""
    prefixes, pairs = split_keys(keys)
    cuts = np.empty(len(keys), np.int64)
    if (row := _find_gaps(*pairs, cuts)) < len(keys):
        key = pairs.select(slice(row, row + 1)).joined().decode()
        raise BeamcountError(f"a pair must be two words with one space between them, not {key!r}")
    return Spans(prefixes.data, prefixes.starts, cuts)


def swapped(keys: Strings) -> Strings:
    prefixes, pairs = split_keys(keys)
    text = np.empty(len(pairs.data), np.uint8)
    offsets = np.empty(len(keys) + 1, np.int64)
    _swap(prefixes.starts, *pairs, heads_of(keys).ends, text, offsets)
    return strings_from(text[: offsets[-1]], offsets)


@kernel
def _find_gaps(data: Bytes, starts: Ints, ends: Ints, cuts: OutInts) -> int:
    """Gives the first row that is no pair."""
    for row in range(len(starts)):
        cuts[row] = cut = find(data, starts[row], ends[row], _SPACES) + 1
        if cut > ends[row] or find(data, cut, ends[row], _SPACES) < ends[row]:
            return row
    return len(starts)


@kernel
def _swap(
    keys: Ints, data: Bytes, starts: Ints, ends: Ints, cuts: Ints, text: OutBytes, offsets: OutInts
) -> None:
    size = offsets[0] = 0
    for row in range(len(starts)):
        group, first, second = (
            starts[row] - keys[row],
            cuts[row] - 1 - starts[row],
            ends[row] - cuts[row],
        )
        append_bytes(text, size, data, keys[row], group)
        append_bytes(text, size + group, data, cuts[row], second)
        text[np.uint64(size + group + second)] = SPACE
        append_bytes(text, size + group + second + 1, data, starts[row], first)
        size = offsets[row + 1] = size + group + second + 1 + first
