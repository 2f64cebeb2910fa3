"""Hadoop's format: no header and no quotes. Only a group's tabs and line ends are escaped."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from ....kernels.table.tables import Table
from ....kernels.text.spans import Strings, count_bytes, split
from . import Shape, refuse_line_ends, text_of, text_rows, write_text

_ESCAPES = {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\\": r"\\"}
_PLAIN = {escaped: plain for plain, escaped in _ESCAPES.items()}
# A backslash stays single wherever it cannot be taken for an escape.
_TO_ESCAPE, _ESCAPED = re.compile(r"[\t\n\r]|\\(?=[tnr\\\t\n\r])"), re.compile(r"\\[tnr\\]")


def encode(table: Table, shape: Shape) -> Table:
    def cell(at: int, texts: Strings) -> Strings:
        if at < shape.groups:
            return _replaced(texts, _TO_ESCAPE, _ESCAPES.__getitem__)
        return refuse_line_ends(texts, "tsv")

    return text_rows(table, cell, ["", *"\t" * (table.num_columns - 1), "\n"])


def write(file: BinaryIO, tables: Iterable[Table], _: Shape) -> None:
    write_text(file, tables)


def parse(block: bytes, names: Sequence[str], texts: int) -> Table:
    """Groups are split off from the left and numbers from the right, since a key may hold tabs."""
    rest, columns = split(block, b"").strings(), []
    for _ in range(texts - 1):
        cells = pc.split_pattern(rest, "\t", max_splits=1)
        columns.append(_replaced(pc.list_element(cells, 0), _ESCAPED, _PLAIN.__getitem__))
        rest = pc.list_element(cells, 1)
    cells = pc.split_pattern(rest, "\t", max_splits=len(names) - texts, reverse=True)
    columns += [pc.list_element(cells, at) for at in range(len(names) - texts + 1)]
    return pa.record_batch(columns, names)


def _replaced(texts: Strings, pattern: re.Pattern[str], replace: Callable[[str], str]) -> Strings:
    if not count_bytes(text_of(texts), "".join(_ESCAPES).encode()):
        return texts
    values = texts.dictionary_encode()
    distinct = values.dictionary.to_pylist()
    changed = [pattern.sub(lambda match: replace(match[0]), text) for text in distinct]
    return pa.array(changed, texts.type).take(values.indices)
