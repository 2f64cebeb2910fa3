"""The Beam YAML provider, in pipelines that Beam's own YAML code builds."""

import json
import re
import subprocess
import sys
from decimal import Decimal

import apache_beam as beam
import pytest
import yaml
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.typehints.schemas import named_fields_from_element_type
from apache_beam.utils.timestamp import Timestamp
from apache_beam.yaml.yaml_provider import load_providers, merge_providers
from apache_beam.yaml.yaml_transform import YamlTransform

from tests.support import ROOT

MANUAL = (ROOT / "docs/yaml.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", MANUAL)


def chain(*steps):
    spec = json.dumps({"type": "chain", "input": "input", "transforms": steps})
    providers = merge_providers(load_providers(str(ROOT / "transforms/provider.yaml")))
    return YamlTransform(spec, providers=providers)


def counted(pipeline, rows, **config):
    return pipeline | beam.Create(rows) | chain({"type": "CountWords", "config": config})


def expect(rows, *expected):
    assert_that(rows | "Values" >> beam.Map(tuple), equal_to(expected))


def test_the_manual(tmp_path):
    (tmp_path / "count.yaml").write_text(blocks("yaml")[0])
    _, *arguments = blocks("sh")[0].split()
    run = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    logged = re.findall(r'(?m)^INFO:root:({"port".*)', run.stderr)
    assert sorted(logged) == blocks("json")[0].splitlines()


@pytest.mark.parametrize(
    ("texts", "config", "counts"),
    [
        (["a b a", None, "", "b\na"], {}, {"a": 3, "b": 2}),
        (["é é".encode()], {}, {"é": 2}),
        ([["a b", "c d"], []], {"n": 2}, {"a b": 1, "c d": 1}),
        (["a b a"], {"n": [1, 2]}, {"a": 2, "b": 1, "a b": 1, "b a": 1}),
        (
            ["The ships, the boat."],
            {"tokenizer": "unicode", "case": "fold", "stopwords": "lang:en", "stem": "en"}
            | {"map": {"boat": "ship"}},
            {"ship": 2},
        ),
    ],
)
def test_words_of_a_field(pipeline, texts, config, counts):
    with pipeline:
        rows = counted(pipeline, [beam.Row(text=text) for text in texts], field="text", **config)
        assert named_fields_from_element_type(rows.element_type)[0] == ("key", str)
        expect(rows, *counts.items())


def test_groups_keep_their_types(pipeline):
    day, price = Timestamp(86_400), Decimal("1.5")
    rows = [
        beam.Row(key=key, year=year, day=day, price=price, title="a", text="a b")
        for key, year in [("x", 2020), ("x", 2020), (None, 2021)]
    ]
    by = ["key", "year", "day", "price"]
    with pipeline:
        rows = counted(pipeline, rows, field=["title", "text"], by=by)
        names = [name for name, _ in named_fields_from_element_type(rows.element_type)]
        assert names == ["by_key", "year", "day", "price", "key", "count"]
        expect(
            rows | beam.Reshuffle(),  # Through the schema's coder.
            ("x", 2020, day, price, "a", 4),
            ("x", 2020, day, price, "b", 2),
            (None, 2021, day, price, "a", 2),
            (None, 2021, day, price, "b", 1),
        )


@pytest.mark.parametrize(
    ("windowing", "counts"),
    [
        (None, [("a", 2, 0), ("b", 1, 0), ("a", 1, 60)]),
        ({"type": "sessions", "gap": "20s"}, [("a", 1, 1), ("a", 2, 50), ("b", 1, 50)]),
    ],
)
def test_windows(pipeline, windowing, counts):
    count, extract = yaml.safe_load(blocks("yaml")[1])
    count["windowing"] = windowing or count["windowing"]
    count["config"]["by"] = "port"
    stamp = {"type": "AssignTimestamps", "config": {"timestamp": "at", "language": "python"}}
    logs = [beam.Row(port=7, at=at, log=log) for at, log in [(1, "a"), (50, "a b"), (61, "a")]]
    with pipeline:
        rows = pipeline | beam.Create(logs) | chain(stamp, count, extract)
        expect(rows, *((7, key, count, Timestamp(start)) for key, count, start in counts))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"field": "body"}, "no field body, only text, year"),
        ({"field": "text", "by": "month"}, "no field month"),
        ({"field": "year"}, "year holds int"),
        ({"field": []}, "`field` must name"),
        ({"field": "text", "n": "1-3"}, r"as \[1, 3\]"),
        ({"field": "text", "cse": "fold"}, "`cse` has no meaning"),
        ({"field": "text", "stopwords": ["yes", False]}, "in quotes"),
    ],
)
def test_mistakes_are_named(pipeline, config, message):
    with pytest.raises(Exception, match=message), pipeline:
        counted(pipeline, [beam.Row(text="a", year=2020)], **config)
