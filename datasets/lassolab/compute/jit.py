"""Compile kernels with numba. The window's start-up never imports this module."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel_with(**options: Any) -> Callable[[_Function], _Function]:
    """Like `kernel`, with more of numba's options, such as ``fastmath`` or ``inline``."""
    options |= {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Callable[[_Function], _Function], numba.njit(**options))


def kernel(function: _Function) -> _Function:
    """Compile on first use, cache on disk, release the GIL, and divide by zero as numpy does."""
    return kernel_with()(function)


def lean_kernel(function: _Function) -> _Function:
    """A `kernel` that makes no arrays, and so counts no references to them.

    It compiles sooner, and passing it a tuple of arrays costs nothing.
    """
    return kernel_with(_nrt=False)(function)


def inner_kernel(function: _Function) -> _Function:
    """A `lean_kernel` that only other kernels call. Python must never call it."""
    return kernel_with(_nrt=False, no_cpython_wrapper=True)(function)


@cache
def _announce_compiling() -> None:
    logging.getLogger("lassolab").info("Compiling fast routines. This happens only on first use.")


class _CompileListener(event.Listener):
    def on_start(self, event: event.Event) -> None:
        _announce_compiling()

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _CompileListener())
