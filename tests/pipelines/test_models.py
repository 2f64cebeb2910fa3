"""A model's tokens are those that its own library gives for each whole unit."""

import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from beamcount.transforms.kernels.tokenizers import models
from beamcount.transforms.kernels.tokenizers.words import word_splitter
from tests.cases import Case, rows_of
from tests.strategies import PIECES
from tests.support import ROOT, write_files
from tests.transforms.kernels.test_splitters import CutText, tokens


def model(vocabulary, merges=(), **parts):
    numbered = {token: number for number, token in enumerate(vocabulary)}
    bpe = {"type": "BPE", "vocab": numbered, "merges": [*merges]}
    return json.dumps({"version": "1.0", "added_tokens": [], "model": bpe} | parts)


BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
BYTES = model(
    ["o", "x", "Ġ", "Ċ", "č", "ox", "Ġox"],
    [["o", "x"], ["Ġ", "ox"]],
    pre_tokenizer=BYTE_LEVEL,
    truncation={"max_length": 2, "strategy": "LongestFirst", "stride": 0, "direction": "Right"},
)
# Its tokens run across spaces and line ends.
PLAIN = model(
    ["o", "x", " ", "\n", "\t", "x ", "x o", "\n\n"], [["x", " "], ["x ", "o"], ["\n", "\n"]]
)
FILES = {"bytes.json": BYTES, "plain.json": PLAIN}

CASES = [
    Case(
        "a file as written",
        "words a --tokenizer bytes.json",
        FILES | {"a": "ox ox\r\nxo"},
        "o\t1\nox\t1\nx\t1\nĊ\t1\nč\t1\nĠox\t1\n",
    ),
    Case(
        "records as written",
        "words a.jsonl --tokenizer bytes.json --columns count,docs",
        FILES | {"a.jsonl": '{"text": "ox\\r\\nox"}\n{"text": "ox"}\n'},
        "ox\t3\t2\nĊ\t1\t1\nč\t1\t1\n",
    ),
    Case(
        "lines",
        "bigrams a --tokenizer bytes.json --scope line",
        FILES | {"a": "ox ox\nox\n"},
        "ox Ġox\t1\n",
    ),
    Case(
        "line ends in a vocabulary",
        "words a --tokenizer plain.json",
        FILES | {"a": "x o\n\n\to\n"},
        "\t\t1\no\t1\nx o\t1\n␊\t1\n␊␊\t1\n",
    ),
    Case(
        "a list of keys",
        "words a --tokenizer bytes.json --stopwords s",
        FILES | {"a": "ox ox", "s": "Ġox\n"},
        "ox\t1\n",
    ),
    Case("no such file", "words a --tokenizer b.json", {"a": "x"}, error=("b.json", "No such")),
    Case(
        "another JSON file",
        "words a --tokenizer b.json",
        {"a": "x", "b.json": "{}"},
        error=("b.json",),
    ),
    Case(
        "a misspelled name", "words a --tokenizer unicod", {"a": "x"}, error=("unicode", "hf:NAME")
    ),
    Case(
        "case", "words a --tokenizer bytes.json --case fold", FILES | {"a": "x"}, error=("--case",)
    ),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_command(case, tmp_path):
    case.check(tmp_path)


def test_stats_gives_the_size_in_tokens(tmp_path):
    write_files(tmp_path, FILES | {"a": "ox ox\r\nxo"})
    assert "\nwords\t6\n" in rows_of("stats a --tokenizer bytes.json", tmp_path)


def test_settings_follow_the_content_and_not_the_name(tmp_path):
    write_files(tmp_path, FILES | {"copy.json": "\ufeff" + json.dumps(json.loads(BYTES), indent=2)})
    first, other, copy = (
        word_splitter(tokenizer=str(tmp_path / name)).settings() for name in [*FILES, "copy.json"]
    )
    assert first == copy != other


def check_any_cut(name, library, pieces):
    splitter, whole = word_splitter(tokenizer=name), library.compile()

    @settings(max_examples=200)
    @given(st.lists(st.sampled_from(pieces), max_size=60).map("".join), st.integers(1, 30))
    def check(line, step):
        expected = whole.tokenize(line, add_special_tokens=False, truncation=None)
        assert tokens(splitter, line, step) == expected

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(models, "BATCH_BYTES", 1)
        check()


@pytest.mark.parametrize("name", FILES)
def test_no_cut_changes_the_tokens(name, tmp_path):
    write_files(tmp_path, FILES)
    check_any_cut(str(tmp_path / name), Tokenizer.from_str(FILES[name]), ["o", "x", "ox", " "])


def test_only_a_model_that_needs_a_whole_unit_has_a_limit(tmp_path, monkeypatch):
    write_files(tmp_path, FILES)
    monkeypatch.setattr(models, "BATCH_BYTES", 1)
    monkeypatch.setattr(models, "MAX_TOKEN_BYTES", 100)
    cutting, whole = (word_splitter(tokenizer=str(tmp_path / name)) for name in FILES)
    assert sum(found.size for found in cutting.cut(CutText(" ox" * 99, 10), unit_ends=False)) == 99
    with pytest.raises(Exception, match="must see whole"):
        tokens(whole, " ox" * 99, 10)


@pytest.mark.large
@pytest.mark.parametrize(
    "name", ["openai-community/gpt2", "google-bert/bert-base-uncased", "google-t5/t5-small"]
)
def test_published_models(name, tmp_path):
    library = Tokenizer.from_pretrained(name)
    assert word_splitter(tokenizer=f"hf:{name}")._model()._cuts_at_spaces
    pieces = [piece for piece in PIECES if not set(piece) & set("\r\n\ufeff")]
    check_any_cut(
        f"hf:{name}", library, [*pieces, *[" the", " 1", " é"] * 20, "<|endoftext|>", "</s>"]
    )

    texts = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md")}
    texts["long.md"] = "".join(texts.values()).replace("\n", "\r\n") * 150
    write_files(
        tmp_path / "corpus",
        {name.replace(".md", ".txt"): text.encode() for name, text in texts.items()},
    )
    expected, whole = Counter(), library.compile()
    for text in texts.values():
        expected.update(whole.tokenize(text, add_special_tokens=False, truncation=None))
    rows = rows_of(f"words corpus --tokenizer hf:{name} --format jsonl", tmp_path).split("\n")[:-1]
    assert {row["key"]: row["count"] for row in map(json.loads, rows)} == expected
