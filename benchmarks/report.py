"""Turns timings into the full tables, and the chart of docs/performance.md."""

from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure

from benchmarks import cases
from benchmarks.timing import Timing

Results = dict[str, dict[str, Timing]]

_PEERS = {"clickhouse": "ClickHouse", "duckdb": "DuckDB", "polars": "Polars"}
_COLOURS = {"command": "#0b6e4f", "clickhouse": "#e0a100", "duckdb": "#8d99ae"}


def write(results: Results, folder: Path) -> None:
    large = {case.name: results[case.name] for case in cases.LARGE if case.name in results}
    small = {case.name: results[case.name] for case in cases.SMALL if case.name in results}
    others = [
        [name, who, f"{timing.seconds:.2f}", f"{timing.megabytes:,.2f}"]
        for name, timings in results.items()
        for who, timing in timings.items()
        if name not in large | small
        or who not in ("command", "transforms", cases.ONE_WORKER, *_PEERS)
    ]
    tables = (
        _comparison(large),
        _comparison(small),
        _scaling(large, results.get("start-up", {}).get("one word", Timing(0, 0, 0)).seconds),
        _table(["Case", "Of", "Seconds", "MB, or shuffled per MB"], others),
    )
    (folder / "figures.md").write_text("\n".join(tables))
    _chart({name: row for name, row in large.items() if "clickhouse" in row}, folder / "chart.svg")


def _comparison(results: Results) -> str:
    peers = [peer for peer in _PEERS if any(peer in timings for timings in results.values())]
    rows = []
    for name, timings in results.items():
        ours, own = timings["command"], timings.get("transforms")
        theirs = [timings[peer].seconds for peer in peers if peer in timings]
        rows.append(
            [
                name,
                *(_cell(timings.get(who)) for who in ("command", *peers)),
                f"{min(theirs) / ours.seconds:.2f}" if theirs else "",
                f"{own.seconds / ours.seconds:.2f}" if own else "",
                f"{ours.one_core:.0%}",
            ]
        )
    return _table(["Case", "beamcount", *map(_PEERS.get, peers), "Speed", "Own", "One core"], rows)


def _scaling(results: Results, start_up: float) -> str:
    rows = []
    for name, timings in results.items():
        if cases.ONE_WORKER in timings:
            one, all_cores = timings[cases.ONE_WORKER], timings["command"]
            gain = (one.seconds - start_up) / (all_cores.seconds - start_up)
            rows.append([name, _cell(one), _cell(all_cores), f"{gain:.2f}"])
    return _table(["Case", "One worker", "All cores", "Gain"], rows)


def _cell(timing: Timing | None) -> str:
    return f"{timing.seconds:.2f} ({timing.megabytes:,.0f})" if timing else ""


def _table(header: list, rows: list[list[str]]) -> str:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _chart(results: Results, path: Path) -> None:
    rcParams["svg.fonttype"] = "none"
    figure = Figure(figsize=(9, 1 + 0.36 * len(results)), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for panel, field, label in zip(
        panels, ("seconds", "megabytes"), ("Seconds", "Peak anonymous MB"), strict=True
    ):
        for slot, (who, colour) in enumerate(_COLOURS.items()):
            found = {at: row[who] for at, row in enumerate(results.values()) if who in row}
            places, sizes = (
                [at + 0.27 * (slot - 1) for at in found],
                [getattr(t, field) for t in found.values()],
            )
            panel.barh(places, sizes, 0.27, color=colour, label=_PEERS.get(who, "beamcount"))
        panel.set_xlabel(f"{label} (shorter is better)")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks(range(len(results)), list(results))
    panels[0].set_ylim(len(results) - 0.4, -0.6)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.savefig(path, metadata={"Date": None})
