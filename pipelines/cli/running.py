"""Runs a job in the background, so that the main thread is free for progress and for signals."""

import contextlib
import gc
import shlex
import sys
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any, BinaryIO

from ...transforms.base.errors import UsageError
from ...transforms.base.progress import Progress
from ...transforms.base.workers import Workers
from ...transforms.io.files.inputs import Inputs
from ...transforms.io.results.manifest import Manifest
from ...transforms.io.scratch import Scratch
from ...transforms.io.stores import storage
from ..job import JobSettings
from ..run.choosing import Report, choose
from ..run.in_memory import temporary_folder
from ..run.settings import Running
from . import beam_patches, printing, terminal
from .options import command, with_flags

_QUIET_SECONDS, _POLL_SECONDS = 1.0, 0.1

_cleanup = contextlib.ExitStack()


def run_command(name: str, options: dict[str, Any], ours: list[str]) -> None:
    """`ours` are the command's words without Beam's options, which may hold secrets."""
    gc.freeze()
    gc.set_threshold(100_000)  # Or a long list of files would be searched again and again.
    gc.enable()
    beam_patches.apply()
    job = command(name).job
    asked = job.settings.parse(options | {"command": shlex.join(["beamcount", name, *ours])}, name)
    if asked.output is not None:
        _run(job, asked)
        return
    if not sys.stdout:
        raise UsageError("standard output is closed: give `output`")
    on_terminal = sys.stdout.isatty()
    if on_terminal and asked.format in ("parquet", "html"):
        raise UsageError(f"{asked.format} is not for a terminal: give `output`, or redirect it")
    parent = choose(**asked.given(Running)).temporary_parent()
    folder = storage.join(_cleanup.enter_context(temporary_folder(parent)), "result")
    settings = replace(asked, output=folder, shards=1)
    if not (on_terminal and asked.format is None and terminal.has_table(asked)):
        _run(job, settings)
        with _open_part(folder) as rows:
            printing.copy_rows(rows, escape=on_terminal)
        return
    inputs = []

    def build(pipeline: Any, settings: JobSettings) -> Any:
        inputs.append(Inputs.of(pipeline))
        return job.build(pipeline, settings)

    report = _run(replace(job, build=build), terminal.for_table(settings))
    with _open_part(folder) as rows:
        terminal.show(rows, asked, Manifest.read(folder) or Manifest(), inputs[0].files)
    for footnote in report.footnotes:
        print(printing.visible(footnote))


def _open_part(folder: str) -> BinaryIO:
    (part,) = storage.files_below(folder, "part-")
    return storage.open_file(storage.join(folder, part))


def clean_up() -> None:
    """Stops the job and removes its temporary files. Safe at any moment."""
    with _cleanup:
        for scratch in Scratch.all():
            scratch.close()


def _run(job: Any, settings: JobSettings) -> Report:
    report = _watch(ThreadPoolExecutor(1).submit(job.start, settings))
    said = list(report.notices)
    if report.replaced and getattr(settings, "errors", None) == "replace":
        noun = "sequence" if report.replaced == 1 else "sequences"
        said.append(f"replaced {report.replaced} invalid {noun} with U+FFFD")
    if report.job_id:
        said.append(f"job {report.job_id} is running")
    for sentence in said:
        printing.say(with_flags(sentence))
    return report


def _watch(job: Future[Report]) -> Report:
    waited, show, is_watched = 0.0, None, sys.stderr and sys.stderr.isatty()
    with _cleanup.enter_context(contextlib.ExitStack()) as display:
        while wait([job], _POLL_SECONDS).not_done:
            waited, progress = waited + _POLL_SECONDS, next(iter(Progress.all()), None)
            if progress and progress.failure and all(workers.local for workers in Workers.all()):
                raise progress.failure
            if progress and is_watched and waited > _QUIET_SECONDS:
                sizes = [file.size for inputs in Inputs.all() for file in inputs.files]
                if None not in sizes:  # Or else the user may be typing the input.
                    show = show or display.enter_context(printing.progress())
                    show(progress.bytes_read, sum(filter(None, sizes)))
    return job.result()
