"""A JSON array of records, or one or more objects that are records."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from ....kernels.text import json_values
from ....kernels.text.spans import Spans, view
from ..kinds import has_json_lines
from ..records import BadRecord, parse_records
from ..source import Source
from . import jsonl

_LONGEST_WORD = len("-Infinity")  # A fault so near the end of a block may only be a cut.


def read(source: Source, fields: Sequence[str]) -> Iterator[pa.RecordBatch]:
    if has_json_lines(source):
        yield from jsonl.read(source, fields)
        return
    inside = json_values.OUTSIDE

    def parse(data: bytes, is_last: bool) -> tuple[list[pa.RecordBatch], int]:
        nonlocal inside
        if (start := len(data) - len(data.lstrip())) == len(data):
            return [], start
        if inside == json_values.OUTSIDE and data[start] != json_values.ARRAY:
            inside = json_values.IN_SERIES
        whole = Spans(view(data), np.array([start]), np.array([len(data)]))
        _, _, records, (fault,) = json_values.children(whole, inside)
        if fault >= 0 and (is_last or fault < len(data) - _LONGEST_WORD):
            why = "it is cut short" if fault == len(data) else "this is not what can come next"
            raise BadRecord(data.count(b"\n", 0, min(fault, len(data) - 1)), f"broken JSON: {why}")
        used = len(data)
        if not is_last:  # The last one may not be whole, and it tells what must follow.
            if records.size < 2:
                return [], start
            inside, used = inside or json_values.IN_ARRAY, int(records.starts[-1])
            records = records.select(slice(-1))
        return [jsonl.read_objects(records, source, fields)], used

    with source.placing_faults():
        for batches in parse_records(source.lines(raw=True), parse):
            yield from filter(len, batches)
