"""Each occurrence of a list's phrases, with the words around it as they were written."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.limits import MAX_RECORD_BYTES, MAX_TOKEN_BYTES, MIB
from ..compiler.jit import Bytes, Ints, OutBytes, OutInts, kernel
from ..text.blocks import take_whole
from ..text.charsets import CharacterSet, in_set, width
from ..text.spans import CR, LF, Spans, count_bytes, offsets_from, view
from ..text.unicode import ASCII_SPACES, WIDE_SPACES
from ..text.units import Excerpt, Text
from .extractors import unit_lengths
from .locating import Locator
from .recipe import Recipe

_BYTES_AT_ONCE = MIB // 2  # Of text, and of rows, which can be thousands of times as long.
_FIRST_TAIL_BYTES = 64

_SPACES = CharacterSet.of(f"\n{ASCII_SPACES.decode()}{WIDE_SPACES}")
_SPACE, _TAB = b" \t"


class Matches(NamedTuple):
    """In the order of the text."""

    units: Ints  # From 0.
    lines: Ints  # How many of its unit's lines come before the one on which each starts.
    texts: Spans  # Left, match and right, with a tab between them.


class Concordance:
    """For one thread. `context` is the tokens on each side."""

    def __init__(self, recipe: Recipe, context: int, memory: int) -> None:
        self._reader, self._context = recipe.reader(memory // 2), context
        splitter = self._reader.steps.splitter
        self._locator = Locator(splitter, memory // 2)
        self._cuts = b"\r\n" if splitter.has_spaces else ASCII_SPACES + b"\n"
        self._most_held = MAX_RECORD_BYTES if splitter.has_spaces else MAX_TOKEN_BYTES
        # A match is given once this many tokens follow its first, or else the end of its unit.
        self._ahead = self._reader.steps.reach + context

    def find(self, text: Text) -> Iterator[Matches]:
        # What comes before the bytes in hand: whole units, and lines of the open one. The first
        # `done` tokens in hand are there only as context.
        units = lines = done = 0

        def take(data: bytes, _: bool) -> tuple[Iterator[Matches], int]:
            nonlocal units, lines, done
            block, used, waiting, held = data, len(data), 0, 0
            if not data.endswith(b"\n"):
                cut = self._cut_before(data, len(data))
                used, held = self._tail(data, cut)
                block, waiting = data[:cut] + b"\n", min(held, self._ahead)
            found = self._in_block(block, done, waiting, units, lines)
            units += count_bytes(data, b"\n")
            start = data.rfind(b"\n") + 1
            lines, done = lines * (not start) + data.count(b"\r", start, used), held - waiting
            return found, used

        limit = text.limit("the text around a word, as far as `context` reaches,", self._most_held)
        blocks = (
            block[at : at + _BYTES_AT_ONCE]
            for block in text.blocks()
            for at in range(0, len(block), _BYTES_AT_ONCE)
        )
        for found in take_whole(blocks, take, limit):
            yield from found

    def _cut_before(self, data: bytes, end: int) -> int:
        """The last place up to `end` at which no token is cut in two."""
        cut = 0
        for byte in self._cuts:
            cut = data.rfind(byte, cut, max(end, 0)) + 1 or cut
        return cut

    def _tail(self, data: bytes, end: int) -> tuple[int, int]:
        """Where the part of the open unit starts that must be seen again, and its tokens."""
        unit, size, start, count = data.rfind(b"\n") + 1, _FIRST_TAIL_BYTES, end, 0
        while start > unit and count < self._ahead + self._context:
            stop, start = start, max(self._cut_before(data, start - size), unit)
            found = self._reader.read(Excerpt([data[start:stop] + b"\n"]))
            count, size = count + sum(tokens.size for tokens in found) - 1, 2 * size
        return start, count

    def _in_block(
        self, block: bytes, done: int, waiting: int, units: int, lines: int
    ) -> Iterator[Matches]:
        """Not the matches that start in the first `done` tokens, or in the last `waiting`."""
        firsts, ends, sizes = self._search(block)
        unit_starts = offsets_from(sizes)
        wanted = (done <= firsts) & (firsts < unit_starts[-1] - 1 - waiting)
        if not wanted.any():
            return
        firsts, ends = firsts[wanted], ends[wanted]

        # Only the units that have a match are located, so their tokens get new numbers.
        owners = unit_starts.searchsorted(firsts, "right") - 1
        is_new = np.diff(owners, prepend=-1) != 0
        chosen, ranks = owners[is_new], is_new.cumsum() - 1
        edges = np.append(0, np.flatnonzero(view(block) == LF) + 1)
        excerpts = Spans(view(block), edges[chosen], edges[chosen + 1])
        data, starts, stops = self._locator.locate(excerpts.joined())
        new_starts = offsets_from(sizes[chosen])
        lowest, feeds = new_starts[ranks], new_starts[ranks + 1] - 1
        firsts, ends = (places + lowest - unit_starts[owners] for places in (firsts, ends))

        # Where a unit has too few words, its edge takes the place of the last.
        origins, before = offsets_from(excerpts.lengths)[ranks], firsts - self._context
        left = np.where(before < lowest, origins, starts[np.maximum(before, 0)])
        right = stops[np.minimum(ends - 1 + self._context, feeds)]
        cuts = np.column_stack([left, starts[firsts], stops[ends - 1], right])
        returns = np.flatnonzero(data == CR)
        inside = returns.searchsorted(cuts[:, 1]) - returns.searchsorted(origins)
        yield from _rows(data, cuts, owners + units, inside + lines * (owners == 0))

    def _search(self, block: bytes) -> tuple[Ints, Ints, Ints]:
        """The first token and the end of each match, and each unit's tokens with its LF."""
        found, sizes, read, open_size = [], [], 0, 0
        for tokens in self._reader.read(Excerpt([block])):
            firsts, ends, _ = self._reader.matches(tokens)
            # With wildcards, several phrases may match the same words.
            spans = np.sort(firsts + read << 8 | ends - firsts, kind="stable")
            found.append(spans[np.diff(spans, prepend=-1) != 0])
            lengths = unit_lengths(tokens.keys.select(slice(tokens.size)))
            lengths[0] += open_size
            sizes.append(lengths[:-1] + 1)
            read, open_size = read + tokens.size, lengths[-1]
        spans = np.concatenate(found)
        return spans >> 8, (spans >> 8) + (spans & 0xFF), np.concatenate(sizes)


