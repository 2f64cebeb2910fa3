"""Runs a job in the background, so that the main thread is free for progress and for signals."""

import contextlib
import gc
import sys
import uuid
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from ...transforms import UsageError
from ...transforms.base.progress import Progress
from ...transforms.base.workers import Workers
from ...transforms.io.files.inputs import Inputs
from ...transforms.io.results.reader import Marker
from ...transforms.io.scratch import Scratch, private_folder, writing_temporary_file
from ...transforms.io.stores import storage
from ..run.choosing import Report, choose
from ..run.settings import Running
from . import beam_patches, printing
from .options import command, with_flags

_TABLE_ROWS = 20
_QUIET_SECONDS, _POLL_SECONDS = 1.0, 0.1

_cleanup = contextlib.ExitStack()


def run_command(name: str, options: dict[str, Any]) -> None:
    gc.freeze()
    gc.enable()
    beam_patches.apply()
    job = command(name).job
    settings = job.settings.parse(options, name)
    to_folder, on_terminal = "output" in options, sys.stdout.isatty()
    as_table = not to_folder and on_terminal and settings.has_keys and "format" not in options
    if not to_folder:
        if on_terminal and options.get("format") == "parquet":
            raise UsageError("Parquet is not for a terminal: give -o DIR, or redirect the output")
        options["output"] = _temporary_result(settings)
    if as_table:
        options = {"top": _TABLE_ROWS, **options, "format": "jsonl"}

    report = _watch(ThreadPoolExecutor(1).submit(job.start, job.settings.parse(options, name)))
    for sentence in report.notices:
        print(f"beamcount: {printing.visible(with_flags(sentence))}", file=sys.stderr)
    if report.replaced and options.get("errors") == "replace":
        noun = "sequence" if report.replaced == 1 else "sequences"
        print(f"beamcount: replaced {report.replaced} invalid {noun} with U+FFFD", file=sys.stderr)
    if report.job_id:
        print(f"beamcount: job {report.job_id} is running", file=sys.stderr)
    if not to_folder:
        _show(options["output"], as_table, on_terminal)


def clean_up() -> None:
    """Stops the job and removes its temporary files. Safe at any moment."""
    with _cleanup:
        for scratch in Scratch.all():
            scratch.close()


def _temporary_result(settings: Running) -> str:
    parent = choose(**settings.given(Running)).temporary_parent()
    if storage.is_remote(parent):
        folder = storage.join(parent, f"beamcount-{uuid.uuid4().hex}")
        _cleanup.callback(storage.delete_folder, folder)
        return folder
    with writing_temporary_file(parent):
        return storage.join(_cleanup.enter_context(private_folder(parent)), "result")


def _watch(job: Future[Report]) -> Report:
    waited, show = 0.0, None
    with _cleanup.enter_context(contextlib.ExitStack()) as display:
        while wait([job], _POLL_SECONDS).not_done:
            for progress in Progress.all():
                if progress.failure and all(workers.local for workers in Workers.all()):
                    raise progress.failure
            waited += _POLL_SECONDS
            if waited > _QUIET_SECONDS and Progress.all() and sys.stderr.isatty():
                sizes = [file.size for inputs in Inputs.all() for file in inputs.files]
                if None not in sizes:  # Or else the user may be typing the input.
                    show = show or display.enter_context(printing.progress())
                    show(Progress.all()[0].bytes_read, sum(filter(None, sizes)))
    return job.result()


def _show(folder: str, as_table: bool, on_terminal: bool) -> None:
    (part,) = (name for name in storage.files_below(folder) if name.startswith("part-"))
    with storage.open_file(storage.join(folder, part)) as rows:
        if as_table:
            marker = Marker.read(folder)
            assert marker
            printing.show_table(rows, marker.distinct, marker.total)
        else:
            printing.copy_rows(rows, escape=on_terminal)
