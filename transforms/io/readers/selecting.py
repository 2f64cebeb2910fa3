"""From the batches of any format to the text and the groups of the records that are wanted."""

import os
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import BeamcountError
from ...kernels.compiler.jit import Ints
from ...kernels.text.spans import Strings
from ...settings.fields import Selector
from ..files import splits
from ..files.decoding import is_valid, mend
from . import fields
from .conditions import passing
from .fields import Mask, Values
from .formats import reader_of
from .headers import positions
from .keyword_lists import as_cells
from .records import SKIP_IT
from .source import Source


class Records(NamedTuple):
    values: Strings
    first_values: Ints  # Of each record, and one more for the end.
    groups: tuple[Strings | str, ...]  # A `str` holds for all.
    numbers: Ints  # Within the source, from 0.


def batches_of(source: Source, names: tuple[str, ...] | None = None) -> Iterator[pa.RecordBatch]:
    wanted = fields.top_level_names(source.reading.all_fields if names is None else names)
    for batch in reader_of(source.split.file.format).read(source, wanted):
        for name in set(wanted).difference(batch.schema.names):  # A table's names may be loose.
            for at in positions(name, batch.schema.names)[:1]:
                if batch[at].type != fields.JSON:
                    batch = batch.append_column(name, batch[at])
        yield batch


def select(source: Source, batches: Iterator[pa.RecordBatch]) -> Iterator[Records]:
    done = 0
    for batch in batches:
        step = _rows_that_fit(batch)
        for start in range(0, batch.num_rows, step):
            part = batch.slice(start, step)
            numbers = np.arange(len(part)) + done + start
            if source.reading.selected_list:
                yield _select_items(source, part, numbers)
            else:
                yield _Selection(source, part, numbers).records()
        done += batch.num_rows


def _select_items(source: Source, batch: pa.RecordBatch, numbers: Ints) -> Records:
    """Tests and groups each item of a list. Those of one record and group stay one document."""
    reading = source.reading
    owners = fields.follow(batch, reading.selected_list)[0].records
    columns = {name: fields.follow(batch, name)[0].array for name in reading.all_fields}
    columns |= {name: array.take(owners) for name, array in columns.items() if "[]" not in name}
    items = _Selection(source, pa.record_batch(columns), numbers[owners]).records()
    if not len(items.numbers):
        return items

    groups = [group for group in items.groups if not isinstance(group, str)]
    codes = [group.dictionary_encode().indices.to_numpy() for group in groups]
    keys = np.stack([*codes, items.numbers])
    order = np.lexsort(keys)
    firsts = np.flatnonzero(np.diff(keys[:, order], prepend=-1).any(axis=0))
    lists = pa.LargeListArray.from_arrays(items.first_values, items.values).take(order)
    return Records(
        lists.flatten(),
        lists.offsets.to_numpy()[np.append(firsts, len(order))],
        tuple(g if isinstance(g, str) else g.take(order[firsts]) for g in items.groups),
        items.numbers[order[firsts]],
    )


def place(selector: Selector, name: str) -> str:
    """The value for all that is in this file, which has no fields if it is plain."""
    whole = name if selector.name == "file" else os.path.dirname(name) or "."
    return printable(whole)[selector.start : selector.stop] if selector.is_place else ""


