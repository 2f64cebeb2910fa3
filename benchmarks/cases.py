"""What is timed."""

from typing import NamedTuple


class Case(NamedTuple):
    title: str
    query: str  # Its name in peers.py and own_pipeline.py.
    command: str  # `{}` stands for the list.
    corpus: str
    form: str = "txt"
    peers: tuple[str, ...] = ("clickhouse",)
    entries: str = ""

    @property
    def name(self) -> str:
        return f"{self.title}, {self.corpus}"


_TWO = ("clickhouse", "duckdb")
_THREE = (*_TWO, "polars")

OPTIONS = [
    Case("words", "words", "words", "text", peers=_THREE),
    Case("bigrams", "bigrams", "bigrams", "text", peers=_THREE),
    Case("3-grams", "trigrams", "ngrams -n 3", "text", peers=_TWO),
    Case("wordlist", "wordlist", "wordlist --wordlist {}", "text", peers=_TWO, entries="words"),
    Case("phrases", "phrases", "wordlist --phrases {}", "text", entries="phrases"),
    Case("keywords", "keywords", "keywords", "text", "keywords", _TWO),
    Case("chars", "chars", "chars", "text", peers=_TWO),
    Case("chars, peers skip NFC", "code-points", "chars", "text", peers=_TWO),
    Case("--top 100", "top", "words --top 100", "text", peers=_TWO),
    Case("docs", "docs", "words --columns count,docs", "text"),
    Case("--pattern", "pattern", "words --pattern [A-Za-z]+", "text"),
    Case("--case fold", "fold", "words --case fold", "text", peers=()),
    Case("unicode, fold", "unicode", "words --tokenizer unicode --case fold", "text", peers=()),
    Case("JSON Lines", "words", "words", "text", "jsonl", _TWO),
    Case("Parquet", "words", "words", "text", "parquet"),
    Case("CSV", "words", "words --field text", "text", "csv"),
    Case("gzip", "words", "words", "text", "gz", _TWO),
    Case("zstd", "words", "words", "text", "zst"),
    Case("small files", "words", "words", "text", "files"),
    Case("merge", "merge", "merge", "text", "results"),
    Case("stats", "stats", "stats", "text", peers=()),
]
LARGE = [
    *OPTIONS,
    *(Case(job, job, job, "code", peers=_THREE) for job in ("words", "bigrams")),
    # DuckDB reads lines as CSV with a byte that they must not hold, and these do hold it.
    *(Case(job, job, job, "other") for job in ("words", "bigrams")),
    Case("words", "words", "words", "prose", peers=(*_THREE, "hadoop", "textbook", "beam-reader")),
    Case("words, a tenth", "words", "words", "code", "tenth", ()),
    Case("words, 1 worker", "words", "words --workers 1", "code", peers=()),
]
SMALL = [case._replace(corpus="kjv", peers=case.peers[:1]) for case in OPTIONS]
FLINK = [
    Case(f"{job} on Flink", job, job, "prose", peers=("textbook",)) for job in ("words", "bigrams")
]
