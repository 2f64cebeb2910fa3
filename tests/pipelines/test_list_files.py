"""Lists as people save them, and what the list options make of them."""

import gzip
import io
import json

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import Stemmer
from apache_beam.testing.util import assert_that, equal_to
from hypothesis import given, settings
from hypothesis import strategies as st

from beamcount.pipelines import wordlist
from beamcount.pipelines.runners import local_pipeline
from beamcount.transforms import FindPhrases, NGrams, UsageError
from beamcount.transforms.base.progress import Notices
from beamcount.transforms.io.files.finding import File
from beamcount.transforms.io.results.lists import ListReader
from beamcount.transforms.kernels.keys.entries import entries_of, joined
from beamcount.transforms.kernels.keys.forms import stems
from beamcount.transforms.kernels.keys.languages import LANGUAGES, function_words
from beamcount.transforms.kernels.keys.wordlist import WordList, as_strings
from beamcount.transforms.kernels.text.spans import Spans
from beamcount.transforms.kernels.tokenizers.words import word_splitter
from beamcount.transforms.settings.reading import Reading
from benchmarks import documents as make
from tests.cases import Case, rows_of
from tests.support import run_job, write_files

UNICODE = {"tokenizer": "unicode"}


def parquet(**columns):
    pq.write_table(pa.table(columns), saved := io.BytesIO())
    return saved.getvalue()


def workbook(*rows):
    return make.zipped(make.xlsx_parts(sheet=rows))


def read(folder, name, content, role="stopwords", wildcards=False, **cutting):
    """The entries, with their second column if they have one, and what is said of the file."""
    write_files(folder, {name: content})
    file, said = File(name, str(folder / name), (folder / name).stat().st_size), []
    listed = WordList(tuple(ListReader(role, Reading()).read(file, said.append)))
    entries = entries_of(listed, role, word_splitter(**cutting), wildcards)
    found = joined(entries.phrases).to_pylist()
    if entries.values is not None:
        found = [f"{entry}={value}" for entry, value in zip(found, entries.values, strict=True)]
    return sorted(found), " ".join(said)


SAVED = [
    ("s.txt", "\ufeffoak\r\n\r\n  elm \r\nash", ""),
    ("s.txt", "oak elm\nash\n", ""),
    ("s.txt", " | A stop list.\noak | a tree\n# Others\nelm\t# вяз\nash\n", ""),
    ("s.txt", "# trees\noak,elm, ash,\n", ""),
    ("s.txt", "oak，elm、ash", ""),
    ("s.txt", "oak\t3\t1.5\nelm\t2\t1\nash\t1\t0.5\n", ""),
    ("s.txt.gz", gzip.compress(b"oak\nelm\nash\n"), ""),
    ("s.zip", make.zipped({"trees.txt": "oak\nelm\nash\n"}), ""),
    ("s.html", "<ul><li>oak</li><li>elm</li><li>ash</li></ul>", ""),
    ("s.csv", "oak\nelm\n\nash\n", ""),
    ("s.csv", '"oak","elm","ash"\n', ""),
    ("s.csv", "\ufeff Word \r\noak\r\nelm\r\nash\r\n", "header"),
    ("s.csv", 'oak,"a, b"\nelm,x\n,\nash,y\n', "first column"),
    ("s.csv", "sep=;\nterm;n\noak;1,5\nelm;2\nash;3\n", "header"),
    ("s.csv", "year,key,count\n1,oak,3\n1,elm,2\n2,ash,1\n", "header"),
    ("s.tsv", 'token\tnote\noak\t"big\nelm\tx\nash\tend"\n', "header"),
    ("s.xlsx", workbook(["oak"], ["elm"], ["ash"]), ""),
    ("s.xlsx", workbook(["Word", "n"], ["oak", 1], ["elm", 2], ["ash", 3]), "header"),
    ("s.json", '["oak", "elm", "ash"]', ""),
    ("s.json", '[{"word": "oak"}, {"word": "elm"}, {"word": "ash"}]', ""),
    ("s.json", '{"trees": ["oak", "elm", "ash"]}', ""),
    ("s", "".join(f'{{"key": 1, "text": "{word}"}}\n' for word in ("oak", "elm", "ash")), ""),
    ("s.parquet", parquet(n=[1, 2, 3, 4], term=["oak", "elm", None, "ash"]), ""),
]


@pytest.mark.parametrize(("name", "content", "says"), SAVED, ids=range(len(SAVED)))
def test_however_a_list_is_saved(name, content, says, tmp_path):
    entries, said = read(tmp_path, name, content)
    assert entries == ["ash", "elm", "oak"]
    assert says in said and bool(says) == bool(said)


PAIRS = [
    ("c.csv", "Term,Category\nsad,grief\nsea change,big change\n"),
    ("c.csv", '# moods\nsad;grief\n"sea change";big change\n'),
    ("c.txt", "sad\tgrief\r\nsea change\tbig change\r\n"),
    ("c.txt", "sad, grief\nsea change, big change\n"),
    ("c.json", '{"sad": "grief", "sea change": "big change"}'),
    ("c.parquet", parquet(kind=["grief", "big change"], entry=["sad", "sea change"])),
    ("c.xlsx", workbook(["sad", "grief"], ["sea change", "big change"])),
]


