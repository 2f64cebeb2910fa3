"""Writes the items of lists as the quoted cells that the splitter of keywords reads."""

import ast
import contextlib
import re
import warnings

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...kernels.compiler.jit import Ints
from ...kernels.text.spans import Strings
from .fields import Mask, as_mask

_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|None|nan|-?[0-9][0-9.]*"""
_PRINTED_LIST = rf"^\s*\[\s*(?:(?:{_ITEM})\s*,?\s*)*\]\s*$"  # NumPy prints no commas.


def as_cells(strings: Strings, records: Ints, listed: Mask) -> tuple[Strings, Ints]:
    """Each item of a list is one keyword, whatever delimiters it has in it."""
    printed = ~listed & as_mask(pc.match_substring_regex(strings, _PRINTED_LIST))
    if printed.any():
        lists = [_printed_items(cell) for cell in strings.filter(printed).to_pylist()]
        counts = np.ones(len(strings), np.int64)
        counts[printed] = [len(items) for items in lists]
        rows = np.arange(len(strings)).repeat(counts)
        items = pa.array([item for items in lists for item in items], strings.type)
        strings = pc.replace_with_mask(strings.take(rows), printed[rows], items)
        records, listed = records[rows], (listed | printed)[rows]
    if not listed.any():
        return strings, records
    cells = strings
    for old, new in (('"', '""'), ("\n", " "), ("\r", " ")):
        cells = pc.replace_substring(cells, old, new)
    cells = pc.binary_join_element_wise(_scalar('"'), cells, _scalar('"'), _scalar(""))
    return pc.if_else(listed, cells, strings), records


def _printed_items(cell: str) -> list[str]:
    return [_unquoted(item) for item in re.findall(_ITEM, cell) if item not in ("None", "nan")]


def _unquoted(item: str) -> str:
    if "\\" in item:
        with contextlib.suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            # JSON writes some characters as two halves, which UTF-16 joins.
            text: str = ast.literal_eval(item)
            return text.encode("utf-16", "surrogatepass").decode("utf-16")
    return item[1:-1] if item[0] in "'\"" else item


def _scalar(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())
