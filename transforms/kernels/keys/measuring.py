"""The size of each document, taken while something else reads it."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..compiler.jit import Bytes, Ints, OutInts, kernel
from ..text.spans import CR, LF, count_bytes, view
from ..text.unicode import compose, count_code_points, count_line_ends
from ..text.units import WRITTEN_END, Documents, Text
from ..tokenizers.characters import cut_between_characters

# Characters are after NFC. Neither they nor bytes are line ends.
LINES, CHARACTERS, BYTES = range(3)


@dataclass
class MeasuredText(Text):
    """Once it has been read, `sizes` has a column for each document, or for all if ungrouped."""

    measured: Documents

    def __post_init__(self) -> None:
        self._first_units = self.measured.first_units if self.measured.groups else np.zeros(1, int)
        self.sizes = np.zeros((3, len(self._first_units)), np.int64)
        self.is_grouped = bool(self.measured.groups)

    def documents(self) -> list[Documents]:
        return [self.measured._replace(text=self)]

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        """With `raw`, the bytes may not be valid, and so characters are not counted."""
        return self._measured(self.measured.text, raw)

    def written(self) -> Iterator[bytes]:
        blocks, copies = itertools.tee(self.measured.text.written())
        measured = self._measured(_Rewritten(copies), raw=False)
        for block, _ in itertools.zip_longest(blocks, measured):
            yield block or b""

    def _measured(self, text: Text, raw: bool) -> Iterator[bytes]:
        unit = 0
        for block in text.blocks(raw=True) if raw else cut_between_characters(text):
            self.whereabouts = text.whereabouts
            composed = block if raw else compose(block)
            if len(self._first_units) == 1:
                ends = count_line_ends(block)
                self.sizes[:, 0] += ends, count_code_points(composed) - ends, len(block) - ends
            else:
                sizes = _unit_sizes(block)
                if composed is not block:
                    sizes[CHARACTERS] = _unit_sizes(composed)[CHARACTERS]
                units = np.arange(unit, (unit := unit + sizes.shape[1] - 1) + 1)
                owners = np.searchsorted(self._first_units, units, "right") - 1
                for sums, values in zip(self.sizes, sizes, strict=True):
                    np.add.at(sums, owners, values)
            yield block


@dataclass
class _Rewritten(Text):
    """The blocks of text that came as it was written."""

    content: Iterator[bytes]

    def blocks(self, *, raw: bool = False) -> Iterator[bytes]:
        held = b""  # A line end, which is the unit's own if the unit ends next.
        for block in self.content:
            block = (held + block).replace(b"\r\n", b"\r").replace(b"\n", b"\r")
            held = b"\r" * block.endswith(b"\r")
            lines = block.removesuffix(held).replace(b"\r" + WRITTEN_END, WRITTEN_END)
            yield lines.replace(WRITTEN_END, b"\n")


def _unit_sizes(block: bytes) -> Ints:
    sizes = np.empty((3, count_bytes(block, b"\n") + 1), np.int64)
    _measure(view(block), *sizes)
    return sizes


@kernel
def _measure(data: Bytes, lines: OutInts, characters: OutInts, sizes: OutInts) -> None:
    unit = start = ends = leads = 0
    for at in range(len(data)):
        ends += (data[at] == LF) | (data[at] == CR)
        leads += data[at] & 0xC0 != 0x80
        if data[at] == LF:
            lines[unit], characters[unit], sizes[unit] = ends, leads - ends, at + 1 - start - ends
            unit, start, ends, leads = unit + 1, at + 1, 0, 0
    lines[unit], characters[unit], sizes[unit] = ends, leads - ends, len(data) - start - ends
