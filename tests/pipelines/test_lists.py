"""Stop lists, maps, stems, wordlists, phrases and categories give what a plain reference does."""

import itertools
import re
from dataclasses import dataclass

import Stemmer
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from beamcount.transforms import FindPhrases, NGrams
from beamcount.transforms.kernels.keys.languages import function_words
from beamcount.transforms.kernels.keys.wordlist import WordList, as_strings, pack
from beamcount.transforms.kernels.text.units import Text
from tests import reference
from tests.pipelines.test_properties import BOTH, named, sizes, tokens_by_unit
from tests.strategies import files, running, scales, scopes, texts, tokenizing
from tests.support import run_job, scaled_down

WORDS = ["a", "The", "of", "sea", "Seas", "fish", "fishing", "went", "go", "été", "x-ray", "ray"]
PATTERNS = ["fish*", "*s", "*e*", "s*a*", "*t*é", "x-r*", "*", "go**"]

prose = st.lists(st.sampled_from([*WORDS, "*", "\n", "\n\n"]), min_size=30, max_size=90).map(
    " ".join
)
phrases = st.lists(st.sampled_from(WORDS + PATTERNS), min_size=1, max_size=3).map(" ".join)
phrase_lists = st.lists(phrases | st.sampled_from(WORDS), min_size=1, max_size=9)


@dataclass
class Study:
    """The options for lists, and what they mean in the plainest Python."""

    cutting: dict
    stopwords: list
    built_in: bool
    stop_edges: bool
    wildcards: bool
    map: dict
    stem: str | None

    def options(self):
        has_stops = bool(self.stopwords or self.built_in)
        return self.cutting | {"stop_edges": self.stop_edges and has_stops, "stem": self.stem}

    def cut(self, entry):
        if self.wildcards:
            entry = re.sub(r"(?<=[^ *])\*+|\*+(?=[^ *])", "9", entry)
        return tuple(reference.words(entry, **self.cutting))

    def mapped(self, word):
        return {self.cut(form)[0]: self.cut(to)[0] for form, to in self.map.items()}.get(word, word)

    def key(self, word):
        return (
            Stemmer.Stemmer(self.stem).stemWord(self.mapped(word))
            if self.stem
            else self.mapped(word)
        )

    def stopped(self, words):
        lines = self.stopwords
        if 2 * sum(" " not in line for line in lines) <= len(lines):
            lines = " ".join(lines).split()
        forms = [(word, self.mapped(word)) for word in words]
        found = {
            at for e in map(self.cut, lines) for span in places(e, forms, forms) for at in span
        }
        common = function_words("en") if self.built_in else []
        return found | {at for at, two in enumerate(forms) if {*map(str.lower, two)} & {*common}}

    def allowed(self, span, stopped):
        return not stopped & ({span[0], span[-1]} if self.stop_edges else set(span))

    def ngrams(self, words, least, most):
        stopped = self.stopped(words)
        spans = (
            range(at, at + n) for n in range(least, most + 1) for at in range(len(words) - n + 1)
        )
        return [
            " ".join(self.key(words[at]) for at in s) for s in spans if self.allowed(s, stopped)
        ]

    def listed(self, words, role, entries):
        """`entries` are pairs of an entry and its category."""
        if role == "wordlist":
            entries = [(word, None) for entry, _ in entries for word in entry.split()]
        keys, stopped, found = [self.key(word) for word in words], self.stopped(words), set()
        for entry, category in entries:
            tokens = [word if "9" in word else self.key(word) for word in self.cut(entry)]
            row = category if role == "categories" else " ".join(tokens).replace("9", "*")
            spans = places(tokens, [(key,) for key in keys], list(zip(words, keys, strict=True)))
            found |= {(row, span) for span in spans if self.allowed(span, stopped)}
        inside = {
            (row, span)
            for (row, span), (other_row, other) in itertools.permutations(found, 2)
            if role == "categories" and row == other_row and set(span) < set(other)
        }
        return [row for row, _ in found - inside]


def places(tokens, for_words, for_wildcards):
    """Where the tokens match in turn. In them 9 is a wildcard."""

    def matches(token, at):
        if "9" not in token:
            return token in for_words[at]
        return any(re.fullmatch(token.replace("9", ".*"), form) for form in for_wildcards[at])

    spans = (range(at, at + len(tokens)) for at in range(len(for_words) - len(tokens) + 1))
    return [span for span in spans if tokens and all(map(matches, tokens, span))]


studies = st.builds(
    Study,
    st.sampled_from([{}, {"case": "fold"}, {"tokenizer": "unicode", "case": "lower"}]),
    st.just([]) | st.lists(phrases | st.sampled_from(WORDS), min_size=1, max_size=4),
    st.booleans(),
    st.booleans(),
    st.booleans(),
    st.sampled_from([{}, {"went": "go", "Seas": "of", "go": "fishing"}]),
    st.sampled_from([None, "en"]),
)
roles = st.sampled_from(["wordlist", "phrases", "categories"])
entry_lists = phrase_lists.map(lambda lines: [(line, "AB"[len(line) % 2]) for line in lines])


def without_refused_stars(entries, study):
    keeps = study.wildcards or "tokenizer" not in study.cutting
    entries = [(entry, category) for entry, category in entries if keeps or "*" not in entry]
    return [*entries, ("sea", "A")]


