"""The HTML report: what its file holds, and how it behaves in Chromium."""

import io
import json
import random
import re
import shlex
import subprocess
from collections import Counter
from itertools import pairwise

import pyarrow as pa
import pytest
from resiliparse.parse.html import HTMLTree
from selenium.webdriver import ActionChains, Keys

from beamcount.pipelines import words
from beamcount.transforms.io.results.formats import Shape, html
from beamcount.transforms.io.results.report import holding
from beamcount.transforms.io.results.summary import Summary
from beamcount.transforms.kernels.table.totals import Totals
from tests.browser import chromium, show
from tests.cases import rows_of
from tests.support import write_files

TEXT, COUNT = pa.large_string(), pa.int64()
MARKUP = "</script><img/src=x>"
POSTS = [
    {"year": 2019, "town": "Hull", "text": "tide tide sea fog"},
    {"year": 2020, "town": "Leith", "text": f"tide sea sea sea sea שלום! {MARKUP} {'x' * 300}"},
    {"year": 2024, "town": MARKUP, "text": "sea fog"},
    {"year": 2024, "town": "Hull"},
]
JOBS = {
    "words": "words posts.jsonl --field text",
    "years": "words posts.jsonl --field text --by year",
    "towns": "words posts.jsonl --field text --by town",
    "compare": "compare coast --with inland",
    "against the rest": "compare posts.jsonl --field text --by town",
    "collocations": "collocations coast",
    "near": "collocations coast --of the",
    "sizes": "chars posts.jsonl --field text --by year",
    "find": "find coast --of ship --context 2",
    "stats": "stats coast",
    "nothing": "words coast --min-count 99",
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    texts = {"coast": "sea sea sea sea the the ship", "inland": "the the the the farm farm sea"}
    write_files(folder, texts | {"posts.jsonl": "\n".join(map(json.dumps, POSTS))})
    for name, arguments in JOBS.items():
        rows_of(f"{arguments} -o '{name}.html'", folder)
    return {name: folder / f"{name}.html" for name in JOBS}


class Page:
    def __init__(self, source):
        self.source = source if isinstance(source, str) else source.read_text(encoding="utf-8")
        self._tree = HTMLTree.parse(self.source)

    def all(self, selector):
        return self._tree.document.query_selector_all(selector)

    def texts(self, selector):
        return [node.text for node in self.all(selector)]

    @property
    def rows(self):
        return [[cell.text for cell in row.child_nodes] for row in self.all("tbody tr")]

    @property
    def plots(self):
        return [json.loads(plot["data-plot"]) for plot in self.all(".plot")]


def written(
    rows,
    columns=None,
    *,
    groups=0,
    cuts=(),
    ranked_by="count",
    command="",
    trimmed=False,
    **summary,
):
    """A page from the writer itself, given the rows in ranges that end at `cuts`."""
    names = [f"group{at}" for at in range(groups)]
    schema = pa.schema(columns or dict.fromkeys([*names, "key"], TEXT) | {"count": COUNT})
    shape = Shape(schema, groups, Summary(**summary), ranked_by, trimmed=trimmed, command=command)
    table = pa.RecordBatch.from_pylist(
        [dict(zip(schema.names, r, strict=True)) for r in rows], schema
    )
    ranges = (table[start:end] for start, end in pairwise([0, *cuts, len(rows)]))
    html.write(file := io.BytesIO(), (html.encode(part, shape) for part in ranges), shape)
    return Page(file.getvalue().decode())


def by_group(rows, **options):
    sizes = Counter()
    for group, _, count in rows:
        sizes[group] += count
    columns = {"groups": [list(sizes)], "n": [1] * len(sizes), "count": list(sizes.values())}
    return written(sorted(rows), groups=1, totals=Totals.from_json(columns), **options)


def test_counts(reports):
    page = Page(reports["words"])
    assert page.texts(".totals dd") == ["14", "6"]
    assert page.rows[:3] == [["sea", "6"], ["tide", "3"], ["fog", "2"]]
    assert page.texts(".bars li")[:2] == ["sea 6", "tide 3"]
    assert page.plots[0]["points"] == [[1, 6], [2, 3], [3, 2], [4, 1], [5, 1], [6, 1]]
    assert page.texts(".remarks li") == ["1 record had no field text"]
    assert page.texts("#held") == ["This page holds all 6 rows."]


def test_the_command_repeats_the_run(reports):
    page = reports["compare"]
    (command,), before = Page(page).texts(".command"), Page(page).rows
    page.unlink()
    rows_of(command.removeprefix("beamcount "), page.parent)
    assert Page(page).rows == before and len(before) == 4


def test_each_job_has_its_chart(reports):
    years, compare = Page(reports["years"]), Page(reports["compare"])
    assert years.texts("fieldset .key")[:2] == ["sea", "tide"]
    assert years.plots[0]["places"] == [2019, 2020, 2024]
    assert years.plots[0]["values"][:2] == [[250e3, 500e3, 500e3], [500e3, 125e3, 0]]
    assert compare.texts(".side0 .key") == ["sea", "ship"]
    assert compare.texts(".side1 .key") == ["farm", "the"]
    assert Page(reports["towns"]).texts("h3") == [MARKUP, "Hull", "Leith"]
    assert len(Page(reports["against the rest"]).all(".sides")) == 3
    assert "sea sea" in Page(reports["collocations"]).texts(".bars .key")
    assert Page(reports["near"]).texts("h1, .side") == ["Collocations"]
    assert Page(reports["sizes"]).texts(".bars li")[1:] == ["2019 17", "2024 7"]
    assert Page(reports["sizes"]).plots[0]["values"][0][::2] == [17, 7]
    assert Page(reports["find"]).rows == [["coast", "1", "the the", "ship", ""]]
    assert ["words", "7"] in Page(reports["stats"]).rows
    assert Page(reports["nothing"]).texts("#held") == ["The result has no rows."]
    assert [name for name in JOBS if Page(reports[name]).plots] == ["words", "years", "sizes"]
    assert [name for name in JOBS if not Page(reports[name]).all(".bars")] == list(JOBS)[-3:]


def test_from_python_it_lists_the_settings(tmp_path):
    write_files(tmp_path, {"a": "Sea sea"})
    words.run(tmp_path / "a", tmp_path / "a.html", case="fold")
    page = Page(tmp_path / "a.html")
    assert 'case"fold"' in page.texts(".settings div") and page.rows == [["sea", "2"]]


@pytest.mark.parametrize("seed", range(30))
def test_the_rows_are_the_best_of_each_group_in_turn(seed, monkeypatch):
    monkeypatch.setattr(holding, "MAX_ROWS", 12)
    chance, compares = random.Random(seed), seed % 2
    groups, size = chance.choice([1, 3, 20]), chance.randrange(13, 150)
    rows = sorted(
        (f"g{chance.randrange(groups)}", f"k{at}", float(chance.randint(-9, 9)))
        for at in range(size)
    )
    weight, taken, turns = abs if compares else float, Counter(), {}
    for row in sorted(rows, key=lambda row: -weight(row[2])):
        queue = row[0], compares and row[2] < 0
        turns[row], taken[queue] = taken[queue], taken[queue] + 1
    best = sorted(rows, key=lambda row: (turns[row], -weight(row[2])))[:12]

    columns = {"group": TEXT, "key": TEXT, "log_ratio": pa.float64()}
    how = {"groups": 1, "ranked_by": "g2", "keys": {"kind": "comparison" if compares else "pairs"}}
    page = written(rows, columns, **how)
    assert sorted(row[1] for row in page.rows) == sorted(row[1] for row in best)
    assert f"the top 12 of {size} rows" in page.texts("#held")[0]
    cuts = sorted(chance.choices(range(size), k=8))
    assert written(rows, columns, cuts=cuts, **how).source == page.source


def test_charts_know_the_rows_that_the_table_lacks(monkeypatch):
    monkeypatch.setattr(holding, "MAX_ROWS", 2)
    rows = [("1990", "oak", 9), ("1990", "elm", 1), ("1991", "oak", 3), ("1991", "elm", 7)]
    page = by_group(rows, cuts=[1, 3])
    assert page.rows == [["1990", "oak", "9"], ["1991", "elm", "7"]]
    assert page.plots[0]["values"] == [[9, 3], [1, 7]]  # Groups of one size need no rates.
    page = written([("a", 1), ("b", 5), ("c", 1), ("d", 3), ("e", 0)], cuts=[2])
    assert page.plots[0]["points"] == [[1, 5], [2, 3], [3, 1], [4, 1]]


def test_a_row_that_was_trimmed_is_a_gap():
    rows = [("1990", "oak", 5), ("1991", "elm", 5)]
    assert by_group(rows).plots[0]["values"] == [[5, 0], [0, 5]]
    assert by_group(rows, trimmed=True).plots[0]["values"] == [[5, None], [None, 5]]


@pytest.mark.parametrize(
    ("groups", "in_order"),
    [
        ("-5 2 9.5 10", True),
        ("2023-12 2024-01 2024-03", True),
        ("2024-02-28 2024-03-01", True),
        ("2023-Q4 2024-Q1", True),
        ("talks/1789-b.txt talks/1793-a.txt", True),
        ("ch2 ch10", True),
        ("de en", False),
        ("2020 unknown", False),
        ("2020", False),
    ],
)
def test_which_groups_have_an_order(groups, in_order):
    page = by_group([(group, "a", 1) for group in ["", *groups.split()]])
    assert page.texts("ol[hidden] li") == groups.split() * in_order
    assert ("are not drawn: 1" in page.source) == in_order


def test_the_bars_of_groups_go_by_number():
    page = by_group([(group, key, 1) for group in ("ch10", "ch9") for key in "ab"])
    assert page.texts("h3") == ["ch9", "ch10"]


def test_rows_with_no_ranking_stay_in_order(monkeypatch):
    monkeypatch.setattr(holding, "MAX_ROWS", 2)
    columns = {"file": TEXT, "line": COUNT, "left": TEXT, "match": TEXT}
    rows = [("b", 1000, "", "x"), ("a", 2, "y", "x"), ("c", 3, "z", "x")]
    page = written(rows, columns, groups=2, ranked_by=None, cuts=[1])
    assert page.rows == [["b", "1000", "", "x"], ["a", "2", "y", "x"]]
    assert "the first 2 of 3 rows" in page.texts("#held")[0] and not page.all("svg")


def test_an_overlap_keeps_the_tests_that_leaked(monkeypatch):
    monkeypatch.setattr(holding, "MAX_ROWS", 2)
    rows = [("a", 1, 0.0), ("a", 2, 0.5), ("a", 3, 0.0), ("a", 4, 1.0)]
    columns = {"file": TEXT, "line": COUNT, "share": pa.float64()}
    page = written(rows, columns, groups=2, ranked_by=None)
    assert page.rows == [["a", "2", "0.500"], ["a", "4", "1.00"]] and not page.all("svg")


def test_text_stays_text():
    odd = f"\"'{MARKUP}$rows"
    everywhere = {"remarks": Counter({("links", odd): 1}), "reading": {odd: odd}}
    rows = [(f"1{odd}", odd, 1), (f"2{odd}", odd, 1)]
    page = by_group(rows, command=shlex.join(["beamcount", odd]), **everywhere)
    assert page.plots and "<img" not in page.source and page.source.count("</script") == 1
    assert page.rows[0] == [f"1{odd}", odd, "1"]
    assert "<img" not in written([], {odd: TEXT, "key": TEXT, "count": COUNT}, groups=1).source

    shown = {"a\u202eb\0": "aU+202EbU+0000", " ": "U+0020", "": "empty", "a\u200cb": "a\u200cb"}
    shown["x" * 1200] = "x" * 1000 + "200 more"
    assert written([(key, 1) for key in shown]).texts("td:first-child") == list(shown.values())


def test_a_shell_reads_the_command_as_it_was_given():
    given = ["a b", "it's", "\t\n", "\u202e$HOME", "\udcff", "שלום"]
    (command,) = written([], command=shlex.join(["printf", "%s|", *given])).texts(".command")
    printed = subprocess.run(["bash", "-c", command], capture_output=True, check=True).stdout
    assert printed.decode(errors="surrogateescape") == "|".join([*given, ""])


@pytest.mark.parametrize(
    "url", ["hdfs://ann:hunter2@host/a", "s3://ann:x@ hunter2@host", "s3://host/a?X-Token=hunter2"]
)
def test_passwords_are_taken_out(url):
    page = written(
        [(url, "a", 1)],
        {"file": TEXT, "key": TEXT, "count": COUNT},
        groups=1,
        command=shlex.join(["beamcount", f"--with={url}"]),
        remarks=Counter({("links", url): 1}),
        reading={"where": [url]},
    )
    assert "hunter2" not in page.source and page.source.count("host") >= 4


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as driver:
        yield driver


def seen(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
    return browser.execute_script(script, selector)


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def tab_to(browser, name):
    for _ in range(40):
        press(browser, Keys.TAB)
        if browser.switch_to.active_element.accessible_name.startswith(name):
            return browser.switch_to.active_element
    raise AssertionError(f"the keyboard never reached {name}")


def luminance(colour):
    parts = (int(part) / 255 for part in re.findall(r"\d+", colour)[:3])
    linear = (p / 12.92 if p < 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.browser
@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (320, "dark")])
@pytest.mark.parametrize("name", JOBS)
def test_every_page_fits_and_can_be_read(browser, reports, name, width, scheme):
    show(browser, reports[name], width, scheme)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    assert not browser.execute_script("return performance.getEntriesByType('resource')")
    card = browser.find_element("css selector", ".card").value_of_css_property("background-color")
    assert (luminance(card) < 0.5) == (scheme == "dark")
    for element in browser.find_elements("css selector", "h2, .note, .side, .brand"):
        dark, light = sorted(map(luminance, (card, element.value_of_css_property("color"))))
        assert (light + 0.05) / (dark + 0.05) >= 4.5
    for element in browser.find_elements("css selector", "input, button, .plot, table"):
        assert element.accessible_name or not element.is_displayed()
    for line in browser.find_elements("css selector", ".plot .line:not(.dots)"):
        assert line.rect["width"] > 100


@pytest.mark.browser
def test_the_page_may_load_nothing(browser, reports):
    show(browser, reports["words"])
    refused = browser.execute_async_script(
        """document.addEventListener("securitypolicyviolation", e => arguments[1](e.blockedURI));
        new Image().src = arguments[0];""",
        reports["stats"].as_uri(),
    )
    assert refused == "file" and browser.get_log("browser")


@pytest.mark.browser
def test_the_table_by_keyboard(browser, tmp_path):
    rows = [("big", 2**53), ("bigger", 2**53 + 1), *((f"Word{n}", n) for n in range(1, 151))]
    (page := tmp_path / "page.html").write_text(written(rows).source, encoding="utf-8")
    show(browser, page)
    assert seen(browser, "tbody td")[:2] == ["bigger", "9,007,199,254,740,993"]
    assert seen(browser, "#status") == ["Showing 100 of 152"]
    tab_to(browser, "Show more")
    press(browser, Keys.ENTER)
    assert len(seen(browser, "tbody tr")) == 152
    tab_to(browser, "count")
    press(browser, Keys.ENTER)
    assert seen(browser, "[aria-sort=ascending]") == ["count"]
    keys = seen(browser, "td:first-child")
    assert keys[:2] + keys[-2:] == ["Word1", "Word2", "big", "bigger"]
    tab_to(browser, "Search")
    press(browser, "wORD15")
    assert seen(browser, "td:first-child") == ["Word15", "Word150"]
    assert seen(browser, "#status") == ["Showing 2 of 2 that match"]


@pytest.mark.browser
def test_the_lines_by_keyboard(browser, reports):
    show(browser, reports["years"])
    slider = tab_to(browser, "Values at")
    press(browser, Keys.HOME)
    assert slider.get_attribute("aria-valuetext").startswith(
        "2019: sea 250,000.00, tide 500,000.00"
    )
    assert len(seen(browser, ".plot .dots")) == 5
    tab_to(browser, "sea")
    press(browser, Keys.SPACE)
    assert len(seen(browser, ".plot .dots")) == 4


@pytest.mark.browser
def test_right_to_left_keys_read_from_the_right(browser, reports):
    show(browser, reports["words"])
    key = browser.find_element("xpath", "//td/bdi[. = 'שלום!']")
    assert key.value_of_css_property("direction") == "rtl"
    assert key.value_of_css_property("unicode-bidi") == "isolate"
