"""The real DataflowRunner, against a Cloud Storage emulator and a stand-in for the service."""

import json
import os
import shlex
import signal
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.portability.api import beam_runner_api_pb2

from tests.deploy import servers
from tests.deploy.dataflow_service import Service
from tests.deploy.helpers import (
    PLAIN_ENV,
    assert_edges_are_declared,
    install_alone,
    json_lines,
    local_result,
    prose,
    rows_of,
)
from tests.support import ROOT, beamcount, output_of, refusal, start, wait_until, write_files

pytestmark = pytest.mark.deploy

WHEEL = "beamcount-0.1.0-py3-none-any.whl"

# Runs a script. Beam checks options, and sets some defaults, only if the endpoint is not localhost.
AS_FOR_THE_SERVICE = """
import runpy, sys
from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator as Validator
Validator.is_service_runner = Validator.validate_endpoint_url = lambda *_: True
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


class Cloud(Service):
    def __init__(self, bucket, folder):
        super().__init__()
        self.bucket, self.url, self.folder, self.flags = bucket, bucket.url, folder, ""

    def command(self, arguments):
        return f"{arguments.replace('@', self.url)} {self.flags}"

    def run(self, arguments, how=beamcount):
        """In the arguments, @ stands for the bucket."""
        return how(self.command(arguments), self.folder, env=self.bucket.env)

    def staged(self):
        return {os.path.basename(name): data for name, data in self.bucket.read("temp").items()}

    def run_staged(self, python):
        write_files(self.folder / "worker", self.staged())
        command = [python, "-I", Path(__file__).with_name("run_staged.py"), "pipeline.pb"]
        env = PLAIN_ENV | self.bucket.env
        subprocess.run(command, cwd=self.folder / "worker", env=env, check=True)


@pytest.fixture
def cloud(gcs, tmp_path):
    gcs.write({"in.txt": "b a b\n"})
    cloud = Cloud(gcs, tmp_path)
    with servers.json_server(cloud.answer) as port:
        cloud.flags = (
            f"--runner=DataflowRunner --project=my-project --region=europe-west1 "
            f"--temp_location={gcs.url}/temp --dataflow_endpoint=http://localhost:{port}"
        )
        yield cloud


def test_the_request_the_graph_and_the_staged_files(cloud):
    assert cloud.run("bigrams @/in.txt --stopwords @/in.txt --top 3 -o @/out", output_of) == ""
    assert cloud.submissions[0][0] == "/v1b3/projects/my-project/locations/europe-west1/jobs"
    environment, staged = cloud.job["environment"], cloud.staged()
    assert set(staged) == {"pipeline.pb", "extra_packages.txt", WHEEL}
    assert staged["extra_packages.txt"].decode() == f"{WHEEL}\n"
    packages = environment["workerPools"][0]["packages"]
    assert {package["name"] for package in packages} == {"extra_packages.txt", WHEEL}
    options = environment["sdkPipelineOptions"]["options"]
    assert options["pipelineUrl"].startswith(f"{cloud.url}/temp/")
    assert not options["dry_run"] and not options["save_main_session"]
    graph = beam_runner_api_pb2.Pipeline.FromString(staged["pipeline.pb"])
    assert_edges_are_declared(graph)
    (workers,) = graph.components.environments.values()
    assert f"_sdk:{beam.__version__}".encode() in workers.payload and len(workers.dependencies) == 2
    assert not cloud.cancelled


def test_what_is_staged_is_enough(cloud, built_wheel):
    files = {"in.jsonl": json_lines(prose(1000)), "list.txt": "w0\n"}
    cloud.bucket.write(files)
    write_files(cloud.folder, files)
    arguments = "ngrams @/in.jsonl -n 1-2 --stopwords @/list.txt --columns count,docs"
    arguments += " --order count --shards 2"
    run = cloud.run(f"{arguments} -o @/out --no_wait_until_finish")
    assert (run.returncode, run.stderr) == (0, b"beamcount: job job-1 is running\n")
    assert not cloud.polls and not cloud.cancelled

    write_files(cloud.folder, {WHEEL: cloud.staged()[WHEEL]})
    python = install_alone(cloud.folder / WHEEL, cloud.folder / "venv")
    cloud.run_staged(python)
    assert cloud.bucket.read("out") == local_result(arguments.replace("@", "."), cloud.folder)

    def sources(wheel):
        with zipfile.ZipFile(wheel) as archive:
            return {name for name in archive.namelist() if name.startswith("beamcount/")}

    assert sources(cloud.folder / WHEEL) == sources(built_wheel)


def test_an_install_with_no_checkout_stages_itself(cloud, built_wheel):
    python = install_alone(f"{built_wheel}[gcp]", cloud.folder / "venv")
    command = shlex.split(cloud.command("words @/in.txt -o @/out"))
    env = PLAIN_ENV | cloud.bucket.env
    subprocess.run([python.with_name("beamcount"), *command], cwd=cloud.folder, env=env, check=True)
    write_files(cloud.folder, {WHEEL: cloud.staged()[WHEEL]})
    cloud.run_staged(install_alone(cloud.folder / WHEEL, cloud.folder / "worker-venv"))
    assert rows_of(cloud.bucket.read("out")) == b"a\t1\nb\t2\n"


def test_rows_are_printed_from_the_temp_location(cloud):
    cloud.on_submission = lambda: cloud.run_staged(sys.executable)
    assert cloud.run("words @/in.txt", output_of) == "a\t1\nb\t2\n"
    assert "_SUCCESS" not in cloud.staged()


def test_the_flex_template_writes_a_job_that_commits_by_itself(cloud):
    given = {"command": "ngrams", "input": "@/in.txt", "output": "@/out", "arguments": "-n 2"}
    metadata = json.loads((ROOT / "deploy/dataflow/metadata.json").read_text())
    assert [parameter["name"] for parameter in metadata["parameters"]] == list(given)
    arguments = shlex.join(f"--{name}={value}" for name, value in given.items())
    arguments += " --template_location=@/launch/job --staging_location=@/temp --for_java=1"
    command = [sys.executable, "-c", AS_FOR_THE_SERVICE, ROOT / "deploy/dataflow/launcher.py"]
    env = os.environ | cloud.bucket.env | {"BEAMCOUNT_IMAGE": "example/beamcount:1"}
    subprocess.run([*command, *shlex.split(cloud.command(arguments))], env=env, check=True)
    assert not cloud.submissions
    assert set(cloud.staged()) == {"pipeline.pb", "extra_packages.txt", WHEEL}
    (pool,) = json.loads(cloud.bucket.read("launch")["job"])["environment"]["workerPools"]
    assert pool["sdkHarnessContainerImages"][0]["containerImage"] == "example/beamcount:1"
    cloud.run_staged(sys.executable)
    assert rows_of(cloud.bucket.read("out")) == b"a b\t1\nb a\t1\n"


def test_the_job_does_not_grow_with_its_input(cloud):
    # On disk, since the emulator would take minutes to be given so many files.
    write_files(cloud.folder, {f"in/{n % 100}/{n}.txt": "a" for n in range(100_000)})
    cloud.bucket.write({"list.txt": "".join(f"entry{n}\n" for n in range(1_000_000))})
    cloud.run("wordlist in --wordlist @/list.txt --zeros -o @/out --shared-files", output_of)
    assert len(cloud.submissions[0][1]) < 50_000
    assert len(cloud.staged()["pipeline.pb"]) < 500_000


@pytest.mark.parametrize(
    ("state", "errors", "line"),
    [
        ("CANCELLED", [], "the job was cancelled on Dataflow"),
        ("FAILED", ["Quota exceeded.\nSee"], "the job failed on Dataflow: Quota exceeded."),
        (
            "FAILED",
            [
                "Traceback (most recent call last):\n  File ...\nbeamcount.transforms.base.errors."
                "BeamcountError: a.gz is cut short [while running 'Count-ptransform-9']",
                "Workflow failed. Causes: a work item was attempted 4 times",
            ],
            "a.gz is cut short",
        ),
    ],
)
def test_a_job_that_does_not_finish_is_one_line(cloud, state, errors, line):
    cloud.state, cloud.errors = f"JOB_STATE_{state}", errors
    run = cloud.run("words @/in.txt -o @/out")
    assert (run.returncode, run.stdout, run.stderr.decode()) == (1, b"", f"beamcount: {line}\n")


def test_a_busy_service_does_not_end_a_healthy_job(cloud):
    cloud.busy = [429, 503, 429, None, 429]
    assert cloud.run("words @/in.txt -o @/out", output_of) == ""
    assert not cloud.busy and not cloud.cancelled


def test_a_change_in_beams_internals_is_named(cloud):
    program = "from apache_beam.runners.dataflow.internal import apiclient as changed\n"
    program += "del changed.DataflowApplicationClient.submit_job_description\n"
    program += "from beamcount.pipelines.cli.main import main; main()"
    command = [sys.executable, "-c", program, *shlex.split(cloud.command("words @/in.txt -o @/o"))]
    run = subprocess.run(command, env=os.environ | cloud.bucket.env, capture_output=True)
    refusal(run, f"Apache Beam {beam.__version__}", "submit_job_description")


def test_a_refused_submission_is_one_line(cloud):
    cloud.refusal = "Dataflow API has not been used in this project"
    refusal(cloud.run("words @/in.txt -o @/out"), "cannot submit the job", cloud.refusal)


@pytest.mark.parametrize("answered", [True, False])
def test_ctrl_c_cancels_the_job(cloud, answered):
    cloud.state, may_answer = "JOB_STATE_RUNNING", threading.Event()
    if not answered:
        cloud.on_submission = may_answer.wait
    with cloud.run("words @/in.txt -o @/out", start) as process:
        wait_until(lambda: cloud.polls if answered else cloud.submissions)
        process.send_signal(signal.SIGINT)
        may_answer.set()
        assert process.communicate(timeout=60) == (b"", b"")
    assert process.returncode == 130 and cloud.cancelled


@pytest.mark.parametrize(
    ("arguments", "dropped", "message"),
    [
        ("words @/in.txt -o out", "", "cannot see out: use a gs:// path"),
        ("words - -o @/out", "", "cannot read standard input"),
        ("words @/in.txt -o @/out", "--region", "Dataflow needs --region"),
        ("words @/in.txt --temp_location temp", "--temp_location", "must be a gs:// path"),
        ("words @/in.txt --template_location @/job", "", "needs -o DIR"),
    ],
)
def test_a_job_that_cannot_work_is_not_submitted(cloud, arguments, dropped, message):
    cloud.flags = " ".join(flag for flag in cloud.flags.split() if flag.split("=")[0] != dropped)
    refusal(cloud.run(arguments), message)
    assert not cloud.submissions and not cloud.staged()


def test_it_needs_credentials_and_the_extra(cloud, no_credentials, bare_python):
    command, env = cloud.command("words @/in.txt -o @/out"), cloud.bucket.env | no_credentials
    refusal(beamcount(command, cloud.folder, env=env), "gcloud auth application-default login")
    bare = [bare_python.with_name("beamcount"), *shlex.split(command)]
    refusal(subprocess.run(bare, env=PLAIN_ENV | env, capture_output=True), "pip install '.[gcp]'")