@dataclass
class Blocks(Text):
    text: str
    size: int

    def blocks(self, *, raw=False):
        text = self.text + "\n"
        return (text[at : at + self.size].encode() for at in range(0, len(text), self.size))


def rows_found(verb, study, text, **lists):
    """Without a pipeline, so that there is time for many examples."""
    lists |= {"stopwords": [study.stopwords]} if study.stopwords else {}
    lists |= {"map": [study.map, study.map.values()]} if study.map else {}
    filled = {
        name: WordList((pack(*(as_strings(list(c)) for c in columns)),))
        for name, columns in lists.items()
    }
    recipe = type(verb.recipe)(**vars(verb.recipe) | filled)
    by_unit, words = {}, 0
    with scaled_down():
        for found in recipe.extractor(units=True, memory=text.size * 2000).find(text):
            words += found.words.sum()
            for key, unit in zip(found.keys.strings().to_pylist(), found.units, strict=True):
                by_unit.setdefault(unit, []).append(key)
    assert words == len(reference.words(text.text, **study.cutting))
    return reference.rows(by_unit.values())


@settings(max_examples=150)
@given(prose, st.integers(1, 60), studies, sizes, roles, entry_lists)
def test_the_options_together(text, block, study, n, role, entries):
    options = study.options() | {"wildcards": study.wildcards, "stopwords": []}
    options["stop_languages"] = ["en"] * study.built_in
    units, blocks = tokens_by_unit([text], "line", study.cutting), Blocks(text, block)
    expected = reference.rows(study.ngrams(unit, *n) for unit in units)
    assert rows_found(NGrams(n, **options), study, blocks) == expected

    entries = without_refused_stars(entries, study)
    columns = list(zip(*entries, strict=True))[: 1 + (role == "categories")]
    expected = reference.rows(study.listed(unit, role, entries) for unit in units)
    assert rows_found(FindPhrases([], **options), study, blocks, **{role: columns}) == expected


def job_rows(job, study, contents, scale, columns, listed="", **options):
    assume(not study.stopwords or any(map(study.cut, study.stopwords)))
    lists = {
        "stop": "".join(f"{line}\n" for line in study.stopwords),
        "map": "".join(f"{form}\t{to}\n" for form, to in study.map.items()),
        "list": listed,
    }
    options |= study.options() | {
        "stopwords": ["stop"] * bool(study.stopwords) + ["lang:en"] * study.built_in,
        "map": ["map"] * bool(study.map),
        "wildcards": study.wildcards and bool(listed or study.stopwords),
    }
    with scaled_down(**scale):
        return run_job(job, named(contents) | lists, columns=columns, **options)


columns = st.sampled_from(["count", "count,docs"])
documents = st.lists(prose, min_size=1, max_size=2)


@given(documents, studies, st.just((1, 1)) | sizes, columns, scopes, scales, running)
def test_ngrams(contents, study, n, columns, scope, scale, run):
    rows = job_rows("ngrams", study, contents, scale, columns, n=n, scope=scope, **run)
    units = tokens_by_unit(contents, scope, study.cutting)
    expected = reference.rows(study.ngrams(unit, *n) for unit in units)
    assert rows == [row[: 2 + ("docs" in columns)] for row in expected]


@given(documents, studies, roles, entry_lists, st.booleans(), columns, scopes, scales, running)
def test_listed_entries(contents, study, role, entries, single, columns, scope, scale, run):
    entries = [(entry.split()[0] if single else entry, category) for entry, category in entries]
    entries = without_refused_stars(entries, study)
    listed = "".join("\t".join(pair[: 1 + (role == "categories")]) + "\n" for pair in entries)
    options = {role: "list", "scope": scope, **run}
    rows = job_rows("wordlist", study, contents, scale, columns, listed, **options)
    units = tokens_by_unit(contents, scope, study.cutting)
    expected = reference.rows(study.listed(unit, role, entries) for unit in units)
    assert rows == [row[: 2 + ("docs" in columns)] for row in expected]


# With a key group, entries are not cut as the text is.
cutting_entries = tokenizing.filter(lambda options: "<key>" not in options.get("pattern", ""))


@given(files, texts, st.booleans(), scopes, cutting_entries, scales, running)
def test_any_text_as_phrases(contents, listed, zeros, scope, options, scale, run):
    listed = f"a b\nb\n{listed}\n{contents[0][:30]}\n"
    entries = {tuple(tokens) for tokens in tokens_by_unit([listed], "line", options) if tokens}
    with scaled_down(**scale):
        given_files = named(contents) | {"list.txt": listed}
        options_of_list = {"phrases": "list.txt", "zeros": zeros, "scope": scope}
        rows = run_job("wordlist", given_files, **options_of_list, **BOTH, **options, **run)
    expected = reference.rows(
        [" ".join(e) for e in entries for at in range(len(unit)) if e == tuple(unit[at:][: len(e)])]
        for unit in tokens_by_unit(contents, scope, options)
    )
    absent = {" ".join(entry) for entry in entries} - {key for key, _, _ in expected}
    expected += [(key, 0, 0) for key in absent if zeros]
    assert rows == sorted(expected, key=lambda row: row[0].encode())