def printable(name: str) -> str:
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _rows_that_fit(batch: pa.RecordBatch) -> int:
    """A dictionary can stand for far more text than it holds."""
    longest = sum(map(fields.longest_coded, batch.columns))
    return max(fields.MOST_BLOCKS * splits.BLOCK_BYTES // longest if longest else len(batch), 1)


class _Selection:
    def __init__(self, source: Source, batch: pa.RecordBatch, numbers: Ints) -> None:
        self._source, self._batch, self._numbers = source, batch, numbers
        self._kept = np.ones(len(batch), bool)
        self._bad = np.zeros(len(batch), bool)  # This and `_numbers` are of those that are kept.
        self._tallied: set[str] = set()

    def records(self) -> Records:
        source, reading = self._source, self._source.reading
        if conditions := reading.conditions:
            values = [self._selected(condition.selector) for condition in conditions]
            rows = len(self._numbers)
            columns = [
                pa.array([v] * rows, pa.large_string()) if isinstance(v, str) else v for v in values
            ]
            self._keep(passing(conditions, columns, source.name))
        while True:
            groups = tuple(map(self._selected, reading.groups))
            texts = [self._text(field) for field in reading.text_fields]
            if not self._bad.any():
                break
            self._keep(~self._bad)

        strings, records = texts[0]
        if texts[1:]:
            records = np.concatenate([records for _, records in texts])
            order = records.argsort(kind="stable")
            strings = pa.concat_arrays([strings for strings, _ in texts]).take(order)
        counts = np.bincount(records, minlength=len(self._numbers))
        return Records(strings, np.append(0, counts.cumsum()), groups, self._numbers)

    def _keep(self, wanted: Mask) -> None:
        if bad := int(self._bad.sum()):
            self._source.remarks["bad_records", self._source.name] += bad
        wanted = wanted & ~self._bad
        self._kept[np.flatnonzero(self._kept)[~wanted]] = False
        self._numbers, self._bad = self._numbers[wanted], self._bad[wanted]

    def _selected(self, selector: Selector) -> Strings | str:
        if selector.is_place:
            return place(selector, self._source.name)
        values = self._values(selector.name)
        if values.listed.any() or len(values.array) != len(self._numbers):
            raise BeamcountError(
                f"{self._source.name}: the field {selector.name} holds a list, "
                "but `by` and `where` need one value for each record, or for each value of `field`"
            )
        strings = self._strings(values, selector.name)
        whole = (selector.start, selector.stop) == (0, None)
        return strings if whole else pc.utf8_slice_codeunits(strings, selector.start, selector.stop)

    def _text(self, field: str) -> tuple[Strings, Ints]:
        values = self._values(field)
        strings = self._strings(values, field)
        if self._source.reading.for_keywords:
            return as_cells(strings, values.records, values.listed | ("[]" in field))
        return strings, values.records

    def _values(self, field: str) -> Values:
        values = fields.flattened(fields.follow(self._batch, field)[0])
        if not self._kept.all():
            kept = self._kept[values.records]
            records = (self._kept.cumsum() - 1)[values.records[kept]]
            values = Values(values.array.filter(kept), records, values.listed[kept])
        if field not in self._tallied:
            lacking = np.zeros(len(self._numbers), bool)
            lacking[values.records] = True  # An empty list lacks nothing.
            lacking[values.records[values.present]] = False
            if lacking.any():
                self._source.remarks["lacking", field] += int(lacking.sum())
        self._tallied.add(field)
        return values

    def _strings(self, values: Values, field: str) -> Strings:
        source = self._source
        if (objects := values.objects).any():
            names = ", ".join(fields.field_names(values.array.slice(objects.argmax(), 1), field))
            why = f"the field {field} holds an object, not text. Name a part of it, of {names}"
            self._reject(values.records[objects], why)
        strings, has_halves = fields.as_text(values.array)
        if (source.is_valid and not has_halves) or is_valid(strings):
            return strings

        raw = strings.view(pa.large_binary()).to_pylist()
        if source.reading.errors == "strict":
            invalid = np.array([value.decode(errors="replace").encode() != value for value in raw])
            why = "a \\u escape is half of a character" if has_halves else f"{field} is not UTF-8"
            self._reject(values.records[invalid], f"{why}: go on with `errors='replace'`")
            return pa.array([value.decode(errors="ignore") for value in raw], strings.type)
        errors = "java" if has_halves else "replace"  # One U+FFFD for each half.
        return pa.array([mend(value, source.name, 0, errors) for value in raw], strings.type)

    def _reject(self, rows: Ints, why: str) -> None:
        source = self._source
        if not source.reading.skip_bad_records:
            before = sum(map(len, batches_of(source.before()))) if source.split.start else 0
            number = before + self._numbers[rows[0]] + 1
            raise BeamcountError(f"{source.name}, record {number}: {why}. {SKIP_IT}")
        self._bad[rows] = True
