"""A step between two of ours changes no answer. Where it would, the pipeline is refused."""

import typing

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.typehints import TypeCheckError

from beamcount import transforms as bc
from tests.support import joined_parts, write_files


def same():
    return beam.Map(lambda element: element)


def chained(pipeline, folder, *steps):
    write_files(folder, {"a": "the fox the\nfox"})
    found = pipeline | bc.ReadText(folder / "a")
    for number, step in enumerate(steps):
        found |= str(number) >> step
    return found


def rates():
    return bc.Score("per-million")


@pytest.mark.parametrize(
    "steps",
    [
        lambda: [bc.Tokenize(), same(), bc.CountTokens(docs=True)],
        lambda: [
            bc.Tokenize(),
            beam.Reshuffle(),
            bc.FilterBySideInput(["x"]),
            bc.CountTokens(docs=True),
        ],
        lambda: [bc.Tokenize(stopwords=["the"]), same(), bc.CountTokens(), rates()],
        lambda: [bc.Tokenize(stopwords=["the"]), bc.CountTokens(), same(), rates()],
        lambda: [bc.NGrams((1, 2)), bc.CountTokens(), same(), bc.SumCounts(), rates()],
        lambda: [bc.Tokenize(), same(), bc.FilterBySideInput(["x"]), bc.CountTokens(), rates()],
        lambda: [bc.Tokenize(), bc.NGrams(2)],
        lambda: [bc.Tokenize(), same(), bc.FindPhrases(["the fox"])],
        lambda: [same(), bc.SplitKeywords()],
        lambda: [same(), bc.DescribeText()],
    ],
)
def test_refused_when_built_with_what_to_write(steps, pipeline, tmp_path):
    with pytest.raises(bc.UsageError, match=r"Detach\(\)"):
        chained(pipeline, tmp_path, *steps())


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (
            lambda: [same(), bc.Tokenize(), bc.CountTokens(docs=True)],
            [("the", 2, 1), ("fox", 2, 2)],
        ),
        (
            lambda: [bc.Tokenize(), bc.Detach(), bc.CountTokens(docs=True)],
            [("the", 2, 2), ("fox", 2, 2)],
        ),
        (
            lambda: [bc.Tokenize(), same(), bc.CountTokens(), same(), rates()],
            [("the", 5e5), ("fox", 5e5)],
        ),
        (lambda: [bc.Tokenize(stopwords=["the"]), bc.CountTokens(), rates()], [("fox", 5e5)]),
        (
            lambda: [bc.Tokenize(stopwords=["the"]), bc.CountTokens(), bc.Detach(), rates()],
            [("fox", 1e6)],
        ),
        (
            lambda: [bc.Tokenize(), bc.CountTokens(), bc.FilterBySideInput(["fox"]), rates()],
            [("fox", 5e5)],
        ),
        (lambda: [bc.SplitKeywords(), bc.Bigrams()], ["the fox", "fox the"]),
    ],
)
def test_what_is_not_refused(steps, expected, pipeline, tmp_path):
    with pipeline:
        assert_that(chained(pipeline, tmp_path, *steps()), equal_to(expected))


@pytest.mark.parametrize(
    ("elements", "verb"),
    [
        *(([1], verb) for verb in (bc.Tokenize, bc.Bigrams, bc.CountTokens, bc.CountChars)),
        *(([b"x"], verb) for verb in (bc.SplitKeywords, bc.SplitChars, bc.DescribeText)),
        ([("x", 1)], bc.Tokenize),
        (["x"], bc.SumCounts),
        ([("x", 1.5)], lambda: bc.WriteCounts("out")),
        ([1], lambda: bc.FilterBySideInput(["x"])),
    ],
)
def test_a_wrong_element_is_refused_when_built(elements, verb, pipeline):
    with pytest.raises(TypeCheckError):
        pipeline | beam.Create(elements) | verb()


class Shelf(typing.NamedTuple):
    room: str
    number: int


@pytest.mark.parametrize(
    "groups",
    [["a", "a\0", "", "\1"], [1, 10, -1], [("a", 1), ("a", None)], [("a",)], [Shelf("a", 1)]],
)
def test_groups_of_any_type_come_back_as_plain_beam_gives_them(groups, pipeline):
    lines = [(group, "x y x") for group in groups]
    with pipeline:
        elements = pipeline | beam.Create(lines)
        words = elements | bc.Tokenize()
        counts = [((group, word), n) for group in groups for word, n in (("x", 2), ("y", 1))]
        checks = [
            (words, [(group, word) for group in groups for word in "xyx"]),
            (words | bc.CountTokens(), counts),
            (
                words | "Again" >> (same() | bc.CountTokens() | "Rows" >> same() | bc.SumCounts()),
                counts,
            ),
            (
                words | "Kept" >> (same() | bc.FilterBySideInput(["y"])),
                [(group, "y") for group in groups],
            ),
            (elements | bc.CountChars(), [(group, 5) for group in groups]),
            (
                elements | bc.DescribeText() | beam.MapTuple(lambda g, s: (g, s.words)),
                [(g, 3) for g in groups],
            ),
        ]
        for number, (found, expected) in enumerate(checks):
            assert_that(found, equal_to(expected), label=str(number))


def test_groups_from_python_are_written_as_text(pipeline, tmp_path):
    with pipeline:
        counts = pipeline | beam.Create([((2020, None), "x")]) | bc.Tokenize() | bc.CountTokens()
        counts | bc.WriteCounts(tmp_path / "out", format="csv", by=("year", "key"))
    assert (
        joined_parts(tmp_path / "out").decode() == '\ufeffyear,by_key,key,count\n"2020","","x",1\n'
    )
