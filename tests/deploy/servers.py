"""Storage servers for tests, each on a free port of loopback.

    with servers.s3() as server:
        run(["words", f"{server.root}/in"], env=os.environ | server.env)

S3 needs ``moto[server]``, Cloud Storage needs ``gcp-storage-emulator``, and HDFS needs Maven and
JDK 17. Each server is a process of its own, so that it shares no interpreter lock with its client.
"""

from __future__ import annotations

import contextlib
import dataclasses
import getpass
import hashlib
import http.client
import http.server
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

BUCKET = "beamcount"
_HDFS_SOURCE = Path(__file__).resolve().parent / "hdfs"
_START_SECONDS = 120


@dataclasses.dataclass(frozen=True)
class Server:
    """What a client needs to use a running server."""

    root: str  # The URL of an empty bucket or folder, with no slash at the end.
    endpoint: str  # The server's HTTP address.
    env: dict[str, str]  # To be set before Beam is imported, in workers too.


@contextlib.contextmanager
def s3() -> Iterator[Server]:
    """Run moto's S3."""
    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with new_folder() as folder, process(command, folder, lambda: listening(port)):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        opener.open(urllib.request.Request(f"{endpoint}/{BUCKET}", method="PUT")).close()
        env = {
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": endpoint,
        }
        yield Server(f"s3://{BUCKET}", endpoint, env)


@contextlib.contextmanager
def gcs() -> Iterator[Server]:
    """Run a Cloud Storage emulator."""
    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "gcp_storage_emulator", "start", "--host=127.0.0.1"]
    command += [f"--port={port}", "--in-memory", f"--default-bucket={BUCKET}"]
    with new_folder() as folder, process(command, folder, lambda: listening(port)):
        # Real credentials must stay out of tests.
        # This made-up token does not expire, so the client never asks Google for another.
        credentials = folder / "credentials.json"
        made_up = dict.fromkeys(["client_id", "client_secret", "refresh_token", "token"], "test")
        credentials.write_text(
            json.dumps({"type": "authorized_user", "expiry": "2999-01-01T00:00:00Z", **made_up})
        )
        env = {
            "STORAGE_EMULATOR_HOST": endpoint,
            "GOOGLE_APPLICATION_CREDENTIALS": str(credentials),
            "GOOGLE_CLOUD_PROJECT": "test",
            "NO_GCE_CHECK": "true",
        }
        yield Server(f"gs://{BUCKET}", endpoint, env)


@contextlib.contextmanager
def hdfs() -> Iterator[Server]:
    """Run a name node and a data node. The port in ``root`` is that of WebHDFS."""
    jars = _hdfs_jars()
    user = getpass.getuser()
    with new_folder() as folder:
        java = Path(os.environ["JAVA_HOME"], "bin/java") if os.environ.get("JAVA_HOME") else "java"
        command = [str(java), "-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", str(jars / "*")]
        command += ["-Djava.net.preferIPv4Stack=true", f"-Djava.io.tmpdir={folder}"]
        command += [str(_HDFS_SOURCE / "MiniHdfs.java"), str(folder)]
        with process(command, folder, (folder / "port").exists):
            port = (folder / "port").read_text()
            endpoint = f"http://127.0.0.1:{port}"
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            mkdirs = f"{endpoint}/webhdfs/v1/{BUCKET}?op=MKDIRS&permission=777&user.name={user}"
            opener.open(urllib.request.Request(mkdirs, method="PUT")).close()
            yield Server(f"hdfs://127.0.0.1:{port}/{BUCKET}", endpoint, {})


@contextlib.contextmanager
def json_server(answer: Callable[[str, str, bytes], tuple[int, Any]]) -> Iterator[int]:
    """Run a server that answers a method, a path and a body with a status and JSON."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def respond(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, content = answer(self.command, self.path, body)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        do_GET = do_POST = do_PUT = respond

        def log_message(self, *_: Any) -> None:
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


class Proxy(http.server.ThreadingHTTPServer):
    """Stands before a server on loopback, and lets `meddle` answer in its place."""

    def __init__(self, endpoint: str) -> None:
        super().__init__(("127.0.0.1", 0), _Forwarding)
        self.behind, self.address = (
            endpoint.removeprefix("http://"),
            f"127.0.0.1:{self.server_port}",
        )
        self.requests: list[tuple[str, str]] = []
        # Takes a method, a path and a function that forwards. Gives a status and a body, or None.
        self.meddle: Callable[..., tuple[int, bytes] | None] = lambda *_: None


class _Forwarding(http.server.BaseHTTPRequestHandler):
    def respond(self) -> None:
        proxy, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))

        def forward() -> tuple[int, list[tuple[str, str]], bytes]:
            with contextlib.closing(http.client.HTTPConnection(proxy.behind)) as connection:
                connection.request(self.command, self.path, body, dict(self.headers))
                answer = connection.getresponse()
                return answer.status, answer.getheaders(), answer.read()

        proxy.requests.append((self.command, self.path))
        if own := proxy.meddle(self.command, self.path, forward):
            status, headers, content = own[0], [], own[1]
        else:
            status, headers, content = forward()
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in ("transfer-encoding", "connection"):
                self.send_header(name, value.replace(proxy.behind, proxy.address))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(content * (self.command != "HEAD"))

    def handle_expect_100(self) -> bool:
        del self.headers["Expect"]
        return super().handle_expect_100()

    protocol_version = "HTTP/1.1"
    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond

    def log_message(self, *_: Any) -> None:
        pass


@contextlib.contextmanager
def proxy(endpoint: str) -> Iterator[Proxy]:
    with Proxy(endpoint) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.shutdown()


def _hdfs_jars() -> Path:
    pom = _HDFS_SOURCE / "pom.xml"
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "beamcount"
    jars = cache / f"hdfs-{hashlib.sha256(pom.read_bytes()).hexdigest()[:12]}"
    if not jars.exists():
        cache.mkdir(parents=True, exist_ok=True)
        # Fetched aside, so that a fetch that is cut short is never taken for a whole one.
        with tempfile.TemporaryDirectory(dir=cache) as part:
            command = ["mvn", "-B", "-q", "-f", str(pom), "dependency:copy-dependencies"]
            subprocess.run([*command, f"-DoutputDirectory={part}/lib"], check=True)
            if not jars.exists():
                Path(part, "lib").rename(jars)
    return jars


@contextlib.contextmanager
def new_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="beamcount-server-") as name:
        yield Path(name)


@contextlib.contextmanager
def process(
    command: list[str], folder: Path, ready: Callable[[], bool], env: dict[str, str] | None = None
) -> Iterator[None]:
    log = folder / "log"
    with (
        log.open("wb") as out,
        subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            start_new_session=True,
            stdin=subprocess.PIPE,
            stdout=out,
            stderr=subprocess.STDOUT,
        ) as child,
    ):
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not ready():
                if child.poll() is not None or time.monotonic() > deadline:
                    tail = log.read_text(errors="replace")[-4000:]
                    raise RuntimeError(f"{command} did not start:\n{tail}")
                time.sleep(0.1)
            yield
        finally:
            # Its data is thrown away, so there is nothing to shut down in order.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
