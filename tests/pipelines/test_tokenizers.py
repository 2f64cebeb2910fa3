"""What a token is, through the command."""

import os

import pytest

from tests.cases import Case
from tests.support import beamcount, refusal

WORDS = "--tokenizer unicode --case fold"

CASES = [
    Case(
        "sentences in wrapped text",
        f"bigrams a {WORDS} --scope sentence",
        {"a": "Low\r\nwater. Nets out!\r\n \r\nRain\r\n"},
        "low water\t1\nnets out\t1\n",
    ),
    Case(
        "a locale for sentences alone",
        "bigrams a --scope sentence --locale de",
        {"a": "Dr. Roe. Ja"},
        "Dr. Roe.\t1\n",
    ),
    Case(
        "a locale with nothing to do",
        "words a --locale fr",
        {"a": "x"},
        error=("--locale", "--tokenizer unicode"),
    ),
    Case("a country for a locale", "words a --case fold --locale jp", {"a": "x"}, error=("'jp'",)),
    Case(
        "keywords of joined files",
        "keywords a --normalize nfkc --strip-accents",
        {"a": 'Café、ｔea\n\ufeff"a，b"،te\xada ,Cafe\n'},
        "Cafe\t2\na,b\t1\ntea\t2\n",
    ),
    Case(
        "a comma that was asked for",
        "keywords a --delimiter ,",
        {"a": "茶，米; x,y\n"},
        "y\t1\n茶，米; x\t1\n",
    ),
    Case(
        "half of the lines are lists",
        "keywords a",
        {"a": "Roe, A.; Poe, B.\nWu, L.\n"},
        error=("--delimiter ';'",),
    ),
    Case("semicolons in quotes", "keywords a", {"a": '"a; b",c\n'}, "a; b\t1\nc\t1\n"),
    Case(
        "characters",
        "chars a --each --normalize nfkc --strip-accents",
        {"a": "ﬁí\xad"},
        "f\t1\ni\t2\n\xad\t1\n",
    ),
    Case("Hadoop's words", "words a --hadoop", {"a": "a\xadb\u200bc"}, "a\xadb\u200bc\t1\n"),
    Case(
        "Hadoop has no accents to strip",
        "words a --hadoop --strip-accents",
        {"a": "x"},
        error=("--strip-accents",),
    ),
    Case(
        "a pattern that reads on in vain",
        "words a --pattern '.*[^A-Z]|[A-Z]'",
        {"a": "A" * 2_000_000},
        error=("limit", "2,000,000"),
    ),
    Case(
        "a long line", "words a --pattern '[a-z]+ .*?;'", {"a": "ab c; " * 99_999}, "ab c;\t99999\n"
    ),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_command(case, tmp_path):
    case.check(tmp_path)


def test_a_pattern_under_a_limit_on_processes(tmp_path):
    # The limit does not hold for root.
    unprivileged = ["setpriv", "--ruid=54321", "--bounding-set=-sys_resource,-sys_admin"]
    prefix = [*(unprivileged if os.geteuid() == 0 else []), "prlimit", "--nproc=8"]
    run = beamcount("words - --pattern a.", tmp_path, prefix=prefix, input=b"ab")
    # For a user who is past the limit already, Arrow's allocator complains first.
    run.stderr = b"".join(line for line in run.stderr.splitlines(True) if b"<jemalloc>" not in line)
    refusal(run, "thread")
