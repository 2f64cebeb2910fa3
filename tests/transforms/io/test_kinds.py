"""Which files are read, and as what."""

import gzip
import io
import tarfile
import zipfile

import pytest

from beamcount.transforms import BeamcountError
from tests.cases import Case
from tests.support import scaled_down
from tests.transforms.io.reader import read

RECORD = '{"text": "fern"}'
MANIFEST = '{"beamcount": 2}'
PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def packed(suffix, files):
    files = {
        name: data if isinstance(data, bytes) else data.encode() for name, data in files.items()
    }
    sink = io.BytesIO()
    if suffix == ".zip":
        with zipfile.ZipFile(sink, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    else:
        with tarfile.open(fileobj=sink, mode="w:gz") as archive:
            for name, data in files.items():
                (entry := tarfile.TarInfo(f"./{name}")).size = len(data)
                archive.addfile(entry, io.BytesIO(data))
    return sink.getvalue()


@pytest.fixture(params=["", ".zip", ".tgz"])
def in_folder(request):
    """Reads files in a folder or an archive. Gives the lines, and remarks with names from there."""
    suffix = request.param

    def run(files, **options):
        inside = {f"d/{name}": data for name, data in files.items()}
        lines, remarks = read(
            {f"d{suffix}": packed(suffix, files)} if suffix else inside, **options
        )
        return sorted(lines), {(kind, name.removeprefix(f"d{suffix}/")) for kind, name in remarks}

    return run


@pytest.mark.parametrize(
    ("name", "is_records"),
    [
        *[(name, True) for name in ("a.json", "a.JSON.gz", "a", "a.gz", "a.log", "a.out", "a.001")],
        *[(name, False) for name in ("a.txt", "a.md.gz", "a.f90")],
    ],
)
def test_the_name_decides_whether_objects_are_records(name, is_records, in_folder):
    content = f"\ufeff\r\n \n{RECORD}\n{RECORD}".encode()
    lines, _ = in_folder({name: gzip.compress(content) if name.endswith("gz") else content})
    assert lines[-2:] == ["fern" if is_records else RECORD] * 2


@pytest.mark.parametrize("first", ["{}", "{ x }", "[1]", RECORD + " and more", "{"])
def test_only_an_object_with_a_key_starts_json_lines(first):
    assert read({"a": f"{first}\n{RECORD}\n"}).elements == [first, RECORD]


def test_a_long_first_record_is_still_recognised(in_folder):
    with scaled_down(block=4096):
        assert in_folder({"a": f'{{"pad": "{"x" * 200_000}", "text": "fern"}}'})[0] == ["fern"]


@pytest.mark.parametrize("name", ["a.json", "a.csv", "a.html", "a.zip", "a.parquet", "a"])
def test_any_file_can_be_read_as_lines(name):
    assert read({name: RECORD}, input_format="text").elements == [RECORD]


def test_a_given_format_is_for_each_member(in_folder):
    assert in_folder({"a.json": RECORD, "b": "\0"}, input_format="text")[0] == ["\0", RECORD]
    assert in_folder({"a.txt": RECORD}, input_format="jsonl")[0] == ["fern"]


@pytest.mark.parametrize("errors", ["strict", "replace"])
@pytest.mark.parametrize(
    ("content", "words"),
    [
        (PICTURE + b"\xff\n" * 200, "a picture.*`exclude='\\*.dat'`"),
        (gzip.compress(b"x"), "gzip"),
        (b"x" * 7999 + b"\0", "NUL"),
        ("wide".encode("utf-16"), "`encoding='utf-16'`"),
        ("wide".encode("utf-16-be"), "`encoding='utf-16-be'`"),
        ("wide".encode("utf-32"), "`encoding='utf-32'`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_refused(content, words, errors, in_folder):
    with pytest.raises(BeamcountError, match=f"a.dat.*{words}.*`input_format='text'`") as refusal:
        in_folder({"a.dat": content}, errors=errors)
    assert "errors" not in str(refusal.value)


def test_a_later_nul_is_text_and_so_is_a_wide_encoding():
    assert read({"a": "x" * 7999 + "\n\0"}).elements[1] == "\0"
    assert read({"a": RECORD.encode("utf-16")}, encoding="utf-16").elements == ["fern"]


def test_records_beside_text(in_folder):
    files = {"README": "about", "x/a.jsonl.gz": gzip.compress(RECORD.encode()), "empty.txt": ""}
    with pytest.raises(BeamcountError, match=r"a\.jsonl\.gz.*README.*`include='\*\.jsonl\.gz'`"):
        in_folder(files)
    assert in_folder(files, field="text") == (["fern"], {("not_records", "README")})
    assert in_folder(files, include="*.jsonl.gz") == (["fern"], set())
    assert in_folder(files, exclude="README") == (["fern"], set())
    assert in_folder(files, exclude="*.jsonl.gz") == (["about"], set())


def test_json_that_is_under_a_tenth_is_text(in_folder):
    code = "x" * 9 * len(RECORD)
    found = in_folder({"a.json": RECORD, "b.c": code + "x", "c.csv": ""})
    assert found == ([code + "x", RECORD], {("as_text", "a.json")})
    with pytest.raises(BeamcountError, match="both records"):
        in_folder({"a.json": RECORD, "b.c": code})


def test_an_empty_compressed_part_is_of_no_kind(in_folder):
    files = {"part-0.gz": gzip.compress(b""), "part-1.gz": gzip.compress(RECORD.encode())}
    assert in_folder(files) == (["fern"], set())


def test_a_missing_default_field_is_refused(in_folder):
    with pytest.raises(BeamcountError, match=r"a\.csv: there is no field text.*id, note"):
        in_folder({"a.csv": "id,note\n1,x\n"})
    with pytest.raises(BeamcountError, match=r"a\.txt has no field note"):
        in_folder({"a.txt": "x"}, field="note")


@pytest.mark.parametrize(
    ("options", "expected", "skipped"),
    [
        ({}, "a.txt b.md old/c.txt x/old/d.txt", "_e.txt _posts"),
        ({"include": "*.md"}, "b.md", "_posts"),
        ({"include": ["a*", "d.*"]}, "a.txt x/old/d.txt", "_posts"),
        ({"include": "old/*"}, "old/c.txt", "_posts"),
        ({"include": "**/old/*.txt"}, "old/c.txt x/old/d.txt", "_posts"),
        ({"include": "_*"}, "_e.txt _posts/f.md", ""),
        ({"include": [".g", "b*"], "exclude": "_*"}, ".g b.md", ""),
        ({"exclude": ["old/", "_*"]}, "a.txt b.md", ""),
        ({"exclude": ["./x/old", "_*"]}, "a.txt b.md old/c.txt", ""),
        ({"include": "*.txt", "exclude": ["a.*", "x", "_p*"]}, "old/c.txt", "_e.txt"),
    ],
    ids=str,
)
def test_include_exclude_and_hidden_names(options, expected, skipped, in_folder):
    names = "a.txt b.md old/c.txt x/old/d.txt _e.txt _posts/f.md .g _SUCCESS _temporary/0/h"
    lines, remarks = in_folder({name: name for name in names.split()}, **options)
    assert lines == expected.split()
    assert {name for _, name in remarks} == set(skipped.split())


def test_include_does_not_test_a_named_file_but_exclude_does():
    assert read({"a.md": "a", "b.md": "b"}, include="*.txt", exclude="b*").elements == ["a"]


def test_include_reaches_into_an_archive_that_it_lets_in():
    files = {"d/a.zip": packed(".zip", {"1.txt": "1", "2.md": "2"}), "d/3.txt": "3"}
    assert sorted(read(files, include="*.zip").elements) == ["1", "2"]
    assert sorted(read(files, include=["*.zip", "*.txt"]).elements) == ["1", "3"]


def test_our_results_are_passed_over_but_not_hadoops(in_folder):
    files = {"ours/part-0": "x", "ours/_SUCCESS": MANIFEST, "its/part-0": "y", "its/_SUCCESS": ""}
    assert in_folder(files) == (["y"], {("result", "ours")})


def test_a_result_that_is_named_is_read():
    assert read({"r/part-0": "x", "r/_SUCCESS": MANIFEST}) == (["x"], {})


def test_archives_nest_up_to_a_limit():
    files = {"a.jsonl": RECORD}
    for suffix in [".zip", ".tgz"] * 4:
        files = {f"a{suffix}": packed(suffix, files)}
    assert read(files, by="file").elements == [("a.tgz/a.zip/" * 4 + "a.jsonl", "fern")]
    with pytest.raises(BeamcountError, match="limit of 8"):
        read({"a.zip": packed(".zip", files)})


@pytest.mark.parametrize(
    "case",
    [
        Case("records in a pipe", "words -", rows="fern\t1\n", stdin=RECORD.encode()),
        Case("a pipe lacks the field", "words - --field b", error=("text",), stdin=RECORD.encode()),
        Case("keywords are lines", "keywords a.csv", {"a.csv": "text,b\n"}, "b\t1\ntext\t1\n"),
        Case(
            "what is left out is said",
            "words d --field text",
            {"d/a.json": RECORD, "d/notes.txt": "x", "d/_old.json": RECORD},
            "fern\t1\n",
            says=("d/notes.txt", "d/_old.json", "--include '_*'"),
        ),
    ],
    ids=lambda case: case.name,
)
def test_the_command(case, tmp_path):
    case.check(tmp_path)
