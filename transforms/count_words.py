from collections.abc import Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.typehints.row_type import RowTypeConstraint
from apache_beam.typehints.schemas import named_fields_from_element_type

from .base.errors import BeamcountError, UsageError
from .count_tokens import CountTokens
from .ngrams import NGrams
from .settings.columns import group_columns


class CountWords(beam.PTransform):
    """Takes rows with a schema, and gives rows of the `by` fields, `key` and `count`.

    It is made for Beam YAML: see provider.yaml. `field` names the text, in which null is empty.
    `n` and the other options are those of NGrams.
    """

    def __init__(
        self,
        field: str | Sequence[str],
        by: str | Sequence[str] = (),
        n: int | Sequence[int] = 1,
        memory: int | None = None,
        **options: Any,
    ):
        self._fields, self._by = _names(field), _names(by)
        if not self._fields:
            raise UsageError("`field` must name the field that holds the text")
        if not (isinstance(n, int) or (isinstance(n, list | tuple) and len(n) == 2)):
            raise UsageError(f"`n` takes a number, or the least and the most as [1, 3], not {n}")
        _require_text(options.get("stopwords"), "stopwords")
        _require_text(options.get("map"), "map")
        self._split = NGrams(n if isinstance(n, int) else (n[0], n[1]), **options)
        self._count = CountTokens(memory=memory)

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        try:
            kinds = dict(named_fields_from_element_type(rows.element_type))
        except (TypeError, ValueError):
            raise UsageError("CountWords takes rows with a schema, and these have none") from None
        for name in (*self._fields, *self._by):
            if name not in kinds:
                raise UsageError(f"the rows have no field {name}, only {', '.join(kinds)}")
        named = zip(group_columns(self._by, ("key", "count")), self._by, strict=True)
        columns = {column: kinds[name] for column, name in named}
        # A group travels as its schema encodes it, which Beam can do for a date or a decimal too.
        grouping = RowTypeConstraint.from_fields([(name, kinds[name]) for name in self._by])
        coder = beam.coders.registry.get_coder(grouping) if self._by else None
        schema = RowTypeConstraint.from_fields([*columns.items(), ("key", str), ("count", int)])
        texts = beam.FlatMap(_texts, self._fields, self._by, coder)
        return (
            rows
            | "Texts" >> texts.with_output_types(tuple[str, str] if self._by else str)
            | self._split
            | self._count
            | "Rows" >> beam.Map(_row, tuple(columns), coder).with_output_types(schema)
        )


def _names(given: str | Sequence[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given or ()))


def _require_text(entries: object, option: str) -> None:
    """YAML reads no, on, null and 12 as other things than words."""
    if isinstance(entries, dict):
        entries = list(entries.items())
    for entry in entries if isinstance(entries, list | tuple) else ():
        if isinstance(entry, list | tuple):
            _require_text(entry, option)
        elif not isinstance(entry, str):
            raise UsageError(f"`{option}` holds {entry}: put words such as no, on and 12 in quotes")


def _texts(row: Any, fields: Sequence[str], by: Sequence[str], coder: Any) -> Iterator[Any]:
    group = by and coder.encode(beam.Row(**{name: getattr(row, name) for name in by})).hex()
    for name in fields:
        for text in _strings(getattr(row, name), name):
            yield (group, text) if by else text


def _strings(value: object, name: str) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, bytes):  # As Kafka and Pub/Sub give a raw payload.
        yield value.decode()
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, name)
    elif value is not None:
        raise BeamcountError(f"the field {name} holds {type(value).__name__}, which is not text")


def _row(counted: tuple[Any, int], columns: Sequence[str], coder: Any) -> beam.Row:
    key, count = counted
    if not columns:
        return beam.Row(key=key, count=count)
    values = zip(columns, coder.decode(bytes.fromhex(key[0])), strict=True)
    return beam.Row(**dict(values), key=key[1], count=count)