def _rows(data: Bytes, cuts: Ints, units: Ints, lines: Ints) -> Iterator[Matches]:
    room, start = offsets_from(cuts[:, 3] - cuts[:, 0] + 3), 0
    while start < len(cuts):
        stop = min(int(room.searchsorted(room[start] + _BYTES_AT_ONCE)), len(cuts))
        text = np.empty(room[stop] - room[start], np.uint8)
        offsets = np.zeros(stop - start + 1, np.int64)
        _write_rows(data, cuts[start:stop].ravel(), _SPACES.flags, text, offsets)
        yield Matches(units[start:stop], lines[start:stop], Spans(text, offsets[:-1], offsets[1:]))
        start = stop


@kernel
def _write_rows(data: Bytes, cuts: Ints, spaces: Bytes, text: OutBytes, offsets: OutInts) -> None:
    """Four cuts make a row's three parts. White space is one space inside each, and none around."""
    size = 0
    for row in range(len(offsets) - 1):
        for part in range(4 * row, 4 * row + 3):
            at, start, after_space = cuts[part], size, True
            while at < cuts[part + 1]:
                byte = data[np.uint64(at)]
                is_space, step = spaces[byte & 0x7F] != 0, 1
                if byte >= 0x80:
                    is_space = byte >= 0xC0 and in_set(data, at, spaces)
                    step = width(byte) if is_space else 1
                text[np.uint64(size)] = _SPACE if is_space else byte
                size, at, after_space = size + 1 - (is_space & after_space), at + step, is_space
            size -= after_space & (size > start)
            text[np.uint64(size)] = _TAB
            size += 1
        size = offsets[row + 1] = size - 1
