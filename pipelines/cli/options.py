"""The commands and their options, as data."""

import argparse
import re
from typing import Any, NamedTuple


def size(text: str) -> int:
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])(?:I?B)?", text.upper())):
        raise argparse.ArgumentTypeError(f"{text} is not a size such as 512M or 4G")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2]))


def sizes_of_n(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?:[-\u2013](\d+))?", text)):
        raise argparse.ArgumentTypeError(f"{text} is not a number such as 3 or a range such as 1-5")
    return int(match[1]), int(match[2] or match[1])


def delimiter(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text


class Option(NamedTuple):
    flags: list[str]
    settings: dict[str, Any]


def _option(flags: str, help: str, **settings: Any) -> Option:
    takes_value = settings.keys() & {"metavar", "choices"}
    return Option(
        flags.split(), {"help": help} | (settings if takes_value else {"action": "store_true"})
    )


_INPUT = [
    _option(
        "--input", "the same as INPUT, where it must be named", metavar="PATH", action="append"
    ),
]
_DECODING = [
    _option("--encoding", "of the input and of lists (default: utf-8)", metavar="NAME"),
    _option(
        "--errors",
        "stop at invalid bytes (default), or replace them",
        choices=["strict", "replace"],
    ),
    _option("--field", "the field or column that has the text (default: text)", metavar="NAME"),
    _option(
        "--input-format",
        "in place of what the extension says",
        choices=["text", "jsonl", "parquet", "csv", "tsv"],
    ),
]
_SCOPE = _option(
    "--scope",
    "what n-grams stay inside and `docs` counts (default: line, or document for records)",
    choices=["line", "paragraph", "document"],
)
_HADOOP = _option("--hadoop", "give Hadoop's bytes, quirks included")
_CASE = [
    _option(
        "--case", "fold is for matching: it also makes ß ss", choices=["keep", "lower", "fold"]
    ),
    _option("--locale", "a language with rules of its own, such as tr", metavar="TAG"),
]
_STOPWORDS = _option("--stopwords", "leave out what FILE lists", metavar="FILE")
_WORDS = [
    _option(
        "--tokenizer",
        "split at white space (default), or at Unicode word boundaries",
        choices=["whitespace", "unicode"],
    ),
    _option("--pattern", "the matches in each line are the words", metavar="REGEX"),
    *_CASE,
    _STOPWORDS,
]
_FILES = [
    _option("-o --output", "write a result folder, not to standard output", metavar="DIR"),
    _option("--overwrite", "replace the result that is in DIR"),
    _option("--shards", "write N parts (default: 1)", metavar="N", type=int),
    _option("--format", "(default: tsv)", choices=["tsv", "csv", "jsonl", "parquet"]),
]
_ROWS = [
    _option("--columns", "any of count,docs,per-million (default: count)", metavar="LIST"),
    _option("--top", "keep the K most frequent", metavar="K", type=int),
    _option("--min-count", "keep what occurs N times or more", metavar="N", type=int),
    _option("--order", "(default: key, or count with --top)", choices=["key", "count"]),
]
_WORKERS = _option("--workers", "(default: all cores)", metavar="N", type=int)
_RUNNING = [
    _WORKERS,
    _option("--memory", "for tables, such as 4G; the rest goes to disk", metavar="SIZE", type=size),
    _option("--shared-files", "a cluster's workers see this machine's paths"),
]


class Command(NamedTuple):
    summary: str
    examples: list[str]
    groups: dict[str, list[Option]]


def _counter(summary: str, examples: list[str], own: list[Option]) -> Command:
    reading, writing = [*_INPUT, *_DECODING, _SCOPE], [*_FILES, *_ROWS]
    groups = {"what to count": own, "input": reading, "output": writing, "running": _RUNNING}
    return Command(summary, examples, groups)


COMMANDS = {
    "words": _counter(
        "count every word",
        ["book.txt", "corpus/ --tokenizer unicode --case fold -o counts"],
        [*_WORDS, _HADOOP],
    ),
    "bigrams": _counter(
        "count pairs of neighbouring words",
        ["'logs/**/*.gz' --top 20"],
        [*_WORDS, _HADOOP],
    ),
    "ngrams": _counter(
        "count runs of N neighbouring words",
        ["train.jsonl.zst -n 1-3 --columns count,docs --min-count 5 -o grams"],
        [_option("-n", "such as 3 or 1-5", metavar="N", type=sizes_of_n), *_WORDS, _HADOOP],
    ),
    "wordlist": _counter(
        "count only the words or phrases of a list",
        ["book.txt --wordlist names.txt", "news/ --phrases places.txt --case fold --zeros"],
        [
            _option("--wordlist", "the words to count", metavar="FILE"),
            _option("--phrases", "the phrases to count, one to a line", metavar="FILE"),
            _option("--zeros", "also show entries that never occur"),
            *_WORDS,
            _HADOOP,
        ],
    ),
    "keywords": _counter(
        "count the delimited fields of each line",
        ["tags.txt", "tags.csv --delimiter ';' --case fold"],
        [
            _option(
                "--delimiter", "any text, or `tab` (default: ,)", metavar="TEXT", type=delimiter
            ),
            *_CASE,
            _STOPWORDS,
            _HADOOP,
        ],
    ),
    "chars": _counter(
        "count characters",
        ["book.txt", "chat.txt --unit graphemes --each --top 10"],
        [
            _option("--unit", "(default: chars)", choices=["chars", "bytes", "graphemes"]),
            _option("--each", "a count of each character, not one total"),
            *_CASE,
            _HADOOP,
        ],
    ),
    "stats": Command(
        "give files, lines, words, characters and word lengths",
        ["corpus/ --tokenizer unicode"],
        {"words": _WORDS, "input": [*_INPUT, *_DECODING], "output": _FILES, "running": _RUNNING},
    ),
    "merge": Command(
        "add up earlier results",
        ["january/ february/ -o winter"],
        {"input": _INPUT, "output": [*_FILES, *_ROWS], "running": [_WORKERS, _RUNNING[-1]]},
    ),
}
