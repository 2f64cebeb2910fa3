"""Jobs on a real Flink cluster of two task managers."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import urllib.request
import uuid
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.transforms import window

from beamcount.pipelines.run.choosing import choose
from beamcount.transforms import CountTokens, Tokenize
from tests.deploy import servers
from tests.deploy.helpers import PLAIN_ENV, files_in, json_lines, local_result, prose
from tests.support import ROOT, beamcount, output_of, refusal, wait_until, write_files

pytestmark = pytest.mark.deploy

POOL = """
import sys
from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer as Pool
Pool.start(use_process=True, host="127.0.0.1", port=int(sys.argv[1]))[1].wait_for_termination()
"""

MODEL = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "WhitespaceSplit"},
    "model": {"type": "BPE", "vocab": {"w": 0, "0": 1, "1": 2, "w1": 3}, "merges": [["w", "1"]]},
}


def script(command):
    run = [ROOT / "deploy/flink/local-cluster.sh", command]
    return subprocess.run(run, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def rest(path, method="GET"):
    request = urllib.request.Request(f"http://localhost:8081/{path}", method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        return json.load(answer)


class Job:
    """The options for one job, and what Flink says of it."""

    def __init__(self, flags):
        self.name = uuid.uuid4().hex
        self.flags = f"{flags} --job_name={self.name}"

    def details(self):
        found = [job for job in rest("jobs/overview")["jobs"] if job["name"].startswith(self.name)]
        return rest(f"jobs/{found[0]['jid']}") if found else {"state": None}

    def reaches(self, state):
        wait_until(lambda: self.details()["state"] in ("FINISHED", "FAILED", "CANCELED"))
        return self.details()["state"] == state


@pytest.fixture(scope="module")
def cluster():
    assert not servers.listening(8081), "stop your own cluster first: these tests kill its parts"
    script("start")
    yield script("flags")
    script("stop")


@pytest.fixture
def job(cluster):
    return Job(cluster)


@contextlib.contextmanager
def pool(python, env=()):
    """Workers in processes of their own. They run the `python` that is on the PATH."""
    port = servers.free_port()
    env = PLAIN_ENV | dict(env) | {"PATH": f"{Path(python).parent}:{os.environ['PATH']}"}
    command = [str(python), "-c", POOL, str(port)]
    with (
        servers.new_folder() as folder,
        servers.process(command, folder, lambda: servers.listening(port), env),
    ):
        yield f"--environment_type=EXTERNAL --environment_config=127.0.0.1:{port}"


@pytest.fixture(scope="module")
def bare_workers(bare_python):
    with pool(bare_python) as flags:
        yield f"{flags} --shared-files"


@pytest.fixture
def folder(tmp_path):
    text = prose(2000)
    files = {"in/a.txt": text, "in/b.txt": prose(500, 1), "in.jsonl": json_lines(text)}
    files |= {"list.txt": "w0\n語1\nabsent\nw0 w0\n", "tags.txt": text.replace(" ", ",")}
    records = ({"text": line, "year": 2000 + n % 7} for n, line in enumerate(text.splitlines()))
    files["years.jsonl"] = "".join(json.dumps(record) + "\n" for record in records)
    files["model.json"] = json.dumps(MODEL)
    write_files(tmp_path, files)
    shutil.make_archive(tmp_path / "in", "zip", tmp_path / "in")
    return tmp_path


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """One file of several splits, and its local result."""
    folder = tmp_path_factory.mktemp("large")
    write_files(folder, {"in.txt": prose(100_000) * 8})
    return folder / "in.txt", local_result("bigrams in.txt", folder)


@contextlib.contextmanager
def held(arguments, folder):
    """The command, in the middle of counting."""
    command = [sys.executable, Path(__file__).with_name("held.py"), *shlex.split(arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        try:
            wait_until(lambda: (folder / "held").exists() or process.poll() is not None)
            yield process
        finally:
            process.kill()


def ended(process):
    output, errors = process.communicate(timeout=300)
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


@pytest.mark.parametrize(
    "arguments",
    [
        "words in --stopwords list.txt --shards 3",
        "bigrams in --order count --columns count,per-million",
        "ngrams in.jsonl -n 1-3 --columns count,docs --format parquet",
        "wordlist in --wordlist list.txt --zeros",
        "wordlist in --phrases list.txt --format csv",
        "keywords tags.txt --top 7",
        "chars in",
        "chars in --each --unit graphemes",
        "stats in --tokenizer unicode",
        "words years.jsonl --by year --where 'year>2002' --top 50",
        "words in.zip --by file --tokenizer model.json",
        "collocations in --min-count 3",
        "compare in/a.txt --with in/b.txt",
        "find in --of 'w1 w0' --context 2",
        "overlap in/a.txt --with in/b.txt -n 2",
    ],
)
def test_each_job_gives_the_local_bytes(job, folder, arguments):
    there = beamcount(f"{arguments} -o out {job.flags}", folder)
    here = beamcount(f"{arguments} -o local", folder)
    assert (there.returncode, there.stdout, there.stderr) == (0, b"", here.stderr)
    assert files_in(folder / "out") == files_in(folder / "local")
    assert job.reaches("FINISHED")
    assert not list(folder.glob(".beamcount*"))


def test_one_file_has_the_local_bytes(job, folder):
    output_of(f"words in -o there.csv {job.flags}", folder)
    output_of("words in -o here.csv", folder)
    assert (folder / "there.csv").read_bytes() == (folder / "here.csv").read_bytes()
    assert not list(folder.glob(".beamcount*"))


def test_merge_gives_the_local_bytes(job, folder):
    output_of("words in/a.txt -o a --shards 2", folder)
    output_of("words in/b.txt -o b --format parquet", folder)
    assert output_of(f"merge a b {job.flags}", folder) == output_of("words in", folder)


def test_a_windowed_job_gives_what_plain_beam_gives(job):
    lines = list(enumerate(prose(60).splitlines()))

    def build(pipeline):
        windowed = (
            pipeline
            | beam.Create(lines)
            | beam.MapTuple(lambda second, line: window.TimestampedValue(line, second))
            | beam.WindowInto(window.SlidingWindows(20, 10))
        )
        ours = windowed | Tokenize() | CountTokens()
        ones = windowed | beam.FlatMap(str.split) | beam.Map(lambda word: (word, 1))

        def placed(row, name, at=beam.DoFn.TimestampParam, within=beam.DoFn.WindowParam):
            Path(found, f"{name}-{uuid.uuid4().hex}").write_text(repr((row, at, within)), "utf-8")

        ours | "Ours" >> beam.Map(placed, "ours")
        ones | beam.CombinePerKey(sum) | "Plain" >> beam.Map(placed, "plain")

    with servers.new_folder() as found:
        choose(shlex.split(job.flags)).run_job(build, str(found))
        ours, plain = (
            sorted(path.read_bytes() for path in found.glob(f"{name}-*"))
            for name in ("ours", "plain")
        )
    assert ours == plain and len(plain) > 500
    assert job.reaches("FINISHED")


def test_the_portable_runner_takes_a_job_server(job, folder):
    rows = output_of(f"words in {job.flags} --runner=PortableRunner", folder)
    assert rows == output_of("words in", folder)


def test_loopback_reads_standard_input_and_reports_replacements(job, tmp_path):
    run = beamcount(f"words - --errors replace {job.flags}", tmp_path, input=b"b \xff b\n")
    assert run.stdout.decode() == "b\t2\n\ufffd\t1\n"
    assert run.stderr == b"beamcount: replaced 1 invalid sequence with U+FFFD\n"


def test_both_task_managers_count_one_file(job, large, tmp_path):
    output_of(f"bigrams {large[0]} -o out {job.flags}", tmp_path)
    assert files_in(tmp_path / "out") == large[1]
    details = job.details()
    (counting,) = (vertex for vertex in details["vertices"] if "{ReadText, " in vertex["name"])
    subtasks = rest(f"jobs/{details['jid']}/vertices/{counting['id']}")["subtasks"]
    busy = {task["taskmanager-id"] for task in subtasks if task["metrics"]["write-bytes"] > 10**6}
    assert busy == {"taskmanager-1", "taskmanager-2"}


def test_workers_need_only_the_wheel(job, bare_workers, folder):
    arguments = "ngrams in.jsonl -n 2 --columns count,docs --stopwords list.txt --shards 2"
    output_of(f"{arguments} -o out {job.flags} {bare_workers}", folder)
    assert files_in(folder / "out") == local_result(arguments, folder)


def test_a_job_that_nobody_waits_for_commits(job, bare_workers, large, tmp_path):
    flags = f"{job.flags} {bare_workers} --no_wait_until_finish"
    run = beamcount(f"bigrams {large[0]} -o out {flags}", tmp_path)
    assert run.stderr.decode() == f"beamcount: job {job.details()['jid']} is running\n"
    output_of("words - -o beside", tmp_path)  # It sweeps up after runs that have died.
    assert job.reaches("FINISHED")
    assert files_in(tmp_path / "out") == large[1]
    assert sorted(os.listdir(tmp_path)) == ["beside", "out"]


def test_separate_workers_reach_each_kind_of_storage(job, s3, gcs, hdfs, tmp_path):
    hdfs.write({"in.txt": "a b c b\n"})
    gcs.write({"list.txt": "b\nc\n"})
    env = s3.env | gcs.env
    arguments = f"wordlist {hdfs.url}/in.txt --wordlist {gcs.url}/list.txt --temp_location {s3.url}"
    with pool(sys.executable, env) as workers:
        assert output_of(f"{arguments} {job.flags} {workers}", tmp_path, env=env) == "b\t2\nc\t1\n"
    assert s3.read() == {}


def test_the_command_starts_a_job_server_if_there_is_none(job, folder):
    flags = [flag for flag in job.flags.split() if not flag.startswith("--job_endpoint")]
    port = servers.free_port()
    flags += [f"--flink_job_server_jar={script('jar')}", f"--job_port={port}"]
    assert output_of(f"words in {shlex.join(flags)}", folder) == output_of("words in", folder)
    assert not servers.listening(port)


@pytest.mark.parametrize("separate", [False, True])
def test_a_failure_is_one_line(job, bare_workers, folder, separate):
    write_files(folder, {"in/bad.txt": b"a\n\xff\n"})
    before = sorted(os.listdir(folder))
    run = beamcount(f"words in -o out {job.flags} {bare_workers * separate}", folder)
    refusal(run, "in/bad.txt")
    assert (run.returncode, run.stderr) == (1, beamcount("words in", folder).stderr)
    assert sorted(os.listdir(folder)) == before


def test_ctrl_c_cancels_the_job(job, large, tmp_path):
    with held(f"bigrams {large[0]} -o out {job.flags}", tmp_path) as process:
        process.send_signal(signal.SIGINT)
        run = ended(process)
    assert (run.returncode, run.stdout, run.stderr) == (130, b"", b"")
    assert job.reaches("CANCELED")
    assert os.listdir(tmp_path) == ["held"]


def test_a_cancel_from_elsewhere_is_a_failure(job, large, tmp_path):
    with held(f"bigrams {large[0]} -o out {job.flags}", tmp_path) as process:
        rest(f"jobs/{job.details()['jid']}?mode=cancel", "PATCH")
        (tmp_path / "held").unlink()
        refusal(ended(process), "the job was cancelled on Flink")
    assert os.listdir(tmp_path) == []


def test_counts_are_exact_after_a_task_manager_is_killed(job, large, tmp_path):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    with held(f"bigrams {large[0]} -o out {job.flags}", tmp_path) as process:
        os.kill(int((cache / "beamcount/flink/run/taskmanager-1.pid").read_text()), signal.SIGKILL)
        (tmp_path / "held").unlink()
        run = ended(process)
    script("start")
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    assert files_in(tmp_path / "out") == large[1]
    assert rest(f"jobs/{job.details()['jid']}/exceptions")["exceptionHistory"]["entries"]
