"""Bad and odd input, through the real command."""

import bz2
import gzip
import lzma
import os
import random
import subprocess

import pyarrow as pa
import pytest

from beamcount.pipelines import words
from beamcount.transforms import BeamcountError
from beamcount.transforms.io.files import splits
from beamcount.transforms.io.files.finding import File
from beamcount.transforms.io.readers.kinds import boundary
from beamcount.transforms.settings.reading import Reading
from tests.cases import command as forked
from tests.pipelines.test_records import as_records
from tests.support import (
    COMMAND,
    as_plain_user,
    beamcount,
    output_of,
    refusal,
    run_job,
    scaled_down,
    write_files,
)
from tests.transforms.io.reader import read, texts_of

TEXT = "".join(f"item {n}\n" for n in range(5000)).encode()
COMPRESSORS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}
JSON_ROWS = '{"text": "a"}\n' * 40


@pytest.mark.parametrize(
    ("command", "files", "message"),
    [
        ("words d", {"d/.hidden": "x"}, ["no files", "d"]),
        ("words ''", {}, ["cannot read"]),
        ("words a --top 0", {}, ["--top"]),
        ("words a --workers 0", {}, ["--workers"]),
        ("words a --memory lots", {}, ["--memory", "lots"]),
        ("words a --encoding hex", {}, ["--encoding", "hex"]),
        ("words a --columns count,idf", {}, ["--columns", "idf"]),
        ("words a --pattern '(a'", {}, ["--pattern", "unclosed"]),
        (r"words a --pattern '(a)\1'", {}, ["--pattern", "backreferences"]),
        ("words a --pattern a --tokenizer unicode", {}, ["--pattern", "--tokenizer"]),
        ("words a --hadoop --case fold", {}, ["--hadoop", "--case"]),
        ("words a --locale tr", {}, ["--locale"]),
        ("words a --field text", {}, ["--field", "--input-format"]),
        ("words a --by lang", {}, ["lang", "plain text"]),
        ("words a --by file --by file", {}, ["--by", "twice"]),
        ("words a --where lang", {}, ["--where", "lang=en"]),
        ("words a --where 'file~('", {}, ["--where", "missing )"]),
        ("words a --exclude a", {}, ["--exclude", "no files"]),
        ("words d", {"d/_a": "x"}, ["d/_a", "--include '_*'"]),
        ("words a --shards 2", {}, ["--shards", "-o"]),
        ("words a --direct_num_workers many", {}, ["--direct_num_workers"]),
        ("words a -o a", {}, ["not a folder"]),
        ("keywords a --tokenizer unicode", {}, ["--tokenizer", "keywords"]),
        ("chars a --top 3", {}, ["--top", "--each"]),
        ("chars a --unit bytes --each", {}, ["--each", "bytes"]),
        ("ngrams a", {}, ["-n"]),
        ("ngrams a -n 101", {}, ["-n", "100"]),
        ("wordlist a", {}, ["--wordlist", "--phrases"]),
        ("wordlist a --wordlist w --tokenizer unicode", {"w": "-- !\n"}, ["w", "no entries"]),
        ("count a", {}, ["count", "words"]),
    ],
)
def test_refused_before_any_work(command, files, message, tmp_path):
    write_files(tmp_path, {"a": "x"} | files)
    run = forked(command, tmp_path)
    refusal(run, *message)
    assert run.returncode == 2


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        ("words a", TEXT + b"\xe5\xad", [f"byte {len(TEXT)}", "--encoding", "--errors replace"]),
        ("words a --encoding cp1252", b"ab\x81", ["cp1252", "byte 2"]),
        ("words a", "no byte order mark".encode("utf-16-le"), ["UTF-16", "--encoding"]),
        ("words a.gz", b"", ["cut short"]),
        ("words a.jsonl", JSON_ROWS + '{"text": "cut', ["line 41", "broken JSON"]),
        ("words a.jsonl", '[{"text": "a"}]', ["line 1", "object"]),
        ("words a.jsonl", '{"id": 1, "m": {"x": 2}, "l": [{"y": 3}]}', ["id, m.x, l[].y"]),
        ("words a.jsonl", '{"text": {"a": "b"}}', ["record 1", "not text", "text.a"]),
        ("words a.jsonl", '{"text": "\\ud83d"}', ["record 1", "--errors replace"]),
        ("words a.csv --field t", 'n,t\n1,a\n2,"open\n3,b\n', ["line 3", "never closed"]),
        ("words a.csv --field t", "n,t\n1,a\n2,b,c\n", ["line 3", "cells"]),
        ("words a.csv --field t", "n;body\n1;a\n", ["no field t", "n, body"]),
        ("words a.parquet", as_records("parquet", ["a"]), ["no field text", "id, body"]),
        ("words a.parquet", as_records("parquet", ["a"])[:-9], ["Parquet", "footer"]),
        (
            "keywords a",
            "tea;cup\r\nLyon, France;tea\r\nsoil;wind\r\n",
            ["semicolons", "--delimiter"],
        ),
        ("keywords a", "tea\tcup\nsoil\twind\n", ["tabs", "--delimiter tab"]),
        ("merge a", "of\t1\nthe\tmany\n", ["line 2"]),
        ("merge a", "of\t3\t2\n", ["--columns"]),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_broken_file_fails_by_name_and_place(command, content, message, tmp_path):
    name = command.split()[1]
    write_files(tmp_path, {name: content})
    run = forked(f"{command} -o out", tmp_path)
    refusal(run, name, *message)
    assert (run.returncode, os.listdir(tmp_path)) == (1, [name])


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_compressed_files_are_whole_or_refused(extension):
    name, stream = f"in.{extension.upper()}", COMPRESSORS[extension](TEXT)
    assert dict(run_job("words", {name: stream + stream + b"\0" * 8}))["item"] == 10_000
    spoiled_start = stream + b"XX" + stream[2:]
    for damaged in (stream[:-1], stream + stream[:20], spoiled_start, TEXT):
        with pytest.raises(BeamcountError, match=rf"{name} is (cut short|corrupt).* byte \d+"):
            run_job("words", {name: damaged})


