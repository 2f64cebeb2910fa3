"""The values of a field in a batch of records, whatever format they came from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...kernels.compiler.jit import Ints
from ...kernels.text import json_values
from ...kernels.text.spans import Spans, Strings, view

Mask = NDArray[np.bool_]

# A column of this type holds JSON as it was written. It is empty where a record lacks the field.
JSON = pa.json_(pa.large_string())

# The size of a batch, should all its values be the longest in their dictionary.
MOST_BLOCKS = 8


class Values(NamedTuple):
    """In the order of their records. With no list on the way, there is one for each record."""

    array: pa.Array
    records: Ints
    listed: Mask  # Whether each is in a list.

    @property
    def present(self) -> Mask:
        return _kinds(self.array) != 0 if self.array.type == JSON else np.ones_like(self.listed)

    @property
    def objects(self) -> Mask:
        if self.array.type == JSON:
            return _kinds(self.array) == json_values.OBJECT
        return np.full_like(self.listed, pa.types.is_nested(self.array.type))


def top_level_names(fields: Iterable[str]) -> list[str]:
    """A name with dots may be a path, or just a name."""
    names = ((field, field.split("[]")[0], re.split(r"\.|\[\]", field)[0]) for field in fields)
    return [name for name in dict.fromkeys(name for some in names for name in some) if name]


def follow(batch: pa.RecordBatch, field: str) -> tuple[Values, bool]:
    """What the path leads to, which may be lists, and whether these records know it at all."""
    rows, known = batch.num_rows, True
    values = Values(batch.to_struct_array(), np.arange(rows), np.zeros(rows, bool))
    first, *later = [field] if field in batch.schema.names else field.split("[]")
    for step, name in enumerate([first, *(name.removeprefix(".") for name in later)]):
        values = _items(values) if step else values
        if not name:
            continue
        if (array := _dotted_member(values.array, name)) is None:
            nowhere = np.zeros_like(values.records)
            array, known = as_json(Spans(view(b""), nowhere, nowhere)), False
        values = values._replace(array=array)
    return values, known


def flattened(values: Values) -> Values:
    while has_lists(values.array):
        values = _items(values)
    return values


def as_text(array: pa.Array) -> tuple[Strings, bool]:
    """Null is empty. Also says whether an escape stood for half of a character."""
    if array.type == JSON:
        strings, halves = json_values.as_text(Spans.of(array.storage))
        return strings, halves > 0
    if pa.types.is_nested(array.type):
        array = pa.nulls(len(array))
    if pa.types.is_floating(array.type):  # In pandas a gap is NaN, and makes floats of integers.
        numbers = array.to_numpy(zero_copy_only=False)
        whole = (np.abs(numbers) < np.float64(2**53)) & (numbers == np.trunc(numbers))
        integers = pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.string())
        array = pc.if_else(
            whole, integers, pc.if_else(np.isnan(numbers), None, array.cast(pa.string()))
        )
    return array.cast(pa.large_string(), safe=False).fill_null(""), False


def field_names(array: pa.Array, path: str = "", depth: int = 5) -> Iterator[str]:
    """The paths that lead to text, for a message."""
    inner: dict[str, pa.Array] = {}
    if array.type == JSON:
        inner = json_members(json_values.children(_spans(array)), (), np.ones(len(array), bool))
    elif pa.types.is_struct(array.type):
        inner = dict(zip(array.type.names, map(_plain, array.flatten()), strict=True))
    for name, member in inner.items() if depth else ():
        yield from field_names(member, f"{path}.{name}" if path else name, depth - 1)
    if depth and has_lists(array):
        items = _items(Values(array, np.arange(len(array)), np.zeros(len(array), bool))).array
        yield from (name.removesuffix("[]") for name in field_names(items, f"{path}[]", depth - 1))
    elif path and not (inner and depth):
        yield path


def json_members(
    members: json_values.Children, names: Sequence[str], parents: Mask
) -> dict[str, pa.Array]:
    """A column for each name that some of these parents have. With no `names`, for some keys."""
    usable = parents[members.parents] & (members.keys.lengths > 0)
    keys = json_values.as_text(members.keys)[0].view(pa.large_binary())
    if not names:
        some = pc.unique(keys.filter(usable))[:100].to_pylist()
        names = [key.decode(errors="replace") for key in some]
    columns = {}
    for name in names:
        key = pa.scalar(name.encode(errors="replace"), keys.type)
        if len(found := np.flatnonzero(as_mask(pc.equal(keys, key)) & usable)):
            starts, ends = np.zeros((2, len(parents)), np.int64)
            rows = members.parents[found]  # If a key comes twice, the last one holds.
            starts[rows], ends[rows] = members.values.starts[found], members.values.ends[found]
            columns[name] = as_json(Spans(members.values.data, starts, ends).select(parents))
    return columns


def longest_coded(array: pa.Array) -> int:
    """The most bytes that a code in it can stand for, if it has a dictionary."""
    if pa.types.is_dictionary(array.type):
        words = array.dictionary.cast(pa.large_string(), safe=False)
        return pc.max(pc.binary_length(words)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(longest_coded, array.flatten()))
    return longest_coded(array.values) if hasattr(array, "values") else 0


def as_mask(flags: pa.BooleanArray) -> Mask:
    return flags.to_numpy(zero_copy_only=False)


def _dotted_member(array: pa.Array, name: str) -> pa.Array | None:
    """A nested value wins over a key that has dots in it."""
    whole = _member(array, name)
    first, dot, rest = name.partition(".")
    outer = _member(array, first) if dot else None
    nested = None if outer is None else _dotted_member(outer, rest)
    if whole is None or nested is None or not whole.type == nested.type == JSON:
        return whole if nested is None else nested
    empty = np.isin(_kinds(nested), list(b"\0nN")) & (_kinds(whole) != 0)
    return pa.ExtensionArray.from_storage(JSON, pc.if_else(empty, whole.storage, nested.storage))


def _member(array: pa.Array, name: str) -> pa.Array | None:
    if array.type == JSON:
        members = json_values.children(_spans(array))
        return json_members(members, [name], np.ones(len(array), bool)).get(name)
    if pa.types.is_map(array.type) and pa.types.is_string(array.type.key_type):
        found = pc.map_lookup(array, name, "last")
        return _plain(found) if found.null_count < len(found) else None
    if pa.types.is_struct(array.type) and name in array.type.names:
        return _plain(pc.struct_field(array, array.type.names.index(name)))
    return None


def _items(values: Values) -> Values:
    """Puts its items in the place of each list."""
    array, records, listed = values
    if not has_lists(array):
        return values
    if array.type != JSON:
        lengths = pc.list_value_length(array).fill_null(0).to_numpy()
        return Values(
            _plain(array.flatten()), records.repeat(lengths), np.ones(lengths.sum(), bool)
        )
    spans, is_list = _spans(array), _kinds(array) == json_values.ARRAY
    inner = json_values.children(spans.select(is_list))
    parents = np.append(np.flatnonzero(is_list)[inner.parents], np.flatnonzero(~is_list))
    starts = np.append(inner.values.starts, spans.starts[~is_list])
    ends = np.append(inner.values.ends, spans.ends[~is_list])
    order = parents.argsort(kind="stable")
    items = as_json(Spans(spans.data, starts, ends).select(order))
    return Values(items, records[parents[order]], (is_list | listed)[parents[order]])


def has_lists(array: pa.Array) -> bool:
    if array.type == JSON:
        return json_values.ARRAY in _kinds(array)
    lists = (
        pa.ListType,
        pa.LargeListType,
        pa.FixedSizeListType,
        pa.ListViewType,
        pa.LargeListViewType,
    )
    return isinstance(array.type, lists) and not pa.types.is_map(array.type)


def _plain(array: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(array.type):
        return _plain(array.dictionary).take(array.indices)
    if array.type in (pa.string_view(), pa.binary_view()):  # Few of Arrow's functions take these.
        return array.cast(pa.large_string(), safe=False)
    return array.storage if isinstance(array, pa.ExtensionArray) and array.type != JSON else array


def _spans(array: pa.Array) -> Spans:
    return Spans.of(array.storage)


def _kinds(array: pa.Array) -> NDArray[np.uint8]:
    return json_values.first_bytes(_spans(array))


def as_json(values: Spans) -> pa.Array:
    return pa.ExtensionArray.from_storage(JSON, values.strings())
