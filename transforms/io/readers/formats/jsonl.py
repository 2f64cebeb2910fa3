"""JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from ....kernels.text import json_values
from ....kernels.text.spans import Spans, split
from ....kernels.text.unicode import count_line_ends
from ...files import splits
from ..fields import json_members
from ..records import SKIP_IT, BadRecord, batch_of, parse_lines
from ..source import Source

BOUNDARY = splits.AFTER_ANY_LINE


def read(source: Source, fields: Sequence[str]) -> Iterator[pa.RecordBatch]:
    def parse(block: bytes) -> pa.RecordBatch:
        return read_objects(split(block, b""), source, fields)

    with source.placing_faults():
        yield from filter(len, parse_lines(source.lines(raw=True), parse))


def read_objects(records: Spans, source: Source, fields: Sequence[str]) -> pa.RecordBatch:
    """A row for each of these that is not blank."""
    members = json_values.children(records)
    good = (members.faults < 0) & (json_values.first_bytes(records) == json_values.OBJECT)
    for row in np.flatnonzero(~good):
        start, end = records.starts[row], records.ends[row]
        record = records.data[start:end].tobytes().decode(errors="replace")
        good[row] = members.faults[row] < 0 and record.lstrip().startswith("{")
        if good[row] or not record.strip():
            continue
        if not source.reading.skip_bad_records:
            line = count_line_ends(records.data[:start].tobytes())
            raise BadRecord(line, f"{_fault(record, source)}. {SKIP_IT}")
        source.remarks["bad_records", source.name] += 1
    return batch_of(json_members(members, fields, good), int(good.sum()))


def _fault(record: str, source: Source) -> str:
    if source.split.file.format == "jsonl" and re.match(r"\s*(\[\s*(\{|$)|\{\s*$)", record):
        return (
            "a record must be a JSON object on one line: for other JSON give `input_format='json'`"
        )
    if not record.lstrip().startswith("{"):
        return "a record must be a JSON object"
    try:
        json.loads(record, parse_int=str)
    except json.JSONDecodeError as error:
        return f"broken JSON: {error.msg.removesuffix(' at')}"
    except RecursionError:
        pass
    return f"a record is nested deeper than the limit of {json_values.MAX_DEPTH}"
