"""Changes to Beam for which it has no options, and which change no result.

They hold for the whole process, so only the command makes them.
"""

import threading
import types
from typing import Any

import apache_beam as beam
import grpc
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.runners.worker import sdk_worker
from apache_beam.transforms import userstate

_find_specs = userstate.get_dofn_specs
_specs: dict[tuple[object, ...], tuple[set[Any], set[Any]]] = {}


def apply() -> None:
    # Building, and then each bundle, inspects all methods of all steps, again and again.
    userstate.get_dofn_specs = _find_specs_once
    # To weigh a side input for this cache, Beam walks all of it and every loaded module.
    worker_handlers.STATE_CACHE_SIZE_MB = 0
    # A worker in this process prints each traceback, and logs it too.
    sdk_worker.print = lambda *_, **__: None
    threading.excepthook = _report_unless_hung_up


def _report_unless_hung_up(failure: threading.ExceptHookArgs) -> None:
    if not isinstance(failure.exc_value, grpc.RpcError):  # As a runner does when it is done.
        threading.__excepthook__(failure)


def _find_specs_once(step: beam.DoFn) -> tuple[set[Any], set[Any]]:
    own = (value.__func__ for value in vars(step).values() if isinstance(value, types.MethodType))
    if (methods := (type(step), *own)) not in _specs:
        _specs[methods] = _find_specs(step)
    return _specs[methods]
