"""N-grams as tuples of token ids. Their text is made late, and once for each distinct one."""

import numpy as np

from beamcount.transforms.kernels.jit import Bytes, Ids, Ints, OutBytes, OutInts, kernel
from beamcount.transforms.kernels.lexicon import UNIT_END
from beamcount.transforms.kernels.machine import copy_bytes, prefetch
from beamcount.transforms.kernels.spans import LOOK_AHEAD, Spans, Strings, buffers, strings_from

ID_BYTES = 4
_SPACE = ord(" ")


def id_spans(tokens: Ids, starts: Ints, ends: Ints) -> Spans:
    """The tuples `tokens[starts[i]:ends[i]]`, as byte strings that an Interner takes."""
    return Spans(tokens.view(np.uint8), starts * ID_BYTES, ends * ID_BYTES)


def ngrams(tokens: Ids, skip: int, sizes: range, floor: int, *, unit_ends: bool) -> Spans:
    """The n-grams that end after the first `skip` tokens and hold no id below `floor`."""
    starts, ends = np.empty((2, len(tokens) * len(sizes) + 1), np.int64)
    found = _ngrams(tokens, skip, sizes[0], sizes[-1], floor, unit_ends, starts, ends)
    return Spans(tokens.view(np.uint8), starts[:found], ends[:found])


def spelled_bytes(grams: Spans, vocabulary: Strings) -> Ints:
    """The offsets that `spell` would give."""
    offsets = np.zeros(grams.size + 1, np.int64)
    _measure(*_as_ids(grams), buffers(vocabulary)[1], offsets)
    return offsets


def spell(grams: Spans, vocabulary: Strings) -> Strings:
    """Each n-gram's tokens, with a space between them."""
    offsets = spelled_bytes(grams, vocabulary)
    text = np.empty(offsets[-1] + 1, np.uint8)
    _spell(*_as_ids(grams), *buffers(vocabulary), text)
    return strings_from(text[:-1], offsets)


def _as_ids(grams: Spans) -> tuple[Ids, Ints, Ints]:
    return grams.data.view(np.int32), grams.starts, grams.ends


@kernel
def _ngrams(
    tokens: Ids,
    skip: int,
    shortest: int,
    longest: int,
    floor: int,
    unit_ends: bool,
    starts: OutInts,
    ends: OutInts,
) -> int:
    found = run = 0
    for at in range(len(tokens)):
        run = run + 1 if tokens[at] >= floor else 0
        if at < skip:
            continue
        end = (at + 1) * ID_BYTES
        for size in range(shortest, longest + 1):
            starts[np.uint64(found)], ends[np.uint64(found)] = end - size * ID_BYTES, end
            found += run >= size
        if unit_ends and tokens[at] == UNIT_END:
            starts[found], ends[found] = end - ID_BYTES, end
            found += 1
    return found


@kernel
def _measure(tokens: Ids, starts: Ints, ends: Ints, offsets: Ints, spelled: OutInts) -> None:
    total = 0
    for row in range(len(starts)):
        for at in range(starts[row] >> 2, ends[row] >> 2):
            token = np.uint32(tokens[np.uint64(at)])
            total += offsets[token + np.uint32(1)] - offsets[token] + 1
        total -= 1
        spelled[row + 1] = total


@kernel
def _spell(
    tokens: Ids, starts: Ints, ends: Ints, words: Bytes, offsets: Ints, text: OutBytes
) -> None:
    size = 0
    for row in range(len(starts)):
        for at in range(starts[row] >> 2, ends[row] >> 2):
            prefetch(offsets, tokens[min(at + 2 * LOOK_AHEAD, len(tokens) - 1)])
            prefetch(words, offsets[tokens[min(at + LOOK_AHEAD, len(tokens) - 1)]])
            start, end = offsets[tokens[at]], offsets[tokens[at] + 1]
            copy_bytes(text, size, words, start, end - start)
            size += end - start + 1
            text[size - 1] = _SPACE
        size -= 1
