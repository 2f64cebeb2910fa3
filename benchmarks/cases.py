"""What is timed."""

from typing import NamedTuple


class Case(NamedTuple):
    title: str
    query: str  # Its name in peers.py and own_pipeline.py, or "" if it is in neither.
    command: str  # `{}` stands for the list.
    corpus: str
    form: str = "txt"
    peers: tuple[str, ...] = ("clickhouse",)
    entries: str = ""  # A form of the same corpus, or a whole name.

    @property
    def name(self) -> str:
        return f"{self.title}, {self.corpus}"


ONE_WORKER = "1 worker"  # Our own command, raced as a peer is.
WITHOUT = "without"  # Our own command, without the options after `+`.
SCORED = ("collocations", "top-pairs", "compare")
_TWO = ("clickhouse", "duckdb")
_THREE = (*_TWO, "polars")

OPTIONS = [
    Case("words", "words", "words", "text", peers=(*_THREE, ONE_WORKER)),
    Case("bigrams", "bigrams", "bigrams", "text", peers=(*_THREE, ONE_WORKER)),
    Case("3-grams", "trigrams", "ngrams -n 3", "text", peers=_TWO),
    Case("wordlist", "wordlist", "wordlist --wordlist {}", "text", peers=_TWO, entries="words"),
    Case("phrases", "phrases", "wordlist --phrases {}", "text", entries="phrases"),
    Case("keywords", "keywords", "keywords", "text", "keywords", _TWO),
    # `chars` counts what is invisible too, so it reads the same copy as the peers.
    Case("chars", "chars", "chars", "text", "plain", peers=_TWO),
    Case("chars, peers skip NFC", "code-points", "chars", "text", "plain", peers=_TWO),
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
    Case("--by, 1,000 groups", "by", "words --by group", "text", "groups.jsonl"),
    Case("collocations", "collocations", "collocations", "text", "plain"),
    Case("compare", "compare", "compare --with {}", "text", "plain", entries="prose.plain"),
]
_FOLDED = "words --tokenizer unicode --case fold"
EXTRAS = [
    Case(
        command.partition("+ ")[2].replace(" {}", ""),
        "",
        command,
        "text",
        "txt",
        (WITHOUT,),
        entries,
    )
    for command, entries in [
        ("bigrams + --scope sentence", ""),
        ("words + --normalize nfkc", ""),
        ("words + --strip-accents", ""),
        (f"{_FOLDED} + --locale fr", ""),
        (f"{_FOLDED} + --stem en", ""),
        ("words + --stopwords lang:en", ""),
        ("ngrams -n 3 --stopwords lang:en + --stop-edges", ""),
        ("words + --map {}", "forms.tsv"),
        ("wordlist --wordlist {} + --wildcards", "wildcards"),
    ]
]
LARGE = [
    *OPTIONS,
    *EXTRAS,
    Case("--categories", "", "wordlist --categories {}", "text", peers=(), entries="forms.tsv"),
    Case("find", "", "find --of lighthouse", "text", peers=()),
    Case("overlap", "", "overlap --with {}", "text", peers=(), entries="tests"),
    Case(
        "collocations --top 100",
        "top-pairs",
        "collocations --top 100 --columns count,g2",
        "prose",
        "plain",
        ("nltk",),
    ),
    Case("bzip2", "words", "words", "prose", "bz2", ()),  # chdb reads no bzip2.
    *(Case(job, job, job, "ten", "plain") for job in ("words", "bigrams")),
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