@pytest.mark.parametrize(("name", "content"), PAIRS, ids=range(len(PAIRS)))
def test_however_pairs_are_saved(name, content, tmp_path):
    assert read(tmp_path, name, content, "categories")[0] == ["sad=grief", "sea change=big change"]


@pytest.mark.parametrize(
    ("content", "options", "entries"),
    [
        ("C# F#\n#ad\n|\n# 1", {}, ["#", "#ad", "1", "C#", "F#", "|"]),
        ("word\nterm", {}, ["term", "word"]),
        ("1,000, 2,5,a", {}, ["1,000", "2,5", "a"]),
        ("a,\nb,c", {}, ["a,", "b,c"]),
        (",", {}, [","]),
        ("a\nas well\nof", {}, ["a", "as well", "of"]),
        ("a\nas well\nof", {"role": "wordlist"}, ["a", "as", "of", "well"]),
        ("Hi, you # there", {"role": "phrases"}, ["Hi, you # there"]),
        ("e-mail to\nof it", UNICODE, ["e mail", "it", "of", "to"]),
        ("Ann Roe\nBo Li", {"pattern": r"\w+ \w+", "role": "wordlist"}, ["Ann Roe", "Bo Li"]),
        (
            "Gov* *\n学*\ne-m**",
            {"wildcards": True, "case": "fold"} | UNICODE,
            ["e m*", "gov*", "学*"],
        ),
        ("19*", {"wildcards": True, "pattern": r"\d+"}, ["19*"]),
        ("a* 2 * 3", {"role": "wordlist"}, ["*", "2", "3", "a*"]),
    ],
)
def test_what_an_entry_is(content, options, entries, tmp_path):
    assert read(tmp_path, "list.txt", content, **options)[0] == entries


@pytest.mark.parametrize(
    ("name", "content", "options", "error"),
    [
        ("c.csv", "sad,grief\nglad\n", {"role": "categories"}, "two columns.*glad"),
        ("c.csv", "un*ble,x\n", {"role": "categories"} | UNICODE, "un.ble.*`wildcards`"),
        ("s.csv", 'a\n"b\nc\n', {}, "stray quote"),
        ("s.jsonl", '{"id": 1, "name": "x"}\n', {}, "id, name"),
    ],
)
def test_lists_that_are_refused(name, content, options, error, tmp_path):
    with pytest.raises(UsageError, match=error):
        read(tmp_path, name, content, **options)


