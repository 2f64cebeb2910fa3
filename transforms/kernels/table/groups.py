"""A group rides through tables as a prefix of the key, so that rows sort by group and then by key.

Each of its values is a tag, the value's bytes and a NUL. UTF-8 never holds a tag, so a key says
by itself where its prefix ends. Inside a value, bytes 0 and 1 are written as 1 1 and 1 2.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import BeamcountError
from ..compiler.jit import Bytes, Ints, OutInts, kernel
from ..compiler.machine import byte_set
from ..text.cells import find
from ..text.spans import Spans, Strings, buffers, view
from .joining import concatenate, repeated
from .tables import changes

# A value that is no string is its text, `OBJECT_FOLLOWS`, and whatever will bring it back.
STRING, OBJECT, OBJECT_FOLLOWS = b"\xfe", b"\xff", "\2"

_LOWEST_TAG, _NUL = STRING[0], byte_set(b"\0")
_ESCAPES = (("\1", "\1\2"), ("\0", "\1\1"))


def prefixes_of(columns: Sequence[pa.Array]) -> Spans:
    """One for each row. A binary column has them ready."""
    found = repeated(b"", len(columns[0]))
    for column in columns:
        if pa.types.is_large_binary(column.type):
            found = concatenate(found, Spans.of(column))
        else:
            found = concatenate(found, as_values(column.cast(pa.large_string()).fill_null("")))
    return found


def as_values(strings: Strings) -> Spans:
    if buffers(strings)[0].min(initial=2) < 2:
        for plain, escaped in _ESCAPES:
            strings = pc.replace_substring(strings, plain, escaped)
    ended = Spans.of(Spans.of(strings).strings(ending=b"\0"))
    return concatenate(repeated(STRING, len(strings)), ended)


def one_value(tag: bytes, text: str) -> bytes:
    for plain, escaped in _ESCAPES:
        text = text.replace(plain, escaped)
    return tag + text.encode() + b"\0"


def text_of(value: bytes) -> str:
    text = value[1:].removesuffix(b"\0").decode()
    for plain, escaped in reversed(_ESCAPES):
        text = text.replace(escaped, plain)
    return text


def any_grouped(keys: Strings) -> bool:
    data, offsets = buffers(keys)
    return bool(data[offsets[0] : offsets[-1]].max(initial=0) >= _LOWEST_TAG)


def split_keys(keys: Strings, values: int = 2**31) -> tuple[Spans, Spans]:
    """Each key's prefix, or only its first so many values, and the rest of the key."""
    data, starts, ends = Spans.of(keys)
    cuts = starts
    if any_grouped(keys):
        _pass_values(data, starts, ends, values, cuts := np.empty(len(keys), np.int64))
    return Spans(data, starts, cuts), Spans(data, cuts, ends)


def depth_of(keys: Strings) -> int:
    """The number of values in the first key's prefix."""
    return split_keys(keys[:1])[0].joined().count(0)


def columns_of(prefixes: Spans) -> list[pa.DictionaryArray]:
    """The text of each value. Work on a dictionary is done once for a run of equal prefixes."""
    firsts = changes(prefixes)
    runs = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=prefixes.size))
    rest, columns = prefixes.select(firsts).strings(), []
    while any_grouped(rest):
        values, others = split_keys(rest, 1)
        if not values.lengths.all():
            raise BeamcountError("the rows do not all have the same number of groups")
        columns.append(pa.DictionaryArray.from_arrays(runs, texts_of(values)))
        rest = others.strings()
    return columns


def texts_of(values: Spans) -> Strings:
    """The opposite of `as_values`."""
    texts = Spans(values.data, values.starts + 1, values.ends - 1).strings()
    if buffers(texts)[0].min(initial=2) < 2:
        for plain, escaped in reversed(_ESCAPES):
            texts = pc.replace_substring(texts, escaped, plain)
    if (are_objects := values.data[values.starts] == view(OBJECT)).any():
        shown = pc.replace_substring_regex(texts, f"{OBJECT_FOLLOWS}[^{OBJECT_FOLLOWS}]*$", "")
        texts = pc.if_else(are_objects, shown, texts)
    return texts


@kernel
def _pass_values(data: Bytes, starts: Ints, ends: Ints, most: int, cuts: OutInts) -> None:
    for row in range(len(starts)):
        at, left = starts[row], most
        while left and at < ends[row] and data[np.uint64(at)] >= _LOWEST_TAG:
            at, left = min(find(data, at, ends[row], _NUL) + 1, ends[row]), left - 1
        cuts[row] = at
