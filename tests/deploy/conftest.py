"""Clients and servers are imported only inside fixtures, so the test extra can collect these."""

import shutil

import pytest
from apache_beam.io.filesystems import FileSystems

from beamcount.transforms.io.stores import storage
from tests.deploy import remote, servers
from tests.deploy.helpers import install_alone, uv
from tests.support import ROOT


@pytest.fixture(scope="session")
def s3_server():
    with servers.s3() as server:
        yield server


@pytest.fixture(scope="session")
def gcs_server():
    with servers.gcs() as server:
        yield server


@pytest.fixture(scope="session")
def hdfs_server():
    with servers.hdfs() as server:
        yield server


@pytest.fixture
def s3(s3_server):
    return remote.S3Folder(s3_server)


@pytest.fixture
def gcs(gcs_server):
    return remote.GcsFolder(gcs_server)


@pytest.fixture
def hdfs(hdfs_server):
    return remote.HdfsFolder(hdfs_server)


@pytest.fixture(params=["s3", "gcs", "hdfs"])
def store(request, monkeypatch):
    folder = request.getfixturevalue(request.param)
    for name, value in folder.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(FileSystems, "_pipeline_options", None)
    storage._connect.cache_clear()
    return folder


@pytest.fixture
def no_credentials(tmp_path):
    """Variables that hide the servers' made-up credentials, and the user's own."""
    nowhere = str(tmp_path / "nowhere")
    emptied = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "GOOGLE_APPLICATION_CREDENTIALS"]
    moved = ["AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "BOTO_CONFIG", "CLOUDSDK_CONFIG"]
    return dict.fromkeys(emptied, "") | dict.fromkeys(moved, nowhere)


@pytest.fixture(scope="session")
def built_wheel(tmp_path_factory):
    """From a copy of the sources, which is gone afterwards."""
    folder = tmp_path_factory.mktemp("wheel")
    for name in ("pipelines", "transforms"):
        shutil.copytree(ROOT / name, folder / "source" / name)
    for name in ("README.md", "pyproject.toml", "setup.py"):
        shutil.copy(ROOT / name, folder / "source")
    uv("build", "--wheel", "--out-dir", folder, folder / "source")
    shutil.rmtree(folder / "source")
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def bare_python(built_wheel, tmp_path_factory):
    """It has beamcount from a wheel, with no extra."""
    return install_alone(built_wheel, tmp_path_factory.mktemp("bare") / "venv")
