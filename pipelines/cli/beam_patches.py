"""Changes to Beam that make the local runner quicker, and for which it has no options.

They hold for the whole process, and change no result.
"""

import functools
import types
from typing import Any

from apache_beam.runners.worker.statesampler import StateSampler
from apache_beam.transforms import core

_PROFILER_SLEEP_MS = 5  # Beam's own is 200.

_inspect = core.get_function_args_defaults


def apply() -> None:
    # Each bundle ends by waiting for its profiler to wake.
    StateSampler.__init__.__defaults__ = (_PROFILER_SLEEP_MS,)
    # Each bundle inspects all methods of all steps, again and again.
    core.get_function_args_defaults = _inspect_each_method_once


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
