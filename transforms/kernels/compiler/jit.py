"""Compiles annotated Python functions with Numba."""

import contextlib
import functools
import inspect
import threading
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numpy.typing import NDArray

from .cache import KernelFiles

Function = TypeVar("Function", bound=Callable[..., Any])

# A kernel reads the plain types and may write to the `Out` ones.
Bytes = Annotated[NDArray[np.uint8], types.Array(types.uint8, 1, "C", readonly=True)]
Ids = Annotated[NDArray[np.uint32], types.Array(types.uint32, 1, "C", readonly=True)]
Ints = Annotated[NDArray[np.int64], types.Array(types.int64, 1, "C", readonly=True)]
OutBytes = Annotated[NDArray[np.uint8], types.uint8[::1]]
OutIds = Annotated[NDArray[np.uint32], types.uint32[::1]]
OutInts = Annotated[NDArray[np.int64], types.int64[::1]]

_SCALARS = {int: types.int64, bool: types.boolean}

# Kernels never allocate, so they need no reference counts, which are slow in an inner loop.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_compiling = threading.Lock()


def kernel(function: Function) -> Function:
    """Compiles at the first call, for the annotated types alone, and runs without the GIL."""
    compiled: Callable[..., Any] | None = None

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            with _compiling:
                compiled = compiled or _compile(function)
        return compiled(*arguments)

    return cast(Function, call)


def helper(function: Function) -> Function:
    """Marks a function that only kernels call."""
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )


def as_helper(a_kernel: Function) -> Function:
    """For another kernel to call."""
    return helper(inspect.unwrap(a_kernel))


def _compile(function: Callable[..., Any]) -> Callable[..., Any]:
    hints = [parameter.annotation for parameter in inspect.signature(function).parameters.values()]
    signature = tuple(_SCALARS.get(hint) or hint.__metadata__[0] for hint in hints)
    if not numba.config.BOUNDSCHECK:  # Numba's cache does not tell checked code from unchecked.
        # This fails if neither the install folder nor the home can hold a cache.
        with contextlib.suppress(RuntimeError, OSError):
            cached = numba.njit(nogil=True, cache=True, **_OPTIONS)(function)
            name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
            cached._cache._cache_file = KernelFiles(cached._cache.cache_path, name)
            if not _load(cached, signature):
                cached.compile(signature)
            cached.disable_compile()
            return cached
    return numba.njit(signature, nogil=True, **_OPTIONS)(function)


def _load(cached: Any, signature: tuple[Any, ...]) -> bool:
    """Numba's own loading first imports its whole compiler: a sixth of a short run."""
    with contextlib.suppress(AttributeError), global_compiler_lock:
        if loaded := cached._cache._load_overload(signature, cached.targetctx):
            cached.add_overload(loaded)
            return True
    return False
