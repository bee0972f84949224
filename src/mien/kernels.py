"""Compile Numba kernels on first use, and keep them on disk for later processes."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

inlined = numba.njit(forceinline=True, error_model="numpy")


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # If no folder is writable, each process compiles for itself.
        compiled.enable_caching()
    return compiled
