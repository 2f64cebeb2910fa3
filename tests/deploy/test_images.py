"""The Docker files, as far as they can be checked with no Docker engine."""

import importlib.metadata
import json
import os
import re
import subprocess

import pytest
import yaml
from packaging.requirements import Requirement

from beamcount.pipelines import JOBS
from tests.support import ROOT

pytestmark = pytest.mark.deploy

DEPLOY = ROOT / "deploy"


@pytest.mark.parametrize("name", ["flink/Dockerfile", "flink/compose.yaml", "dataflow/Dockerfile"])
def test_images_have_a_beam_that_we_support(name):
    (version,) = re.findall(r"BEAM_VERSION(?:=|:-)([\d.]+)", (DEPLOY / name).read_text())
    needs = map(Requirement, importlib.metadata.requires("beamcount"))
    assert version in next(need for need in needs if need.name == "apache-beam").specifier


def test_compose_has_the_flink_that_we_test_and_workers_beside_each_task_manager():
    services = yaml.safe_load((DEPLOY / "flink/compose.yaml").read_text())["services"]
    pom = (DEPLOY / "flink/pom.xml").read_text()
    (version,) = re.findall(r"flink-runtime-web</artifactId>\s*<version>(.*?)<", pom)
    assert {s["image"] for s in services.values() if "image" in s} == {f"flink:{version}-java17"}
    pools = [service for service in services.values() if "build" in service]
    assert {pool["network_mode"] for pool in pools} == {
        f"service:{name}" for name in services if services[name]["command"] == "taskmanager"
    }
    for build in (pool["build"] for pool in pools):
        assert (DEPLOY / "flink" / build["context"] / build["dockerfile"]).is_file()


def test_the_template_describes_its_parameters_and_takes_every_command():
    parameters = json.loads((DEPLOY / "dataflow/metadata.json").read_text())["parameters"]
    assert all(parameter.keys() >= {"name", "label", "helpText"} for parameter in parameters)
    assert re.findall(r"\w+", parameters[0]["regexes"][0]) == list(JOBS)


def test_the_build_script_pushes_the_image_that_the_template_names(tmp_path):
    for tool in ("docker", "gcloud"):
        (tmp_path / tool).write_text(f'#!/bin/sh\necho {tool} "$@"\n')
        (tmp_path / tool).chmod(0o755)
    command = [DEPLOY / "dataflow/build.sh", "example/beamcount:1", "gs://bucket/beamcount.json"]
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    build, push, template = subprocess.check_output(command, env=env, text=True).splitlines()
    assert "IMAGE=example/beamcount:1 --tag example/beamcount:1" in build
    assert push == "docker push example/beamcount:1"
    assert "build gs://bucket/beamcount.json --image example/beamcount:1" in template
