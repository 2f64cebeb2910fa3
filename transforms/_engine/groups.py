"""Groups as Python has them, and as the prefixes that tables keep."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, TypeAlias

import apache_beam as beam
import numpy as np
import pyarrow as pa

from ..kernels.table import groups
from ..kernels.table.joining import concatenate
from ..kernels.table.tables import changes
from ..kernels.text.spans import Spans, Strings

Key: TypeAlias = str | tuple[object, str]  # A string, or a group and a string.
KEY_TYPE = beam.typehints.Union[str, tuple[Any, str]]

_CODER = beam.coders.FastPrimitivesCoder().as_deterministic_coder("a group")


def as_keys(elements: Sequence[Key]) -> Strings:
    if not (elements and isinstance(elements[0], tuple)):
        return pa.array(elements, pa.large_string())
    their_groups, strings = zip(*elements, strict=True)
    prefixes, words = as_prefixes(their_groups), pa.array(strings, pa.large_string())
    return concatenate(Spans.of(prefixes), Spans.of(words)).strings()


def as_prefixes(their_groups: Sequence[object]) -> pa.LargeBinaryArray:
    runs = ((_prefix(group), len(list(run))) for group, run in itertools.groupby(their_groups))
    return pa.array([prefix for prefix, size in runs for _ in range(size)], pa.large_binary())


def as_elements(keys: Strings) -> list[Key]:
    if not groups.any_grouped(keys):
        return keys.to_pylist()
    prefixes, words = groups.split_keys(keys)
    firsts = changes(prefixes)
    distinct = prefixes.select(firsts).strings().view(pa.large_binary()).to_pylist()
    runs = map(itertools.repeat, map(_group, distinct), np.diff(firsts, append=len(keys)).tolist())
    return list(zip(itertools.chain.from_iterable(runs), words.strings().to_pylist(), strict=True))


def key_type(element_type: Any) -> Any:
    """The type of the keys that come from lines of this type."""
    if hasattr(element_type, "tuple_types"):
        return beam.typehints.Tuple[element_type.tuple_types[0], str]
    return str if element_type is str else beam.typehints.Any


def _prefix(group: object) -> bytes:
    return b"".join(map(_value, group if type(group) is tuple and len(group) > 1 else [group]))


def _value(value: object) -> bytes:
    if isinstance(value, str):
        return groups.one_value(groups.STRING, value)
    shown, encoded = "" if value is None else value, _CODER.encode(value).hex()
    return groups.one_value(groups.OBJECT, f"{shown}{groups.OBJECT_FOLLOWS}{encoded}")


@functools.lru_cache(maxsize=1024)
def _group(prefix: bytes) -> object:
    values = tuple(map(_python_value, prefix.split(b"\0")[:-1]))
    return values[0] if len(values) == 1 else values


def _python_value(value: bytes) -> object:
    text = groups.text_of(value)
    if value.startswith(groups.STRING):
        return text
    return _CODER.decode(bytes.fromhex(text.rpartition(groups.OBJECT_FOLLOWS)[2]))
