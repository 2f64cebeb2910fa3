"""Changes to Beam for which it has no options, and which change no result.

They hold for the whole process, so only the command makes them.
"""

import functools
import threading
import types
from typing import Any

import grpc
from apache_beam.runners.worker import sdk_worker
from apache_beam.transforms import core

_inspect = core.get_function_args_defaults


def apply() -> None:
    # Each bundle inspects all methods of all steps, again and again.
    core.get_function_args_defaults = _inspect_each_method_once
    # A worker in this process prints each traceback, and logs it too.
    sdk_worker.print = lambda *_, **__: None
    threading.excepthook = _report_unless_hung_up


def _report_unless_hung_up(failure: threading.ExceptHookArgs) -> None:
    if not isinstance(failure.exc_value, grpc.RpcError):  # As a runner does when it is done.
        threading.__excepthook__(failure)


def _inspect_each_method_once(function: Any) -> tuple[list[str], list[Any]]:
    if not (
        isinstance(function, types.MethodType) and type(function.__func__) is types.FunctionType
    ):
        return _inspect(function)
    names, defaults = _inspect_method(function.__func__)
    return list(names), list(defaults)


@functools.lru_cache(maxsize=1024)
def _inspect_method(unbound: Any) -> tuple[list[str], list[Any]]:
    return _inspect(types.MethodType(unbound, object()))
