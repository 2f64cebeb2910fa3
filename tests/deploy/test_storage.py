"""S3, Cloud Storage and HDFS, each against a server on loopback."""

import gzip
import io
import itertools
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from apache_beam.runners.runner import PipelineRunner

from beamcount.pipelines import merge, wordlist, words
from beamcount.transforms import BeamcountError, UsageError
from beamcount.transforms.io.files.finding import find_files
from beamcount.transforms.io.results.destination import Destination
from beamcount.transforms.io.stores import storage
from beamcount.transforms.io.stores.store import RangeReader
from tests.deploy import servers
from tests.deploy.helpers import PLAIN_ENV, files_in, prose, rows_of
from tests.support import beamcount, output_of, refusal, write_files

pytestmark = pytest.mark.deploy

OLD = {
    "part-r-00000": b"old\t1\n",
    "part-r-00001": b"older\t1\n",
    "part-r-00002": b"",
    "_SUCCESS": b"",
}
NEW = {"part-r-00000": b"a\t1\n", "part-r-00001": b"b\t1\n", "_SUCCESS": b"new"}


def below(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def staged(folder, result, *, overwrite):
    """A commit that is ready to run."""
    destination = Destination.prepare(folder, overwrite, beam.Pipeline(PipelineRunner(), argv=[]))
    parts = {name: destination.new_path() for name in result if name != "_SUCCESS"}
    for name, path in parts.items():
        with storage.create(path) as file:
            file.write(result[name])
    return lambda: destination.publish(parts, result["_SUCCESS"])


def test_folders_and_globs_mean_what_they_do_on_disk(store, tmp_path):
    names = ["a.txt", "ab.log", "x[1].txt", "x1.txt", "é +%20#?.txt", "sub/b.txt", "sub/deep/c.txt"]
    names += ["sub2/d.txt", ".hidden", "_SUCCESS", "sub/_temporary/e.txt", "empty"]
    files = below("in", {name: name * (name != "empty") for name in names})
    store.write(files)
    write_files(tmp_path, files)
    patterns = ["", "/", "/a.txt", "/sub", "/*.txt", "/**/*.txt", "/x[1].txt", "/x[0-9].txt", "/s*"]
    patterns += ["/a?.log", "/.hidden", "/_S*", "/*/b.txt", "/empty", "/é +%20#?.txt", "/su*/"]
    for pattern in patterns:
        there = find_files([f"{store.url}/in{pattern}"], "")
        here = find_files([f"in{pattern}"], str(tmp_path))
        assert {(file.name.removeprefix(f"{store.url}/"), file.size) for file in there} == {
            (file.name, file.size) for file in here
        }, pattern


@pytest.mark.parametrize("form", ["tsv", "parquet"])
def test_input_list_output_and_merge_give_the_local_bytes(store, tmp_path, form):
    table = io.BytesIO()
    pq.write_table(pa.table({"text": prose(300, 1).splitlines()}), table, row_group_size=50)
    files = {
        "in/é +%20#?.txt": prose(300),
        "in/b.txt.gz": gzip.compress(prose(300, 2).encode()),
        "c.parquet": table.getvalue(),
        "in/empty.txt": "",
        "list.txt": "w0\n語1\nabsent\n",
    }
    store.write(files)
    write_files(tmp_path, files)
    for root in (store.url, tmp_path):
        words.run(f"{root}/in", f"{root}/out/all [1]", format=form, shards=2)
        # There are more shards than rows, so some are empty.
        listed = {"wordlist": f"{root}/list.txt", "format": form, "shards": 3}
        wordlist.run(f"{root}/in", f"{root}/out/listed", **listed)
        words.run(f"{root}/c.parquet", f"{root}/out/again", format=form)
        merge.run([f"{root}/out/all [1]", f"{root}/out/again/"], f"{root}/out/sum/")
    assert store.read("out") == files_in(tmp_path / "out")
    assert len(store.read("out")) == 11


def test_the_command_needs_the_url_and_the_extra(store, tmp_path, bare_python):
    store.write({"in.txt": "b a b\n"})
    output_of(f"words {store.url}/in.txt -o {store.url}/out", tmp_path, env=store.env)
    assert rows_of(store.read("out")) == b"a\t1\nb\t2\n"
    command = [bare_python.with_name("beamcount"), "words", f"{store.url}/in.txt"]
    run = subprocess.run(command, env=PLAIN_ENV | store.env, capture_output=True)
    refusal(run, f"pip install '.[{storage.extra_for(store.url)}]'")


def test_splits_fetch_little_more_than_the_file(store, tmp_path, monkeypatch):
    text = prose(20_000).encode() * 32  # Larger than one piece of an upload, too.
    with storage.create(f"{store.url}/in.txt") as file:
        file.write(text)
    write_files(tmp_path, {"in.txt": text})
    fetched, fetch = [], RangeReader._fetch

    def noting(reader, end):
        fetched.append(len(data := fetch(reader, end)))
        return data

    monkeypatch.setattr(RangeReader, "_fetch", noting)
    words.run(f"{store.url}/in.txt", tmp_path / "there")
    words.run(tmp_path / "in.txt", tmp_path / "here")
    assert files_in(tmp_path / "there") == files_in(tmp_path / "here")
    assert len(text) <= sum(fetched) < 1.2 * len(text)


def test_only_a_result_is_replaced_and_only_when_asked(store):
    store.write({"in/a.txt": "a\n", "other/notes.txt": "mine", **below("out", OLD)})
    before = store.read()
    for output, overwrite, message in [
        ("out", False, "give `overwrite`"),
        ("other", True, "holds notes.txt"),
        ("other/notes.txt", True, "is not a folder"),
        ("in", True, "holds the input"),
    ]:
        with pytest.raises(UsageError, match=message):
            words.run(f"{store.url}/in", f"{store.url}/{output}", overwrite=overwrite)
    assert store.read() == before
    words.run(f"{store.url}/in", f"{store.url}/out", overwrite=True)
    assert rows_of(store.read("out")) == b"a\t1\n"


def test_a_failed_job_leaves_the_old_result(store):
    store.write({"in.gz": gzip.compress(prose(300).encode())[:-20], **below("out", OLD)})
    with pytest.raises(BeamcountError, match="cut short"):
        words.run(f"{store.url}/in.gz", f"{store.url}/out", overwrite=True)
    assert store.read("out") == OLD


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_commit_may_fail_at_any_step_and_be_retried(store, monkeypatch, overwrite):
    """Files go one at a time here, and at each moment a marker means a whole result."""
    move, delete, left = storage.move, storage.delete, 0

    def step(action, *arguments):
        nonlocal left
        action(*arguments)
        if (left := left - 1) == 0:
            raise OSError("the worker is lost")

    def delete_each(paths):
        for path in paths:
            step(delete, [path])

    def delete_folder(folder):
        delete_each(
            [storage.join(folder, name) for name in sorted(storage.files_below(folder))][::-1]
        )

    monkeypatch.setattr(storage, "move", lambda *paths: step(move, *paths))
    monkeypatch.setattr(storage, "delete", delete_each)
    monkeypatch.setattr(storage, "delete_folder", delete_folder)
    for steps in itertools.count(1):
        store.write(below(steps, OLD if overwrite else {}))
        commit, left = staged(f"{store.url}/{steps}", NEW, overwrite=overwrite), steps
        try:
            commit()
            break
        except BeamcountError:
            seen = {name: data for name, data in store.read(str(steps)).items() if name[0] != "."}
            assert "_SUCCESS" not in seen or seen == NEW
        commit()
        commit()
        assert store.read(str(steps)) == NEW
    assert steps > 5


@pytest.mark.parametrize("overwrite", [False, True])
def test_two_runs_into_one_folder_do_not_mix(store, overwrite):
    commits = [staged(f"{store.url}/out", result, overwrite=overwrite) for result in (OLD, NEW)]
    together = threading.Barrier(2)
    with ThreadPoolExecutor() as threads:
        runs = [threads.submit(lambda run: (together.wait(), run()), run) for run in commits]
    winners = [result for result, run in zip((OLD, NEW), runs, strict=True) if not run.exception()]
    assert len(winners) == 1 + overwrite
    assert {name: data for name, data in store.read("out").items() if name[0] != "."} in winners


def test_a_commit_on_disk_may_be_retried(tmp_path, monkeypatch):
    commit = staged(str(tmp_path / "out"), NEW, overwrite=False)
    with monkeypatch.context() as patch:
        patch.setattr(storage, "delete_folder", lambda _: None)
        commit()
    commit()
    commit()
    assert files_in(tmp_path) == below("out", NEW)


def test_a_missing_file_is_one_line(store, tmp_path):
    run = beamcount(f"words {store.url}/absent.txt", tmp_path, env=store.env)
    refusal(run, f"no files found at {store.url}/absent.txt")


@pytest.mark.parametrize("store", ["s3", "gcs"], indirect=True)
def test_a_missing_bucket_is_named(store, tmp_path):
    absent = store.url.replace(servers.BUCKET, "absent")
    write_files(tmp_path, {"in.txt": "a"})
    for paths in [(absent, tmp_path / "out"), (tmp_path / "in.txt", absent)]:
        with pytest.raises(UsageError, match=f"{absent}: The specified bucket does not exist$"):
            words.run(*paths)


def test_s3_takes_beams_options(s3, tmp_path, no_credentials):
    s3.write({"in.txt": "a"})
    env = s3.env | no_credentials | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{servers.free_port()}"}
    flags = f"--s3_endpoint_url {s3.server.endpoint} --s3_access_key_id a --s3_secret_access_key b"
    assert output_of(f"words {s3.url}/in.txt {flags}", tmp_path, env=env) == "a\t1\n"


def test_cloud_storage_needs_credentials_unless_it_is_public(gcs, tmp_path, no_credentials):
    gcs.write({"in.txt": "a"})
    env = gcs.env | no_credentials
    assert output_of(f"words {gcs.url}/in.txt", tmp_path, env=env) == "a\t1\n"
    with servers.json_server(lambda *_: (401, {"error": {"message": "Anonymous"}})) as port:
        env["STORAGE_EMULATOR_HOST"] = f"http://127.0.0.1:{port}"
        refusal(beamcount(f"words {gcs.url}/in.txt", tmp_path, env=env), "no Google credentials")


def test_hdfs_says_which_port_it_wants(tmp_path):
    with pytest.raises(UsageError, match="the name node's HTTP port"):
        words.run(f"hdfs://127.0.0.1:{servers.free_port()}/in", tmp_path / "out")


def test_hdfs_writes_as_the_named_user(hdfs, tmp_path):
    hdfs.write({"in.txt": "a"})
    output_of(f"words {hdfs.url}/in.txt -o {hdfs.server.root}/guests --hdfs_user guest", tmp_path)
    assert hdfs.client.status("guests/_SUCCESS")["owner"] == "guest"


@pytest.mark.parametrize("url", ["ftp://host/in", "hdfs:///in", "s3://", "gs://*/in"])
def test_a_url_of_no_use_is_refused(url, tmp_path):
    with pytest.raises(UsageError, match=r"not a known kind|needs a bucket or a host"):
        words.run(url, tmp_path / "out")
