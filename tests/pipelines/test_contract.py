"""The command line's contract, by example."""

import bz2
import gzip
import lzma

import pytest

from tests.cases import Case


def cut(data: bytes) -> bytes:
    return data[: len(data) * 2 // 3]


TOTAL = "Total Characters in file are \t"
NUMBERS = "".join(f"item {n}\n" for n in range(20_000)).encode()

CORE = [
    Case(
        "words",
        "words a",
        {"a": "oak elm  oak\n\n\tOak oak.\n"},
        "Oak\t1\nelm\t1\noak\t2\noak.\t1\n",
    ),
    Case(
        "bigrams stay in a line",
        "bigrams a",
        {"a": "red fox red fox\nlone\n\nblue jay"},
        "blue jay\t1\nfox red\t1\nred fox\t2\n",
    ),
    Case(
        "wordlist",
        "wordlist a --wordlist w",
        {"a": "fig plum fig pear\n", "w": "fig plum\nkiwi\nfig\n"},
        "fig\t2\nplum\t1\n",
        says=("--phrases",),
    ),
    Case(
        "wordlist saved on Windows",
        "wordlist a --wordlist w",
        {"a": "fig plum fig\n", "w": "\ufefffig\r\nplum\r\n\r\n"},
        "fig\t2\nplum\t1\n",
    ),
    Case(
        "keywords as typed",
        "keywords a",
        {"a": "soil, wind  power,,soil,\n\n wind power\n"},
        "soil\t2\nwind power\t2\n",
    ),
    Case(
        "keywords as a spreadsheet saves them",
        "keywords a",
        {"a": '"Lyon, France",tea,"5"" disk"\r\n5" disk\r\n'},
        '5" disk\t2\nLyon, France\t1\ntea\t1\n',
    ),
    Case("another delimiter", "keywords a --delimiter ;", {"a": "a,b;c\nc\n"}, "a,b\t1\nc\t2\n"),
    Case("chars leave out line ends", "chars a", {"a": "ab c\r\nd\n"}, TOTAL + "5\n"),
    Case("chars are not bytes", "chars a", {"a": "n\u0303u 学\n"}, TOTAL + "4\n"),
    Case("chars of an empty file", "chars a", {"a": ""}, TOTAL + "0\n"),
    Case(
        "BOM and three line ends", "bigrams a", {"a": "\ufeffa b\rc d\r\na b\n"}, "a b\t2\nc d\t1\n"
    ),
    Case(
        "no-break spaces",
        "bigrams a",
        {"a": "tea\u00a0cup tea\u202fcup\n"},
        "cup tea\t1\ntea cup\t2\n",
    ),
    Case("accents typed two ways", "words a", {"a": "ni\u00f1o nin\u0303o\n"}, "ni\u00f1o\t2\n"),
    Case(
        "byte order of keys",
        "words a",
        {"a": "\U0001f600 \uff41 z Z é\n"},
        "Z\t1\nz\t1\né\t1\n\uff41\t1\n\U0001f600\t1\n",
    ),
    Case("files do not run together", "words a b", {"a": "x y", "b": "y z"}, "x\t1\ny\t2\nz\t1\n"),
    Case(
        "a folder",
        "words d",
        {"d/a": "x\n", "d/sub/b": "x\n", "d/.hidden": "no\n", "d/_SUCCESS": "no\n"},
        "x\t2\n",
    ),
    Case(
        "a glob",
        "words d/**/*.txt",
        {"d/a.txt": "x\n", "d/s/b.txt": "x\n", "d/c.log": "no\n"},
        "x\t2\n",
    ),
    Case("brackets in a name", "words 'notes [1].txt'", {"notes [1].txt": "x\n"}, "x\t1\n"),
    Case(
        "joined compressed files",
        "words a.gz b.BZ2 c.xz",
        {
            "a.gz": gzip.compress(b"ash\n") + gzip.compress(b"ash yew\n"),
            "b.BZ2": bz2.compress(b"ash\n") + bz2.compress(b"yew\n"),
            "c.xz": lzma.compress(b"yew\n"),
        },
        "ash\t3\nyew\t3\n",
    ),
    Case(
        "ties in the top",
        "words a --top 3",
        {"a": "pear kiwi yam date yam\n"},
        "yam\t2\ndate\t1\nkiwi\t1\n",
    ),
    Case(
        "a named encoding",
        "words a --encoding utf-16",
        {"a": "ox é\r\nox".encode("utf-16")},
        "ox\t2\né\t1\n",
    ),
    Case("empty file", "words a", {"a": ""}, ""),
    Case(
        "hadoop words",
        "words a --hadoop",
        {"a": b"\xef\xbb\xbfa\xc2\xa0b a\x0bb\x0cc \xfe n\xcc\x83\n"},
        "a\x0bb\t1\na\u00a0b\t1\nc\t1\nn\u0303\t1\n\ufffd\t1\n",
    ),
    Case(
        "hadoop keywords",
        "keywords a --hadoop",
        {"a": 'a, b,,a,,\n\n,\n"c,d"\n'},
        '\t2\n b\t1\n"c\t1\na\t2\nd"\t1\n',
    ),
    Case(
        "hadoop chars",
        "chars a --hadoop",
        {"a": b"\xef\xbb\xbf\xc3\xa9 \xfe\r\nab\rc"},
        TOTAL + "7\n",
    ),
    Case("hadoop chars of an empty file", "chars a --hadoop", {"a": ""}, ""),
]

UNICODE = "--tokenizer unicode"
TEXT = [
    Case("vowel signs", f"words a {UNICODE}", {"a": "किताब, पानी। किताब"}, "किताब\t2\nपानी\t1\n"),
    Case(
        "no spaces between words",
        f"words a {UNICODE}",
        {"a": "学生喜欢学生。"},
        "喜欢\t1\n学生\t2\n",
    ),
    Case(
        "apostrophes",
        f"words a {UNICODE}",
        {"a": "can\u2019t can't 'oats' oats"},
        "can't\t2\noats\t2\n",
    ),
    Case(
        "short words and numbers",
        f"words a {UNICODE}",
        {"a": "a bee -- a 3.14!"},
        "3.14\t1\na\t2\nbee\t1\n",
    ),
    Case("case folding", "words a --case fold", {"a": "Grüße GRÜSSE"}, "grüsse\t2\n"),
    Case(
        "Turkish case",
        "words a --case lower --locale tr",
        {"a": "KAPI kapı İP ip"},
        "ip\t2\nkapı\t2\n",
    ),
    Case("a pattern", r"words a --pattern '#\w+'", {"a": "#one two #one,#é"}, "#one\t2\n#é\t1\n"),
    Case(
        "stop list is read like the text",
        f"words a {UNICODE} --case fold --stopwords s",
        {"a": "They\u2019ve won", "s": "THEY'VE\n"},
        "won\t1\n",
    ),
    Case(
        "no pairs across a stop word",
        "bigrams a --stopwords s",
        {"a": "salt and black pepper", "s": "and"},
        "black pepper\t1\n",
    ),
    Case(
        "absent words",
        "wordlist a --wordlist w --case fold --zeros",
        {"a": "Oslo oslo fjord", "w": "Oslo\nLima\n"},
        "lima\t0\noslo\t2\n",
    ),
    Case(
        "phrases",
        "wordlist a --phrases p",
        {"a": "ice cream on ice\ncream", "p": "ice cream\nice\n"},
        "ice\t2\nice cream\t1\n",
    ),
    Case(
        "a range of n", "ngrams a -n 2-3", {"a": "a b a b"}, "a b\t2\na b a\t1\nb a\t1\nb a b\t1\n"
    ),
    Case(
        "paragraphs",
        "bigrams a --scope paragraph",
        {"a": "red fox\nblue\n \njay jay\n"},
        "fox blue\t1\njay jay\t1\nred fox\t1\n",
    ),
    Case(
        "keyword twice in a record",
        "keywords a --case fold --columns count,docs",
        {"a": "soil, Soil,wind\nsoil\n"},
        "soil\t3\t2\nwind\t1\t1\n",
    ),
    Case(
        "JSON Lines",
        "bigrams a.jsonl",
        {"a.jsonl": '{"id": 1, "text": "sun\u2028moon\\nsun"}\n\n{"text": "sun moon"}\n'},
        "moon sun\t1\nsun moon\t2\n",
    ),
    Case(
        "a CSV column",
        "words a.csv --field note",
        {"a.csv": 'id,note\r\n1,"wet,\ncold"\r\n2,cold\r\n3,\r\n'},
        "cold\t2\nwet,\t1\n",
    ),
    Case(
        "a field that is not there",
        "words a.jsonl",
        {"a.jsonl": '{"body": "x"}\n'},
        error=("text", "body", "--field"),
    ),
    Case(
        "rare keys go last",
        "bigrams a b --min-count 2",
        {"a": "u v a b", "b": "c d u v"},
        "u v\t2\n",
    ),
    Case(
        "graphemes",
        "chars a --unit graphemes --each",
        {"a": "\U0001f44d\U0001f3fd\U0001f44d\n"},
        "\U0001f44d\t1\n\U0001f44d\U0001f3fd\t1\n",
    ),
    Case(
        "sums past 32 bits",
        "merge a b",
        {"a": "of\t2147483647\n", "b": "of\t5\nto be\t1\n"},
        "of\t2147483652\nto be\t1\n",
    ),
]

FAULTS = [
    Case("missing input", "words a gone.txt", {"a": "x"}, error=("gone.txt",)),
    Case("a glob that matches nothing", "words a *.log", {"a": "x"}, error=("*.log",)),
    Case("missing wordlist", "wordlist a --wordlist gone.txt", {"a": "x"}, error=("gone.txt",)),
    Case(
        "empty wordlist",
        "wordlist a --wordlist none.txt",
        {"a": "x", "none.txt": "\n"},
        error=("none.txt",),
    ),
    Case("mistyped option", "words a --overwirte", {"a": "x"}, error=("--overwirte",)),
    Case(
        "not UTF-8",
        "words old.txt",
        {"old.txt": b"tea caf\xe9 x\n"},
        error=("old.txt", "7", "--encoding"),
    ),
    Case(
        "UTF-16 unnamed",
        "words wide.txt",
        {"wide.txt": "ox ox".encode("utf-16")},
        error=("wide.txt", "--encoding"),
    ),
    Case(
        "bad bytes replaced on request",
        "words a --errors replace",
        {"a": b"rye \xfe\n"},
        "rye\t1\n\ufffd\t1\n",
        says=("replaced 1",),
    ),
    Case("cut gzip", "words cut.gz", {"cut.gz": cut(gzip.compress(NUMBERS))}, error=("cut.gz",)),
    Case("cut bzip2", "words cut.bz2", {"cut.bz2": cut(bz2.compress(NUMBERS))}, error=("cut.bz2",)),
    Case("cut xz", "words cut.xz", {"cut.xz": cut(lzma.compress(NUMBERS))}, error=("cut.xz",)),
    Case(
        "output exists",
        "words a -o done",
        {"a": "x", "done/part-r-00000": "old\t1\n"},
        error=("done", "--overwrite"),
    ),
    Case(
        "output holds the input",
        "words data/a -o data --overwrite",
        {"data/a": "x"},
        error=("data",),
    ),
]


@pytest.mark.parametrize("case", CORE + TEXT + FAULTS, ids=lambda case: case.name)
def test_case(case, tmp_path):
    case.check(tmp_path)