def test_a_fault_deep_in_a_file_is_placed_from_its_start():
    with scaled_down(), pytest.raises(BeamcountError, match=r"in\.jsonl, line 41: "):
        run_job("words", {"in.jsonl": JSON_ROWS + "{oops\n" + JSON_ROWS})
    with scaled_down(), pytest.raises(BeamcountError, match="at byte 500"):
        run_job("words", {"in": b"abcd\n" * 100 + b"\xff"})


def test_replacements_are_reported(tmp_path):
    write_files(tmp_path, {"a": b"\xfe \xef\xbf\xbd \xe5\xad\n", "b.jsonl": '{"text": "\\udc00"}'})
    run = beamcount("words a b.jsonl --errors replace", tmp_path)
    assert run.stdout.decode() == "\ufffd\t4\n"
    assert b"replaced 3 " in run.stderr


def test_looking_for_a_header_reports_no_replacement_twice(tmp_path):
    write_files(tmp_path, {"a.csv": b'text\n"a\xfe"\n' + b'"b"\n' * 50})
    with scaled_down():
        report = words.run(tmp_path / "a.csv", tmp_path / "out", field="text", errors="replace")
    assert report.replaced == 1


@pytest.mark.parametrize("size", [10, len(TEXT) + 10])
def test_a_file_that_changes_size_fails(size, tmp_path, monkeypatch):
    write_files(tmp_path, {"log": TEXT})
    read_split = splits.read

    def read_while_it_changes(*arguments):
        for chunk in read_split(*arguments):
            yield chunk
            os.truncate(tmp_path / "log", size)

    monkeypatch.setattr(splits, "read", read_while_it_changes)
    with pytest.raises(BeamcountError, match="log changed size"):
        words.run(tmp_path / "log", tmp_path / "out")


@pytest.mark.parametrize("longest", [80, 300_000])
def test_a_large_file_is_read_whole_whatever_its_lines(longest):
    pick = random.Random(longest)
    ends = [b"\n", b"\r\n", b"\r"]
    count = 6 * splits.BLOCK_BYTES // longest
    content = b"".join(b"x" * pick.randrange(longest) + pick.choice(ends) for _ in range(count))
    with texts_of({"in.txt": content}, scope="document") as (text,):
        assert b"".join(text.written()) == content + b"\xff"


def test_a_file_that_grows_under_the_real_command_fails(tmp_path):
    """The command lists `log`, and then opens the pipe, which is the moment to change it."""
    write_files(tmp_path, {"log": TEXT})
    os.mkfifo(tmp_path / "pipe")
    writer = subprocess.Popen(["sh", "-c", "exec 3>pipe; echo more >>log"], cwd=tmp_path)
    refusal(beamcount("words log pipe", tmp_path), "log", "changed size")
    writer.wait()


def test_an_unreadable_file_or_folder_is_refused(tmp_path):
    write_files(tmp_path, {"d/secret": "x", "e/shut/a": "x", "e/b": "x"})
    (tmp_path / "d/secret").chmod(0)
    (tmp_path / "e/shut").chmod(0)
    refusal(beamcount("words d", tmp_path, prefix=as_plain_user()), "d/secret", "Permission")
    refusal(beamcount("words e", tmp_path, prefix=as_plain_user()), "e/shut", "Permission")


