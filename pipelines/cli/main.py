"""Runs one command: starts its job, watches it, shows its result and words its failure."""

import gc
import logging
import os
import signal
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader
from typing import NoReturn

from ...transforms.base.errors import BeamcountError, UsageError
from ..run import failures
from .options import with_flags
from .parsing import parse
from .printing import say

FAILED, REFUSED = 1, 2
_SIGNALLED = 128


class _NeedlessImports:
    """Beam and Numba import these if they can: a third of the start-up, of no use to a job."""

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        if name in ("apache_beam.io.gcp.bigquery", "bson", "pandas", "pymongo", "scipy"):
            raise ModuleNotFoundError(name, name=name)
        # Beam insists on this one, so it is put off until it is used.
        if name == "httplib2" and (spec := PathFinder.find_spec(name)) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            return spec
        return None


def main() -> NoReturn:
    _start_quietly()
    _fill_closed_streams()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: _exit(_SIGNALLED + number))
    try:
        name, options, ours = parse(sys.argv[1:])
        if "beam_args" not in options:
            sys.meta_path.insert(0, _NeedlessImports())
        from .running import run_command

        run_command(name, options, ours)
        if sys.stdout:
            sys.stdout.flush()
    except BrokenPipeError:
        _exit(_SIGNALLED + signal.SIGPIPE)
    except Exception as error:
        if os.environ.get("BEAMCOUNT_DEBUG"):
            logging.exception("")
        _exit(REFUSED if isinstance(error, UsageError) else FAILED, explain(error))
    _exit(0)


def explain(error: BaseException) -> str:
    """One line, even if a runner has wrapped the cause in tracebacks."""
    text = str(error).strip()
    if remote := failures.our_message(text):
        return with_flags(remote)
    if isinstance(error, BeamcountError):
        return with_flags(failures.without_step(text))
    return failures.last_cause(text) or f"{type(error).__name__}: {failures.first_line(text)}"


def _start_quietly() -> None:
    # Importing Beam makes a million objects that live to the end. Collecting them finds nothing.
    gc.disable()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, and we use none.
    os.environ.setdefault("POLARS_MAX_THREADS", "1")  # Its searches run on our threads.
    # Arrow would reserve 1 GiB, which counts against a cap on memory.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64MiB")
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    if not os.environ.get("BEAMCOUNT_DEBUG"):
        logging.disable()
        logging.captureWarnings(True)  # A filter would lose to those that Beam adds later.


def _fill_closed_streams() -> None:
    """Or else the next file that is opened would take the place of one."""
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)


def _exit(status: int, message: str | None = None) -> NoReturn:
    """Leaves at once: Python's own exit would wait for the workers, then take Beam apart."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        if clean_up := getattr(
            sys.modules.get("beamcount.pipelines.cli.running"), "clean_up", None
        ):
            clean_up()
    except Exception as error:
        message = message or explain(error)
    finally:
        if message:
            say(message)
        os._exit(status)
