"""find, overlap and the words near a phrase, against plain Python."""

import re
from dataclasses import replace
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from beamcount.transforms import FindInContext, Neighbours
from beamcount.transforms.kernels.keys import concordance
from beamcount.transforms.kernels.keys.entries import cut
from beamcount.transforms.kernels.keys.grouping import DocumentReader
from beamcount.transforms.kernels.keys.wordlist import WordList, as_strings
from beamcount.transforms.kernels.text.units import Text
from tests import reference, strategies
from tests.support import run_job, scaled_down

# Each way to write a word, and what it is once case, form and accents are gone.
WRITTEN = {
    "a": "a",
    "A": "a",
    "b": "b",
    "Ｂ": "b",
    "á": "a",
    "a\u0301": "a",
    "c\xadd": "cd",
    "ß": "ss",
}
GAPS = [" ", " ", " ", "  ", ", ", "\t", "\xa0", " (", ") ", "\n", "\n", "\n\n", "\r\n", ". ", "! "]
LOOSELY = {"case": "fold", "normalize": "nfkc", "strip_accents": True}

gapped = st.lists(st.tuples(st.sampled_from(list(WRITTEN)), st.sampled_from(GAPS)), max_size=60)
prose = gapped.map(lambda pairs: "".join(word + gap for word, gap in pairs))
few_words = st.lists(st.sampled_from("aabc   \n"), max_size=120).map(" ".join)
phrases = st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map(" ".join)
scopes = st.sampled_from(["line", "sentence", "paragraph", "document"])


class InBlocks(Text):
    """Units, cut every so many characters."""

    def __init__(self, units, size):
        self.text, self.size = "".join(u.replace("\n", "\r") + "\n" for u in units), size

    def blocks(self, *, raw=False):
        return (
            self.text[at : at + self.size].encode() for at in range(0, len(self.text), self.size)
        )


def squeezed(text):
    return " ".join(filter(None, re.split(reference.SPACE, text)))


def places_of(phrase, words):
    size = len(phrase)
    return [(at, at + size) for at in range(len(words)) if words[at : at + size] == phrase]


def occurrences(unit, sought, context):
    """Of a text that is made of WRITTEN and GAPS."""
    spans = list(re.finditer(r"[\w\u0301\xad]+", unit))
    words = [WRITTEN[span[0]] for span in spans]
    for first, end in sorted({at for phrase in sought for at in places_of(phrase.split(), words)}):
        start, stop = spans[first].start(), spans[end - 1].end()
        left = spans[first - context].start() if first >= context else 0
        right = spans[end - 1 + context].end() if end + context <= len(spans) else len(unit)
        parts = unit[left:start], unit[start:stop], unit[stop:right]
        yield unit.count("\n", 0, start), *map(squeezed, parts)


def found_in(units, sought, context, block, **options):
    recipe = replace(FindInContext([], **options).recipe, phrases=WordList.of(sought))
    with mock.patch.multiple(concordance, _FIRST_TAIL_BYTES=2, _BYTES_AT_ONCE=50), scaled_down():
        found = list(concordance.Concordance(recipe, context, 2**20).find(InBlocks(units, block)))
    return [
        (unit, line, *text.split("\t"))
        for some in found
        for unit, line, text in zip(*some[:2], some.texts.strings().to_pylist(), strict=True)
    ]


@given(
    st.lists(prose, max_size=3),
    st.lists(phrases, min_size=1, max_size=3),
    st.integers(0, 4),
    st.integers(1, 100),
    st.sampled_from(
        [{"tokenizer": "unicode"}]
        + [{"pattern": p} for p in (r"\w+", r"\b\w\w*", r"(?x) [^\W]+ # any", r"\(*(?<key>\w+)")]
    ),
)
def test_matches_are_cut_from_the_text_as_written(texts, sought, context, block, how):
    units = [text.replace("\r", "") for text in texts]
    assert found_in(units, sought, context, block, **how, **LOOSELY) == [
        (number, *row)
        for number, unit in enumerate(units)
        for row in occurrences(unit, sought, context)
    ]


