"""What is refused before a job is sent anywhere."""

import os

import pytest

from tests.deploy import servers
from tests.support import beamcount, refusal, write_files

pytestmark = pytest.mark.deploy

SEPARATE = "--environment_type EXTERNAL --environment_config {nowhere}"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (f"words in.txt -o {{url}}/out {SEPARATE}", ["cannot see in.txt", "--shared-files"]),
        ("words {url}/in.txt -o new/out", ["cannot see new/out", "--shared-files"]),
        ("words {url}/in.txt -o {url}/out --stopwords in.txt", ["cannot see in.txt"]),
        ("words - -o out --shared-files", ["cannot read standard input"]),
        ("words in.txt -o out --stopwords - --shared-files", ["cannot read standard input"]),
        ("words {url}/in.txt", ["-o DIR", "--temp_location"]),
        ("words in.txt --shared-files --no_wait_until_finish", ["-o DIR"]),
        ("words in.txt -o out --environment_type LOOPBACK --no_wait_until_finish", ["LOOPBACK"]),
        ("words in.txt --workers 2", ["--workers", "FlinkRunner"]),
        ("words in.txt --runner PortableRunner", ["needs --job_endpoint"]),
        ("words in.txt --runner Flunk", ["--runner Flunk", "FlinkRunner"]),
        ("words in.txt --environment_type LOOPBACK", ["cannot reach Flink at"]),
        ("words in.txt -o out --shared-files --job_endpoint {nowhere}", ["reach the job server"]),
    ],
)
def test_a_job_that_cannot_work_is_not_submitted(s3, tmp_path, arguments, words):
    write_files(tmp_path, {"in.txt": "a"})
    s3.write({"in.txt": "a"})
    nowhere = f"127.0.0.1:{servers.free_port()}"
    name, rest = arguments.format(url=s3.url, nowhere=nowhere).split(" ", 1)
    flink = f"--runner FlinkRunner --flink_master {nowhere}"
    refusal(beamcount(f"{name} {flink} {rest}", tmp_path, env=s3.env, input=b"a"), *words)
    assert (os.listdir(tmp_path), list(s3.read())) == (["in.txt"], ["in.txt"])
