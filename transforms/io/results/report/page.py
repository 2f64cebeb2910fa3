"""Fills in page.html."""

import base64
import hashlib
import html
import json
import re
from collections import Counter
from collections.abc import Sequence
from importlib import resources
from string import Template

import pyarrow as pa

from ...readers.remarks import sentences
from ..formats import Shape, is_text
from . import markup
from .charts import Row
from .holding import Ranking, TopRows, kind_of

_DIGITS = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_TABLES = {"match": "Occurrences", "share": "Overlap", "value": "Statistics"}  # By a column.
_STUDIES = {"comparison": "Comparison", "pairs": "Collocations", "neighbours": "Collocations"}
_NOUNS = {"chars": "characters", "comparison": "words", "": "keys"}


def are_counts(shape: Shape) -> bool:
    return shape.ranked_by is not None and kind_of(shape) not in _STUDIES


def page(shape: Shape, top: TopRows, rows: Sequence[Row], charts: str) -> str:
    style, script = _file("page.css"), _file("table.js") + _file("plots.js")
    return Template(_file("page.html")).substitute(
        style=style,
        style_digest=_digest(style),
        script=script,
        script_digest=_digest(script),
        title=_title(shape),
        totals=_totals(shape, top),
        remarks=_remarks(shape),
        charts=charts,
        held=_held(shape, top, rows),
        headings=_headings(shape, top.ranking),
        rows="\n".join(_row(row, shape.schema) for row in rows),
        settings=_settings(shape),
    )


def _file(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _noun(shape: Shape) -> str:
    keys = shape.summary.keys
    kind = str(keys.get("unit", kind_of(shape)))
    noun = _NOUNS.get(kind, kind)
    return html.escape("n-grams" if noun == "words" and "n" in keys else noun)


def _title(shape: Shape) -> str:
    if shape.ranked_by is None:
        return next((_TABLES[n] for n in shape.schema.names[::-1] if n in _TABLES), "Rows")
    return _STUDIES.get(kind_of(shape), f"Counts of {_noun(shape)}")


def _totals(shape: Shape, top: TopRows) -> str:
    summary, has_keys = shape.summary, shape.ranked_by is not None
    totals = {
        f"{_noun(shape)} counted": has_keys and summary.totals.sum,
        "groups": shape.groups and "key" in shape.schema.names and summary.totals.prefixes().size,
        "rows before trimming": has_keys and summary.distinct > top.seen and summary.distinct,
    }
    shown = {name: n for name, n in totals.items() if n}
    shown[f"row{'s' * (top.seen != 1)} in the result"] = top.seen
    return "".join(f"<div><dt>{name}</dt><dd>{n:,}</dd></div>" for name, n in shown.items())


def _remarks(shape: Shape) -> str:
    remarks = shape.summary.remarks.items()
    safe = Counter({(kind, markup.without_secrets(name)): n for (kind, name), n in remarks})
    items = "".join(f"<li>{markup.text(sentence, None)}</li>" for sentence in sentences(safe))
    return items and f'<section class="card remarks"><h2>Left out</h2><ul>{items}</ul></section>'


def _held(shape: Shape, top: TopRows, rows: Sequence[Row]) -> str:
    if len(rows) == top.seen:
        whole = {0: "The result has no rows.", 1: "This page holds the result's one row."}
        return whole.get(top.seen, f"This page holds all {top.seen:,} rows.")
    column, share = top.ranking.column, f"{len(rows):,} of {top.seen:,} rows"
    which = f"the first {share}"
    if column:
        which = f"the top {share}, by {markup.heading(column)}"
        which += ", from both ends" * top.ranking.has_two_ends
        which += ", taken from each group in turn" * bool(shape.groups and shape.ranked_by)
    return f"This page holds {which}. For all of them, write CSV or Parquet."


def _headings(shape: Shape, ranking: Ranking) -> str:
    cells = []
    for at, field in enumerate(shape.schema):
        name = markup.text(field.name) if at < shape.groups else markup.heading(field.name)
        is_sorted = field.name == ranking.column and not shape.groups
        order = ' aria-sort="descending"' * is_sorted
        cells.append(f'<th scope="col"{_class(field)}{order}><button>{name}</button></th>')
    return "".join(cells)


def _class(field: pa.Field) -> str:
    if not is_text(field.type):
        return ' class="number"'
    return f' class="{field.name}"' if field.name in ("left", "match") else ""


def _row(row: Row, schema: pa.Schema) -> str:
    return f"<tr>{''.join(_cell(row[field.name], field) for field in schema)}</tr>"


def _cell(value: str | float | None, field: pa.Field) -> str:
    if isinstance(value, str) and not is_text(field.type) and _DIGITS.fullmatch(value):
        whole, point, fraction = value.partition(".")
        return f"<td{_class(field)}>{int(whole):,}{point}{fraction}</td>"
    if isinstance(value, str):
        is_context = field.name in ("left", "right") and not value
        return f"<td{_class(field)}>{'' if is_context else markup.cell(field.name, value)}</td>"
    if field.name == "line":  # As an editor takes it.
        return f"<td{_class(field)}>{value}</td>"
    exact = f' title="{value!r}"' * isinstance(value, float)
    return f"<td{_class(field)}{exact}>{markup.figure(value)}</td>"


def _settings(shape: Shape) -> str:
    settings = sorted((shape.summary.reading | shape.summary.keys).items())
    values = ((name, json.dumps(v, ensure_ascii=False, sort_keys=True)) for name, v in settings)
    listed = "".join(
        f"<div><dt>{markup.text(name)}</dt>"
        f"<dd>{markup.text(markup.without_secrets(value), None)}</dd></div>"
        for name, value in values
    )
    command = (
        shape.command and f'<p class="command"><code>{markup.command(shape.command)}</code></p>'
    )
    listed = listed and f'<dl class="settings">{listed}</dl>'
    return command + listed or '<p class="note">These rows came with no settings.</p>'
