"""Stores that are busy, that forbid, or that change under a run. A proxy stands before each."""

import gzip
import itertools
import json
import re
import time
import urllib.parse

import apache_beam as beam
import pytest
from apache_beam.runners.runner import PipelineRunner

from beamcount.pipelines import words
from beamcount.transforms import BeamcountError, UsageError
from beamcount.transforms.io import scratch
from beamcount.transforms.io.files.finding import find_files
from beamcount.transforms.io.results.destination import Destination, FileDestination
from beamcount.transforms.io.stores import storage
from tests.deploy import servers
from tests.deploy.test_storage import NEW, OLD, below
from tests.support import beamcount, output_of, refusal

pytestmark = pytest.mark.deploy


def hadoops(exception):
    return 403, json.dumps({"RemoteException": {"exception": exception, "message": "No"}}).encode()


BUSY = {
    "s3": (503, b"<Error><Code>SlowDown</Code><Message>Slow down</Message></Error>"),
    "gs": (503, b'{"error": {"code": 503, "message": "Backend error"}}'),
    "hdfs": hadoops("RetriableException"),
}
DENIED = {
    "s3": (403, b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"),
    "gs": (403, b'{"error": {"code": 403, "message": "Forbidden"}}'),
    "hdfs": hadoops("AccessControlException"),
}


@pytest.fixture
def proxy(store, monkeypatch):
    """The store's URL and variables now lead through it. `read` and `write` still go direct."""
    with servers.proxy(store.server.endpoint) as proxy:
        store.url = store.url.replace(proxy.behind, proxy.address)
        store.env = {k: v.replace(proxy.behind, proxy.address) for k, v in store.env.items()}
        for name, value in store.env.items():
            monkeypatch.setenv(name, value)
        proxy.busy, proxy.denied = (kind[store.url.split(":")[0]] for kind in (BUSY, DENIED))
        yield proxy


class Run:
    """A run with `overwrite` that has only its commit and its cleanup left."""

    def __init__(self, url, kind=Destination, result=NEW, overwrite=True):
        self.pipeline = beam.Pipeline(PipelineRunner(), argv=[])
        self.destination = kind.prepare(url, overwrite, self.pipeline)
        self.parts = {name: self.destination.new_path() for name in result if name != "_SUCCESS"}
        for name, path in self.parts.items():
            storage.write(path, result[name])

    def commit(self):
        self.destination.publish(self.parts, NEW["_SUCCESS"])

    def clean_up(self):
        scratch.Scratch.of(self.pipeline).close()


def commits(store, proxy, fault):
    """Commits once for each of a commit's requests, which `fault` answers. Gives how it ended."""
    for failing in itertools.count():
        store.write(below(failing, OLD))
        run, numbers, error = Run(f"{store.url}/{failing}"), itertools.count(), None
        proxy.meddle = lambda *request: next(numbers) == failing and fault(*request)  # noqa: B023
        try:
            run.commit()
        except BeamcountError as failure:
            error = failure
        proxy.meddle = lambda *_: None
        if next(numbers) <= failing:
            assert failing > 10
            return
        run.clean_up()
        yield str(failing), error


def visible(files):
    return {name: content for name, content in files.items() if name[0] != "."}


@pytest.mark.parametrize("done", [False, True], ids=["refused", "done but unanswered"])
def test_a_commit_outlasts_a_transient_failure_of_any_request(store, proxy, monkeypatch, done):
    monkeypatch.setattr(time, "sleep", lambda _: None)

    def fault(_, path, forward):
        if done and "upload_id" not in path:  # Unlike the service, the emulator forgets an upload.
            forward()
        return proxy.busy

    for folder, error in commits(store, proxy, fault):
        assert (error, store.read(folder)) == (None, NEW), folder


def test_a_commit_that_fails_for_good_leaves_the_old_result_or_says_where_the_new_is(store, proxy):
    recovered = 0
    for folder, error in commits(store, proxy, lambda *_: proxy.denied):
        if visible(files := store.read(folder)) not in (OLD, NEW):
            assert "_SUCCESS" not in files
            (keep,) = re.findall(r"the new result is safe: .* (\S+/keep) ", str(error))
            with storage.open_file(keep) as moves:
                for source, target in (line.decode().split() for line in moves):
                    if storage.exists(source):
                        storage.move(source, target)
            assert NEW.items() <= store.read(folder).items()
            recovered += 1
        assert not any("/claim-" in name for name in files)
    assert recovered > 3


def test_a_cleanup_at_any_moment_of_a_commit_leaves_one_result(store, proxy):
    """As after Ctrl-C, when the commit's thread is still running."""
    for moment in itertools.count():
        store.write(below(moment, OLD))
        run, numbers = Run(f"{store.url}/{moment}"), itertools.count()
        proxy.meddle = lambda *_: next(numbers) == moment and run.clean_up()  # noqa: B023
        try:
            run.commit()
        except BeamcountError:
            assert visible(store.read(str(moment))) == OLD
        else:
            assert visible(store.read(str(moment))) == NEW
        proxy.meddle = lambda *_: None
        if next(numbers) <= moment:
            break
    assert moment > 10


def test_one_file_is_replaced_only_when_asked(store):
    url, new = f"{store.url}/counts.csv", {"part": b"new"}
    late = Run(url, FileDestination, new, overwrite=False)
    store.write({"counts.csv": "old", "folder.csv/a": "a"})
    with pytest.raises(UsageError, match="exists already"):
        late.commit()
    late.clean_up()
    with pytest.raises(UsageError, match="is a folder"):
        Run(f"{store.url}/folder.csv", FileDestination, new)
    assert store.read() == {"counts.csv": b"old", "folder.csv/a": b"a"}
    run = Run(url, FileDestination, new)
    run.commit()
    run.commit()
    assert store.read() == {"counts.csv": b"new", "folder.csv/a": b"a"}


def test_a_file_that_is_replaced_is_never_read_in_two_versions(store):
    store.write({"in.txt": "a\n" * 200_000})
    url = f"{store.url}/in.txt"
    (found,) = storage.entries(store.url)
    with storage.open_file(url, found.version) as file:
        assert file.read(2) == b"a\n"
        time.sleep(1.1)  # The emulator's generations are seconds.
        store.write({"in.txt": "b\n" * 200_000})
        with pytest.raises(OSError, match="changed during the run"):
            file.read()
    with pytest.raises(OSError, match="changed during the run"):
        storage.open_file(url, found.version)


def test_a_run_fails_if_its_input_is_replaced_by_one_of_the_same_size(store, tmp_path, monkeypatch):
    store.write({"in.txt": "a\n"})
    run = beam.Pipeline.run

    def replace_and_run(*arguments):
        time.sleep(1.1)
        store.write({"in.txt": "b\n"})
        return run(*arguments)

    monkeypatch.setattr(beam.Pipeline, "run", replace_and_run)
    with pytest.raises(BeamcountError, match=r"in\.txt.* changed"):
        words.run(f"{store.url}/in.txt", tmp_path / "out")


def test_cloud_storage_objects_with_gzip_encoding_are_decompressed(gcs, tmp_path):
    for name in ("in/a.txt", "in/b.txt.gz"):
        gcs.write_encoded(name, gzip.compress(b"a b\n"), "gzip")
    for name, count in [("in", 2), ("in/a.txt", 1)]:
        printed = output_of(f"words {gcs.url}/{name}", tmp_path, env=gcs.env)
        assert printed == f"a\t{count}\nb\t{count}\n"


def test_a_glob_lists_only_what_it_must(store, proxy):
    store.write({f"in/{name}": "a" for name in ("a1.txt", "b.txt", "deep/er/c.txt", ".hid/d.txt")})
    listed = []

    def meddle(_, path, forward):
        listed.append(forward()[2])
        return proxy.denied if ".hid" in path else None

    proxy.meddle = meddle
    assert [file.name for file in find_files([f"{store.url}/in/a*.txt"], "")] == [
        f"{store.url}/in/a1.txt"
    ]
    assert len(find_files([f"{store.url}/in/*.txt"], "")) == 2
    assert not any(b"c.txt" in answer for answer in listed)
    assert len(find_files([f"{store.url}/in/**/*.txt"], "")) == 3


@pytest.mark.parametrize("store", ["s3", "gcs"], indirect=True)
def test_a_whole_folder_takes_no_request_for_each_folder_in_it(store, proxy):
    store.write({f"in/{number}/deep/a.txt": "a" for number in range(20)} | {"in/x//y.txt": "a"})
    assert len(find_files([f"{store.url}/in"], "")) == 21
    assert len(proxy.requests) < 10


@pytest.mark.parametrize("store", ["s3"], indirect=True)
def test_s3_serves_a_role_that_is_limited_to_a_prefix(store, proxy, tmp_path):
    store.write({"in/a.txt": "a", "in/secret.log": "b"})
    allowed = tuple(f"{store.prefix}{folder}/" for folder in ("in", "out"))

    def as_for_the_role(method, path, forward):
        url = urllib.parse.urlsplit(path)
        query, key = urllib.parse.parse_qs(url.query), url.path.removeprefix(f"/{servers.BUCKET}/")
        if "list-type" in query:
            denied = not query.get("prefix", [""])[0].startswith(allowed)
        else:  # Without the right to list the whole bucket, an absent key is forbidden.
            denied = method != "POST" and (not key.startswith(allowed) or "secret" in key)
            denied = denied or (method == "HEAD" and forward()[0] == 404)
        return proxy.denied if denied else None

    proxy.meddle = as_for_the_role
    words.run(f"{store.url}/in/*.txt", f"{store.url}/out")
    words.run(f"{store.url}/in/a.txt", f"{store.url}/out", overwrite=True)
    assert store.read("out")["part-r-00000"] == b"a\t1\n"
    with pytest.raises(BeamcountError, match=r"secret\.log: Forbidden"):
        words.run(f"{store.url}/in", tmp_path / "out")
    with pytest.raises(BeamcountError, match=r"secret\.log: Forbidden"):
        words.run(f"{store.url}/in/secret.log", tmp_path / "out")


def test_s3_needs_no_credentials_for_what_is_public(s3, tmp_path, no_credentials):
    s3.write({"private.txt": "a"})
    s3.write_public("public.txt", b"a")
    env = s3.env | no_credentials
    assert output_of(f"words {s3.url}/public.txt", tmp_path, env=env) == "a\t1\n"
    refusal(beamcount(f"words {s3.url}/private.txt", tmp_path, env=env), "no AWS credentials")
