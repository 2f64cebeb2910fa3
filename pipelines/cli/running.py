"""Runs a job in the background, so that the main thread is free for progress and for signals."""

import contextlib
import gc
import importlib
import sys
import tempfile
import uuid
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from beamcount.pipelines import runners
from beamcount.pipelines.cli import printing
from beamcount.pipelines.job import Report
from beamcount.transforms import UsageError
from beamcount.transforms.io import storage
from beamcount.transforms.io.results import Marker
from beamcount.transforms.io.workspace import Workspace, private_folder

_TABLE_ROWS = 20
_QUIET_SECONDS, _POLL_SECONDS = 1.0, 0.1

_cleanup = contextlib.ExitStack()


def run_command(name: str, options: dict[str, Any]) -> None:
    gc.freeze()
    gc.enable()
    to_folder, on_terminal = "output" in options, sys.stdout.isatty()
    has_keys = name != "stats" and (name != "chars" or "each" in options)
    as_table = not to_folder and on_terminal and has_keys and "format" not in options
    if not to_folder:
        if on_terminal and options.get("format") == "parquet":
            raise UsageError("Parquet is not for a terminal: give -o DIR, or redirect the output")
        options["output"] = _temporary_result(options)
    if as_table:
        options = {"top": _TABLE_ROWS, **options, "format": "jsonl"}

    run = importlib.import_module(f"beamcount.pipelines.{name}").run
    report = _watch(ThreadPoolExecutor(1).submit(run, **options))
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
        for workspace in Workspace.all():
            workspace.close()


def _temporary_result(options: dict[str, Any]) -> str:
    parent = tempfile.gettempdir()
    if "beam_args" in options:
        chosen = {name: options[name] for name in runners.OPTIONS if name in options}
        parent = runners.choose(**chosen).temporary_parent()
    if storage.is_remote(parent):
        folder = storage.join(parent, f"beamcount-{uuid.uuid4().hex}")
        _cleanup.callback(storage.delete_folder, folder)
        return folder
    with storage.naming("write a temporary file in", parent):
        return storage.join(_cleanup.enter_context(private_folder(parent)), "result")


def _watch(job: Future[Report]) -> Report:
    waited, show = 0.0, None
    with _cleanup.enter_context(contextlib.ExitStack()) as display:
        while wait([job], _POLL_SECONDS).not_done:
            workspaces = Workspace.all()
            for workspace in workspaces:
                if workspace.failure:
                    raise workspace.failure
            waited += _POLL_SECONDS
            if waited > _QUIET_SECONDS and workspaces and sys.stderr.isatty():
                sizes = [file.size for file in workspaces[0].inputs]
                if None not in sizes:  # Or else the user may be typing the input.
                    show = show or display.enter_context(printing.progress())
                    show(workspaces[0].bytes_read, sum(filter(None, sizes)))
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
