"""The text of a PDF, with its ligatures and the hyphens at its line ends undone."""

import atexit
import contextlib
import os
import pickle
import re
import subprocess
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ....base.errors import BeamcountError
from ....base.limits import MIB, too_long
from ..source import Source
from ._common import as_blocks, encrypted, paragraph_end, refusing_damage, whole

MAX_PDF_BYTES = 1024 * MIB

_LIGATURE = re.compile("[\ufb00-\ufb06]")
# PDFium joins the lines at a hyphen, and leaves one of these marks. It can miss a soft hyphen.
_HYPHEN = re.compile("[\ufffe\x02]\n?|\xad\n")
_CUT_WORD = re.compile(r"(?<=[^\W\d])[-\xad\u2010]\Z")

_IDLE: list[subprocess.Popen[bytes]] = []


def read(source: Source) -> Iterator[bytes]:
    with refusing_damage(source.name, "PDF"):
        yield from as_blocks(_joined(_pages(source), paragraph_end(source)))


def _joined(pages: Iterator[str], end: str) -> Iterator[str]:
    last = ""
    for page in pages:
        page = _HYPHEN.sub("", page.replace("\r\n", "\n"))
        page = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), page)
        if page[:1].islower() and _CUT_WORD.search(last[-2:]):
            earlier, feed, cut = last.rpartition("\n")
            yield earlier + feed
            page = cut[:-1] + page
        elif last:
            yield last + end
        last = page
    if last:
        yield last + end


def _pages(source: Source) -> Iterator[str]:
    if source.size > MAX_PDF_BYTES:
        raise BeamcountError(too_long(source.name, MAX_PDF_BYTES))
    data = whole(source.chunks(), source.name, MAX_PDF_BYTES)
    # PDFium would read what is left of a cut file, or its last version but one.
    if not (mark := data.rfind(b"%%EOF") + 1) or re.search(rb"\d \d+ obj", data[mark:]):
        raise ValueError("it has no end mark")
    has_text, pictured = False, 0
    with _reader(source.name) as process:
        assert process.stdin and process.stdout
        pickle.dump(data, process.stdin)
        process.stdin.flush()
        del data
        while (answer := pickle.load(process.stdout))[0] == "page":
            pictured += answer[1] is None
            if text := (answer[1] or "").strip():
                has_text = True
                yield text
    if answer[0] != "end":
        raise encrypted(source.name) if answer[0] == "locked" else ValueError(answer[1])
    if not has_text:
        source.remarks["no_text", source.name] += 1
    elif pictured:
        source.remarks["pictured_pages", source.name] += pictured


@contextlib.contextmanager
def _reader(name: str) -> Iterator[subprocess.Popen[bytes]]:
    """A process that runs _pdfium.py, for this thread alone. It is kept for the next file."""
    try:
        process = _IDLE.pop()
    except IndexError:
        process = _start(name)
    try:
        yield process
    except BaseException as error:
        _end(process)
        if isinstance(error, EOFError | BrokenPipeError | pickle.UnpicklingError):
            raise BeamcountError(f"{name} is corrupt, or needs too much memory to read") from error
        raise
    _IDLE.append(process)


def _start(name: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("_pdfium.py"))]
    paths = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=paths
        )
    except OSError as error:
        raise BeamcountError(f"cannot start a process to read {name}: {error}") from error


def _end(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(BrokenPipeError), process:
        process.kill()


@atexit.register
def _end_idle() -> None:
    while _IDLE:
        _end(_IDLE.pop())


os.register_at_fork(after_in_child=_IDLE.clear)
