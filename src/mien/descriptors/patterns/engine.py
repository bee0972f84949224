"""Run a per-pixel kernel over whole images: the one loop, and its compilation."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
from numba import types, uint64
from numba.extending import overload

from mien.descriptors.histograms import padded_rows
from mien.descriptors.patterns.window import Neighbourhood
from mien.kernels import inlined, kernel


def _code_at(w: Neighbourhood, *parameters: int) -> Any:
    """Stands for the pattern's kernel, which `_compiled` puts in its place."""


def _for_map(codes: Any, number: int) -> Any:
    """A kernel gives the code of the map in hand, or a pair with the codes of both maps."""


@overload(_for_map, strict=False, jit_options={"forceinline": True})
def _for_map_in_numba(codes: Any, number: Any) -> Any:
    if isinstance(codes, types.BaseTuple):
        return lambda codes, number: codes[1] if number else codes[0]
    return lambda codes, number: codes


def _scan(
    pixels: np.ndarray,
    stride: int,
    radius: int,
    statistics: np.ndarray,
    parameters: tuple[int, ...],
    out: np.ndarray,
) -> None:
    """An image is one flat run of pixels, so that even a narrow one fills the vector registers."""
    for n in range(len(pixels)):
        image, mean, median = pixels[n], statistics[n, 0], statistics[n, 1]
        for number in range(out.shape[1]):
            codes = out[n, number]
            for i in range(len(codes)):
                w = Neighbourhood(image, i + radius * (stride + 1), stride, mean, median, number)
                codes[uint64(i)] = _for_map(_code_at(w, *parameters), number)


@cache
def _source_hash() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


@cache
def _compiled(function: Callable[..., Any]) -> Callable[..., None]:
    """A copy of `_scan` around one kernel.

    Numba cannot cache a closure, and notices changes in one file only. So the copy gets the
    kernel through its globals, and a name that changes with any source in this folder.
    """
    scan = FunctionType(_scan.__code__, {**globals(), "_code_at": inlined(function)})
    scan.__qualname__ = f"{function.__name__}_{_source_hash()}"
    return kernel(scan)


def image_statistics(images: np.ndarray) -> np.ndarray:
    """Each image's mean and median, in the form that `Neighbourhood` describes."""
    pixels = images.reshape(len(images), -1)
    both = np.column_stack([pixels.mean(axis=1), np.median(pixels.astype(np.int32), axis=1)])
    return (np.floor(both) + np.ceil(both)).astype(np.int64)


def run(
    stages: list[tuple[Callable[..., Any], int, int, tuple[int, ...]]],
    images: np.ndarray,
    top: int,
    bottom: int,
    statistics: np.ndarray,
) -> np.ndarray:
    """Codes (n, maps, rows, at least w), after each (kernel, radius, maps, parameters)."""
    margin = sum(radius for _, radius, _, _ in stages)
    # The scan ends in a spare row.
    # In sums of 8-bit pixels LLVM sees that no cast to 16 bits matters, and so works in 64.
    pixels = padded_rows(images, top, bottom + 1, margin).astype(np.uint16)
    count, _, stride = pixels.shape
    for function, radius, maps, parameters in stages:
        margin -= radius
        out = np.empty(
            (count, maps, (bottom - top) * stride + 2 * margin * (stride + 1)), np.uint16
        )
        _compiled(function)(pixels.reshape(count, -1), stride, radius, statistics, parameters, out)
        pixels = out
    return pixels.reshape(count, -1, bottom - top, stride)