FRENCH = "--tokenizer unicode --locale fr --case fold"
CASES = [
    Case(
        "stop lists from a pipe, a file and the library",
        "words a --stopwords - --stopwords s --stopwords lang:en --stopwords lang:tr",
        {"a": "THE oak İÇİN Don’t ash as well yew well", "s": "oak\nash\nas well"},
        "well\t1\nyew\t1\n",
        stdin=b"x",
    ),
    Case(
        "a result with groups is its keys",
        "words a --stopwords r",
        {"a": "| | 3 3 a oak"},
        "a\t1\noak\t1\n",
        before=("words a --by file --min-count 2 -o r",),
    ),
    Case(
        "categories with zeros and docs",
        "wordlist a --categories c --wildcards --zeros --columns count,docs,per-million",
        {"a": "not good\ngood goods", "c": "not good\tx y\ngood*\tx y\ngood\tz\nbad\tnone"},
        "none\t0\t0\t0\nx y\t3\t2\t750000\nz\t2\t2\t500000\n",
    ),
    Case(
        "zeros are spelled as counts are, and not given for stop words",
        "wordlist a --wordlist w --stem en --stopwords s --zeros",
        {"a": "fishes the", "w": "fishing\nthe\nsea boats\n", "s": "the"},
        "boat\t0\nfish\t1\nsea\t0\n",
        says=("--phrases",),
    ),
    Case(
        "elided forms",
        f"wordlist a --phrases p --stopwords s {FRENCH}",
        {"a": "L’eau d'été qu'il", "p": "l eau\nd'\nqu'il", "s": "qu"},
        "d'\t1\nl eau\t1\n",
    ),
    Case(
        "entries are keys for a pattern with a key",
        r"wordlist a --pattern 'to=(?<key>\S+)' --wordlist w --wildcards",
        {"a": "to=ann@x to=bo@y ann@x", "w": "ann@x\n*@y"},
        "*@y\t1\nann@x\t1\n",
    ),
    Case(
        "keywords",
        "keywords a --stopwords s.csv --stopwords t --map m --stem en --wildcards",
        {
            "a": '"Leith, UK",Leith,small boats,tea,rice,old maps,*,skiff',
            "s.csv": '"Leith, UK"\n*\n',
            "t": "tea,rice\nold*",
            "m": "skiff\tsmall boat",
        },
        "Leith\t1\nsmall boat\t2\n",
    ),
    Case(
        "a form of several words",
        "words a --map m --tokenizer unicode",
        {"a": "colour e-mail", "m": "colour color\ne-mail email"},
        "color\t1\ne\t1\nmail\t1\n",
        says=("e-mail",),
    ),
    Case(
        "a form with two meanings",
        "words a --map m --map n",
        {"a": "saw", "m": "saw,see", "n": "saw,saw"},
        error=("--map", "saw", "see"),
    ),
    Case(
        "commas on several lines",
        "words a --stopwords s",
        {"a": "a a,b", "s": "a,b\nc,d"},
        "a\t1\n",
        says=("commas",),
    ),
    Case("no such stemmer", "words a --stem xx", {"a": "x"}, error=("--stem xx", "english")),
    Case("no such list", "words a --stopwords lang:xx", {"a": "x"}, error=("lang:xx", "en")),
    Case("edges of nothing", "bigrams a --stop-edges", {"a": "x"}, error=("--stopwords",)),
    Case(
        "one empty list of two",
        "words a --stopwords s --stopwords t",
        {"a": "x", "s": "x", "t": "# to do"},
        error=("t has no entries",),
    ),
    Case(
        "Hadoop's list has no comments and no commas",
        "wordlist a --wordlist w.csv --hadoop",
        {"a": "word a,b b # c", "w.csv": "word a,b # c"},
        "#\t1\na,b\t1\nc\t1\nword\t1\n",
    ),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    case.check(tmp_path)


def test_a_built_in_list_can_be_printed(tmp_path):
    rows = rows_of("wordlist - --wordlist lang:en --zeros", tmp_path)
    assert rows == "".join(f"{word}\t0\n" for word in sorted(function_words("en")))
    assert len(LANGUAGES) >= 12 and all(len(function_words(tag)) > 50 for tag in LANGUAGES)


def test_the_footer_counts_the_entries_of_each_list(tmp_path):
    write_files(tmp_path, {"a": "x", "w": "a b\nb c", "v": "d"})
    lists = {"wordlist": [tmp_path / "w", tmp_path / "v"], "stopwords": "lang:en"}
    wordlist.build(pipeline := local_pipeline(), wordlist.Settings(inputs=tmp_path / "a", **lists))
    assert [note.rpartition("/")[2] for note in Notices.of(pipeline).footnotes] == [
        f"lang:en has {len(function_words('en'))} entries",
        "w has 3 entries",
        "v has 1 entry",
    ]


def test_the_manifest_has_what_a_list_holds_and_not_how_it_was_saved(tmp_path):
    def keys(name, content):
        write_files(tmp_path, {"a": "x", name: content})
        lists = dict.fromkeys(["wordlist", "stopwords"], tmp_path / name)
        lists["stopwords"] = [lists["stopwords"], "lang:en"]
        wordlist.run(tmp_path / "a", tmp_path / "r", overwrite=True, case="fold", **lists)
        return json.loads((tmp_path / "r/_SUCCESS").read_text())["keys"]

    plain, other = keys("w", "oak\nelm"), keys("w", "oak")
    assert plain == keys("w.csv", "word\nELM\noak\nelm\n")
    assert plain["stopwords"] != other["stopwords"] and "wordlist" in plain


def test_a_phrases_rate_is_for_each_million_of_its_length():
    files = {"in": "x y the z\nx", "list": "x y\nx", "stop": "the"}
    rows = run_job("wordlist", files, phrases="list", stopwords="stop", columns="per-million")
    assert rows == [("x", 2 / 5 * 1e6), ("x y", pytest.approx(1 / 3 * 1e6))]


def test_lists_in_python(pipeline):
    with pipeline:
        lines = pipeline | beam.Create(["The geese of Rome flew"])
        options = {"stopwords": "lang:en", "stop_edges": True, "map": {"geese": "goose"}}
        assert_that(lines | NGrams(3, **options), equal_to(["goose of Rome"]))
        assert_that(lines | FindPhrases([], stopwords=[], map={}), equal_to([]), label="Empty")
        pairs = pipeline | "Pairs" >> beam.Create([("ge*", "bird"), ("Rome flew", "event")])
        found = lines | "Kinds" >> FindPhrases(categories=pairs, wildcards=True)
        assert_that(found, equal_to(["bird", "event"]), label="Categories")


parts = st.sampled_from(
    ["fish", "ing", "s", "y", "Y", "'", "’", ",", "é", "ed", "1", "A", "sk", "ly"]
)


@settings(max_examples=100)
@given(st.lists(st.lists(parts, min_size=1, max_size=4).map("".join), min_size=20))
def test_english_words_that_are_passed_over_are_their_own_stems(words):
    spans, stemmer = Spans.of(as_strings(words)), Stemmer.Stemmer("en")
    found = stems(spans, "en").applied(spans).strings().to_pylist()
    assert found == [stemmer.stemWord(word) or word for word in words]