def test_a_file_reached_twice_counts_once_and_loops_end(tmp_path):
    write_files(tmp_path, {"d/a": "x\n"})
    os.link(tmp_path / "d/a", tmp_path / "d/hard")
    for name, target in {"soft": "a", "loop": ".", "up": "../d"}.items():
        (tmp_path / "d" / name).symlink_to(target)
    assert output_of("words d d/a ./d/../d/a 'd/**/a'", tmp_path) == "x\t1\n"


def test_pipes(tmp_path):
    os.mkfifo(tmp_path / "named.gz")
    script = 'echo a b | gzip >named.gz & echo a | "$@" wordlist - named.gz <(echo a c) '
    script += "--wordlist <(echo a b)"
    run = subprocess.run(["bash", "-c", script, "-", *COMMAND], cwd=tmp_path, capture_output=True)
    assert (run.stdout, run.stderr) == (b"a\t3\nb\t1\n", b"")


def test_odd_names_in_an_ascii_locale(tmp_path):
    names = ["my dir [1]/ü*.txt", "my dir [1]/-x", "my dir [1]/" + os.fsdecode(b"caf\xe9")]
    write_files(tmp_path, dict.fromkeys(names, "é\n"))
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert output_of("words '*'", tmp_path / "my dir [1]", env=ascii_only) == "é\t3\n"
    assert output_of("words -- -x", tmp_path / "my dir [1]") == "é\t1\n"


@pytest.mark.parametrize(
    "content",
    [
        "id,note\n1,wet cold\n2,007 NA\n",
        '\ufeff"id";"note"\r\n1;"wet\r\ncold"\r\n;\r\n\r\n2;007\u00a0NA',
        "Field notes, 2026\n\nid, note ,\n1,wet cold,\n2,007 NA,\n",
        "sep=;\rid;note\r1;wet cold\r2;007 NA\r",
        "NOTE\nwet cold\n\n007 NA\n",
    ],
)
def test_a_column_as_people_save_it(content):
    rows = run_job("bigrams", {"in.CSV": content}, field="note")
    assert rows == [("007 NA", 1), ("wet cold", 1)]


def test_json_values_stay_text():
    values = ['"007"', "1.50", "null", '"NA"', "true"]
    rows = "\r\n \r\n".join(f'{{"meta": {{"text": {value}}}}}' for value in values)
    files = {"in.json.gz": gzip.compress(f'\ufeff{rows}\n {{"meta": null}}'.encode())}
    found = run_job("words", files, field="meta.text", input_format="jsonl")
    assert found == [("007", 1), ("1.50", 1), ("NA", 1), ("true", 1)]


def test_a_keyword_cell_with_a_line_break_is_one_keyword_but_files_stay_apart():
    files = {"in1": 'sep=,\r\na,"wind\r\npower"\r\n"open', "in2": 'shut",a\n'}
    assert run_job("keywords", files) == [('"open', 1), ("a", 2), ('shut"', 1), ("wind power", 1)]


def test_hadoop_replaces_bad_bytes_as_java_does():
    rows = run_job("words", {"in": b"a\xed\xa0\x80b \xed\xa0c \xf0\x9f"}, hadoop=True)
    assert rows == [("a\ufffdb", 1), ("\ufffd", 1), ("\ufffdc", 1)]


@pytest.mark.parametrize("neighbour", ["", '{"a": {"b": 7}}\n'])
def test_a_nested_field_wins_over_a_dotted_key_whatever_is_near(neighbour):
    rows = '{"a.b": "dotted", "a": {"b": "nested"}}\n{"a.b": "alone"}\n{"a.b": "kept", "a": 1}\n'
    for records in (rows.splitlines(keepends=True)[0], rows):
        found = dict(run_job("words", {"in.jsonl": records + neighbour}, field="a.b"))
        assert found.keys() - {"7"} == (
            {"nested", "alone", "kept"} if records == rows else {"nested"}
        )


@pytest.mark.parametrize("encoding", ["UTF8", "utf_8", "utf-8-sig"])
def test_utf_8_by_any_name_is_split_between_workers(encoding):
    assert boundary(Reading(encoding=encoding), File("a", "a", 1))
    with scaled_down():
        found = read({"in": "\ufeff" + "é\n\ufeffb\n" * 30}, encoding=encoding)
    assert found.elements == ["é", "\ufeffb"] * 30


def test_json_lines_that_are_all_blank():
    assert run_job("words", {"in.jsonl": "\n\n"}) == []
