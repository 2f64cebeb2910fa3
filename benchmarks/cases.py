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


ONE_WORKER = "1 worker"  # Our own command, raced as a peer is.
_TWO = ("clickhouse", "duckdb")
_THREE = (*_TWO, "polars")

OPTIONS = [
    Case("words", "words", "words", "text", peers=(*_THREE, ONE_WORKER)),
    Case("bigrams", "bigrams", "bigrams", "text", peers=(*_THREE, ONE_WORKER)),
    Case("3-grams", "trigrams", "ngrams -n 3", "text", peers=_TWO),
    Case("wordlist", "wordlist", "wordlist --wordlist {}", "text", peers=_TWO, entries="words"),
    Case("phrases", "phrases", "wordlist --phrases {}", "text", entries="phrases"),
    Case("keywords", "keywords", "keywords", "text", "keywords", _TWO),
    Case("chars", "chars", "chars", "text", peers=_TWO),
    Case("chars, peers skip NFC", "code-points", "chars", "text", peers=_TWO),
    Case("chars --each", "each", "chars --each", "text", peers=()),
    Case("--top 100", "top", "words --top 100", "text", peers=_TWO),
    Case("docs", "docs", "words --columns count,docs", "text"),
    Case("--pattern", "pattern", "words --pattern [A-Za-z]+", "text"),
    Case("--case fold", "fold", "words --case fold", "text", peers=()),
    Case("unicode, fold", "unicode", "words --tokenizer unicode --case fold", "text", peers=()),
    Case(
        "bigrams, unicode, fold",
        "unicode-bigrams",
        "bigrams --tokenizer unicode --case fold",
        "text",
        peers=(),
    ),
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
    Case("words", "words", "words", "code", peers=(*_THREE, ONE_WORKER)),
    Case("bigrams", "bigrams", "bigrams", "code", peers=(*_THREE, ONE_WORKER)),
    # DuckDB reads lines as CSV with a byte that they must not hold, and these do hold it.
    *(
        Case(job, job, job, "other", peers=("clickhouse", ONE_WORKER))
        for job in ("words", "bigrams")
    ),
    Case("words", "words", "words", "prose", peers=(*_THREE, "hadoop", "textbook", "beam-reader")),
    Case("words, a tenth", "words", "words", "code", "tenth", ()),
]
SMALL = [case._replace(corpus="kjv", peers=case.peers[:1]) for case in OPTIONS]
FLINK = [
    Case(f"{job} on Flink", job, job, "prose", peers=("textbook",)) for job in ("words", "bigrams")
]