@given(strategies.texts, strategies.tokenizing, st.integers(1, 100))
def test_each_word_is_traced_to_where_it_was_written(text, options, block):
    lines = reference.lines(text)
    words = [
        (at, word) for at, line in enumerate(lines) for word in reference.words(line, **options)
    ]
    recipe = FindInContext([], **options).recipe
    steps = recipe.steps()

    def as_entry(word):
        tokens = cut(as_strings([word]), steps.splitter.for_entries()).flatten()
        return steps.as_keys(tokens).to_pylist()

    sought = {word for _, word in words if as_entry(word) == [word]}
    rows = found_in(["\n".join(lines)], sought, 1, block, **options)
    assert rows == found_in(["\n".join(lines)], sought, 1, 10**6, **options)

    def plain(written):
        form = {name: options[name] for name in options.keys() & {"normalize", "strip_accents"}}
        tidied = reference.recased(reference.tidied(written, **form), options["case"])
        return "".join(squeezed(tidied).split(" ")).translate({0x2019: "'", 0x2BC: "'", 0x3C2: "σ"})

    spellings = {*sought, *(other for word in sought for other in recipe.splitter.spellings(word))}
    expected = [(at, word) for at, word in words if word in spellings]
    assert [row[1] for row in rows] == [at for at, _ in expected]
    for (_, line, _, match, _), (_, word) in zip(rows, expected, strict=True):
        assert match in squeezed(lines[line]) and plain(word) in plain(match)


@given(
    st.lists(prose, min_size=1, max_size=2),
    st.lists(phrases, min_size=1, max_size=2),
    scopes,
    strategies.scales,
    strategies.running,
)
@settings(max_examples=settings().max_examples // 4)
def test_find_gives_files_and_lines_in_order(texts, sought, scope, scale, running):
    files, expected = {f"in{at}": text for at, text in enumerate(texts)}, []
    for name, text in files.items():
        line = 1
        for lines in reference.units(text, scope):
            rows = occurrences("\n".join(lines), sought, 2)
            expected += [(name, line + inside, *texts) for inside, *texts in rows]
            line += len(lines) - (scope == "sentence")
    options = {"of": sought, "context": 2, "scope": scope, "tokenizer": "unicode"} | LOOSELY
    with scaled_down(**scale):
        assert run_job("find", files, **options, **running) == expected


@given(
    few_words,
    few_words,
    st.integers(1, 5),
    st.sampled_from([None, "line", "document"]),
    strategies.scales,
    strategies.running,
)
@settings(max_examples=settings().max_examples // 4)
def test_overlap_counts_the_ngrams_that_the_input_has(text, tests, n, scope, scale, running):
    units = [" ".join(lines).split() for lines in reference.units(text, scope or "paragraph")]
    known, expected = {gram for words in units for gram in reference.ngrams(words, 1, n)}, []
    for number, line in enumerate(reference.lines(tests), 1):
        size = min(n, len(line.split()))
        grams = reference.ngrams(line.split(), size, size) if size else []
        found = sum(gram in known for gram in grams)
        expected.append(("tests", number, len(grams), found, found / max(len(grams), 1)))
    files = {"in": text, "tests": tests}
    with scaled_down(**scale):
        assert run_job("overlap", files, with_="tests", n=n, scope=scope, **running) == expected


@given(few_words, phrases, st.integers(1, 14), st.sets(st.sampled_from("ac")), st.integers(1, 60))
def test_each_word_is_near_a_phrase_or_not(text, of, window, stopwords, block):
    lines = text.split("\n")
    for outside in (False, True):
        expected, total = [], 0
        for unit, words in enumerate(map(str.split, lines), 1):
            places = places_of(of.split(), words)
            own = {at for first, end in places for at in range(first, end)}
            near = {at for first, end in places for at in range(first - window, end + window)}
            side = [w for at, w in enumerate(words) if at not in own and (at in near) != outside]
            expected += [(unit, word) for word in side if word not in stopwords]
            total += len(side)

        lists = {"phrases": WordList.of([of]), "stopwords": WordList.of(stopwords)}
        recipe = replace(Neighbours(of, window, outside=outside).recipe, **lists)
        reader = DocumentReader(recipe, grouped=False, units=True, memory=2**20)
        with scaled_down():
            found = [
                pair
                for some in reader.find(InBlocks(lines, block))
                for pair in zip(some.units, some.keys.strings().to_pylist(), strict=True)
            ]
        assert (found, reader.totals().sum) == (expected, total)
