"""A JSON array of records, or one or more objects that are records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ....kernels.text import json_values
from ....kernels.text.json_values import ARRAY, IN_ARRAY, IN_SERIES, OUTSIDE
from ....kernels.text.spans import Spans, view
from ...files import splits
from .. import kinds
from ..fields import as_json
from ..records import BadRecord, parse_records
from ..source import Source
from . import jsonl

_LONGEST_WORD = len("-Infinity")  # A fault so near the end of a block may only be a cut.
_WRAPPER_SO_FAR = b'{"":[]'

Parsed = tuple[list[pa.RecordBatch], int]


def read(source: Source, fields: Sequence[str]) -> Iterator[pa.RecordBatch]:
    if kinds.has_json_lines(source):
        yield from jsonl.read(source, fields)
        return
    with source.placing_faults():
        for batches in parse_records(source.lines(raw=True), _Parser(source, fields).parse):
            yield from filter(len, batches)


@dataclass
class _Parser:
    """Each call starts at a value, and leaves the last for the next, since it may not be whole."""

    source: Source
    fields: Sequence[str]
    inside: int = OUTSIDE
    list_name: str | None = None  # While the items of a very large object's list are the records.
    is_past_list: bool = False

    def parse(self, data: bytes, is_last: bool) -> Parsed:
        stand_in = _WRAPPER_SO_FAR * self.is_past_list
        data = stand_in + data
        if (start := len(data) - len(data.lstrip())) == len(data):
            return [], start
        if self.inside == OUTSIDE and data[start] != ARRAY:
            self.inside = IN_SERIES
        _, _, records, (fault,) = json_values.children(_from(data, start), self.inside)

        if self.list_name and (end := _end_of_list(data, records)):
            batches = self._batches(records)
            self.inside, self.list_name, self.is_past_list = IN_SERIES, None, True
            later, used = self._parse_from(data, end, is_last)
            return batches + later, used
        if fault >= 0 and (is_last or fault < len(data) - _LONGEST_WORD):
            why = "it is cut short" if fault == len(data) else "this is not what can come next"
            raise BadRecord(data.count(b"\n", 0, min(fault, len(data) - 1)), f"broken JSON: {why}")
        if not is_last and records.size < 2:
            items = self._enter_list(data, start)
            return self._parse_from(data, items, is_last) if items else ([], start)

        used = len(data) if is_last else int(records.starts[-1])
        records = records.select(slice(self.is_past_list, None if is_last else -1))
        self.inside, self.is_past_list = self.inside or IN_ARRAY, False
        return self._batches(records), used - len(stand_in)

    def _parse_from(self, data: bytes, start: int, is_last: bool) -> Parsed:
        try:
            batches, used = self.parse(data[start:], is_last)
        except BadRecord as bad:
            raise BadRecord(data.count(b"\n", 0, start) + bad.line, bad.why) from None
        return batches, start + used

    def _batches(self, records: Spans) -> list[pa.RecordBatch]:
        if not self.list_name:
            return [jsonl.read_objects(records, self.source, self.fields)]
        # Much of the list has piled up by the time that it is entered.
        cuts = np.flatnonzero(np.diff(records.starts // splits.BLOCK_BYTES)) + 1
        parts = map(records.select, map(slice, [0, *cuts], [*cuts, None]))
        return [pa.record_batch({self.list_name: as_json(part)}) for part in parts]

    def _enter_list(self, data: bytes, start: int) -> int:
        """Where the items start, if a very large object is by now in the list that is wanted."""
        if self.inside != IN_SERIES or self.is_past_list or len(data) < kinds.LARGE_OBJECT_BYTES:
            return 0
        _, keys, values, _ = json_values.children(_from(data, start))
        if not values.size or values.lengths[-1] or data[values.starts[-1]] != ARRAY:
            return 0
        name = json_values.as_text(keys.select(slice(-1, None)))[0].view(pa.large_binary())[0]
        name = name.as_py().decode(errors="replace")
        paths = self.source.reading.all_fields if self.fields else ()
        items = json_values.children(_from(data, values.starts[-1])).values
        if not items.size or not all(
            path == name or path.startswith(f"{name}[]") for path in paths
        ):
            return 0
        self.inside, self.list_name = IN_ARRAY, name
        self.source.remarks["unwrapped", self.source.name] = 1
        return int(items.starts[0])


def _from(data: bytes, start: int) -> Spans:
    return Spans(view(data), np.array([start]), np.array([len(data)]))


def _end_of_list(data: bytes, items: Spans) -> int:
    rest = data[items.ends[-1] :].lstrip() if items.size and items.lengths[-1] else b""
    return len(data) - len(rest) + 1 if rest.startswith(b"]") else 0
