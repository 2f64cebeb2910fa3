"""The charts, as HTML. Bars need no script. plots.js draws the others from their `data-plot`."""

import html
import itertools
import json
from collections.abc import Sequence
from typing import Any

from . import markup
from .holding import Ranking
from .trends import Lines, in_natural_order

_BARS, _BARS_OF_A_GROUP, _GROUPS, _LINES_AT_FIRST = 20, 8, 12, 5
_MEANINGS = {
    "g2": "g2 is the log-likelihood ratio: the further from 0, the less it looks like chance.",
    "log_ratio": "Each step of log-ratio doubles a key's rate against that of the reference.",
    "tf_idf": "tf-idf is high for a key that is common in its group, and found in few others.",
}

Row = dict[str, Any]


def bars(rows: Sequence[Row], groups: Sequence[str], ranking: Ranking) -> str:
    """`rows` are by group, and then falling."""
    column = ranking.column or ""
    by, note = f"by {markup.heading(column)}", _MEANINGS.get(column, "")
    if not groups:
        if ranking.compares:
            return _figure(f"Both sides, {by}", _sides(rows, ranking, _BARS), note, "wide")
        return _figure(f"The top {len(rows[:_BARS])}, {by}", _bars(rows[:_BARS], column), note)
    runs = itertools.groupby(rows, lambda row: tuple(row[name] for name in groups))
    every = sorted(
        ((group, list(run)) for group, run in runs), key=lambda e: in_natural_order(e[0])
    )
    if len(every) == len(rows) > 1:  # A bar that is alone on its scale would say nothing.
        best = sorted(rows, key=lambda row: -(row[column] or 0))[:_BARS]
        keys_differ = any(row["key"] != best[0]["key"] for row in best)
        names = [*groups, "key"] if keys_differ else groups
        by += "" if keys_differ else f" of “{markup.text(best[0]['key'])}”"
        return _figure(
            f"The top {len(best)} groups, {by}", _bars(best, column, names), note, "wide"
        )
    panels = "".join(
        f"<div><h3>{markup.group(groups, group)}</h3>"
        + (
            _sides(run, ranking, _BARS_OF_A_GROUP)
            if ranking.compares
            else _bars(run[:_BARS_OF_A_GROUP], column)
        )
        + "</div>"
        for group, run in every[:_GROUPS]
    )
    note = f"{note} Each group has its own scale.".strip()
    if len(every) > _GROUPS:
        note += f" These are the first {_GROUPS} of the table's {len(every):,} groups."
    title = f"{'Both sides' if ranking.compares else 'The top'} of each group, {by}"
    layout = "pairs" if ranking.compares else "panels"
    return _figure(title, f'<div class="{layout}">{panels}</div>', note, "wide")


def rank_curve(curve: Sequence[tuple[int, int]]) -> str:
    (_, most), (last, least) = curve[0], curve[-1]
    said = f"Counts fall from {most:,} at rank 1 to {least:,} at rank {last:,}."
    plot = _plot({"kind": "ranks", "points": curve}, said)
    return _figure("Rank against frequency", plot, f"{said} Both scales are logarithmic.")


def trend_lines(lines: Lines, groups: Sequence[str], column: str, *, has_gaps: bool) -> str:
    """With `has_gaps`, a key that has no row in a group may still occur in it."""
    absent = None if has_gaps else 0
    values = [[absent if v is None else v for v in line] for line in lines.values.values()]
    data = {
        "kind": "lines",
        "places": list(lines.places.values()),
        "values": [[v and float(f"{v:.6g}") for v in line] for line in values],
        "figures": [[markup.figure(v) or "no row" for v in line] for line in values],
    }
    keys = "".join(
        f'<label><input type="checkbox"{" checked" * (at < _LINES_AT_FIRST)}>'
        f'<svg aria-hidden="true"><line class="line s{at % 8} d{at // 8}" x2="100%" y1="50%" '
        f'y2="50%"/></svg><span class="key">{markup.text(key)}</span> <b></b></label>'
        for at, key in enumerate(lines.values)
    )
    options = "".join(f"<li>{markup.group(groups, group)}</li>" for group in lines.places)
    over, last = " and ".join(map(markup.text, groups)), len(lines.places) - 1
    what = "Per million" if lines.are_rates else markup.heading(column).capitalize()
    body = (
        _plot(data, "A line for each ticked key. The slider below reads out their values.")
        + f'<ol hidden>{options}</ol><div class="reading"><label><span>Values at <b></b></span>'
        f'<input type="range" max="{last}" value="{last}"></label>'
        f"<fieldset><legend>Keys to draw</legend>{keys}</fieldset></div>"
    )
    notes = [
        "The groups differ in size, so each count is divided by its group's total."
        * lines.are_rates,
        f"A key that has no row in a group {'leaves a gap' if has_gaps else 'is drawn at 0'}.",
        f"Groups with no value or no text are not drawn: {lines.unplaced:,}."
        * bool(lines.unplaced),
    ]
    return _figure(f"{what}, by {over}", body, " ".join(notes).strip(), "wide")


def _sides(rows: Sequence[Row], ranking: Ranking, most: int) -> str:
    if ranking.has_two_ends:
        column = ranking.column or ""
        ours = [row for row in rows if (row[column] or 0) > 0][:most]
        theirs = sorted((r for r in rows if (r[column] or 0) < 0), key=lambda r: r[column])[:most]
        sides = [
            ("More than in the reference", ours, column),
            ("Less than in the reference", theirs, column),
        ]
    else:
        titles = {"count": "Here", "reference": "In the reference"}
        sides = [
            (title, list(rows[:most]), name) for name, title in titles.items() if name in rows[0]
        ]
    scale = max((abs(row[name] or 0) for _, side, name in sides for row in side), default=0)
    halves = "".join(
        f'<div class="side{at}"><p class="side">{title}</p>{_bars(side, name, scale=scale)}</div>'
        for at, (title, side, name) in enumerate(sides)
    )
    return f'<div class="sides">{halves}</div>'


def _bars(
    rows: Sequence[Row], column: str, names: Sequence[str] = ("key",), scale: float = 0
) -> str:
    if not rows:
        return '<p class="note">The result has no such row.</p>'
    scale = scale or max(abs(row[column] or 0) for row in rows) or 1
    items = "".join(
        f'<li><span class="key">{markup.group(names, map(row.__getitem__, names))}</span>'
        '<svg aria-hidden="true">'
        f'<rect class="{"below" if (row[column] or 0) < 0 else "above"}" height="100%" rx="2" '
        f'width="{abs(row[column] or 0) / scale:.1%}"/></svg> '
        f"<span>{markup.figure(row[column])}</span></li>"
        for row in rows
    )
    return f'<ol class="bars">{items}</ol>'


def _plot(data: dict[str, Any], label: str) -> str:
    numbers = html.escape(json.dumps(data, separators=(",", ":")), quote=False)
    return f'<svg class="plot" role="img" aria-label="{label}" data-plot=\'{numbers}\'></svg>'


def _figure(title: str, body: str, note: str = "", kind: str = "half") -> str:
    note = note and f'<p class="note">{note}</p>'
    return f'<section class="card {kind}"><h2>{title}</h2>{body}{note}</section>\n'
