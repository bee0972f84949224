"""The vocabulary that pattern kernels are written in.

    p0 p1 p2      Offsets are (row, column), and ring indices wrap round.
    p7 c  p3      q0 to q15 are the border of the 5x5 window, clockwise from its top left.
    p6 p5 p4

Everything here is inlined and free of branches, and casts to 16 bits where it can, so that LLVM
works on a whole vector of pixels at once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import int16, int32, int64, uint64

from mien.kernels import inlined

Eight = tuple[int, int, int, int, int, int, int, int]
Pair = tuple[int, int]

_ROWS = np.array([-1, -1, -1, 0, 1, 1, 1, 0])
_COLUMNS = np.array([-1, 0, 1, 1, 1, 0, -1, -1])


class Neighbourhood(NamedTuple):
    """One pixel of a padded, flattened image.

    `mean` and `median` are the whole image's, each as its floor plus its ceiling: comparing that
    with twice a grey level is exact. `map` is the number of the code map that is being made.
    """

    pixels: np.ndarray
    place: int
    stride: int
    mean: int
    median: int
    map: int


@inlined
def at(w: Neighbourhood, row: int, column: int) -> int:
    return int64(w.pixels[uint64(w.place + row * w.stride + column)])


@inlined
def c(w: Neighbourhood) -> int:
    return at(w, 0, 0)


@inlined
def p(w: Neighbourhood, i: int) -> int:
    return at(w, _ROWS[i & 7], _COLUMNS[i & 7])


@inlined
def q(w: Neighbourhood, i: int) -> int:
    """An even one lies behind p(i / 2), and an odd one between the two on either side."""
    one, other = i >> 1 & 7, (i + 1) >> 1 & 7
    return at(w, _ROWS[one] + _ROWS[other], _COLUMNS[one] + _COLUMNS[other])


@inlined
def round_ring(f: Callable[[Neighbourhood, int, int], int], w: Neighbourhood, x: int) -> Eight:
    """f(w, i, x) for i = 0..7, written out because LLVM will not unroll a loop this long."""
    first = f(w, 0, x), f(w, 1, x), f(w, 2, x), f(w, 3, x)
    return (*first, f(w, 4, x), f(w, 5, x), f(w, 6, x), f(w, 7, x))


@inlined
def ring_sum(w: Neighbourhood) -> int:
    return p(w, 0) + p(w, 1) + p(w, 2) + p(w, 3) + p(w, 4) + p(w, 5) + p(w, 6) + p(w, 7)


@inlined
def window_sum(w: Neighbourhood) -> int:
    """Nine times the local mean, which is never rounded."""
    return ring_sum(w) + c(w)


@inlined
def s(x: int) -> int:
    """1 if x >= 0, else 0."""
    # LLVM would turn a comparison with zero into a shift of all 64 bits.
    return int64(int16(x + 1) > int16(0))


@inlined
def wide_s(x: int) -> int:
    """s(x) for an x that needs 32 bits."""
    return int64(int32(x + 1) > int32(0))


@inlined
def above(x: int, threshold: int) -> int:
    return int64(int16(x) > int16(threshold))


@inlined
def digit(x: int, threshold: int) -> int:
    """2 above the threshold, 0 below its negative, else 1."""
    return above(x, threshold) + s(x + threshold)


@inlined
def high(a: int, b: int) -> int:
    return int64(max(int16(a), int16(b)))


@inlined
def low(a: int, b: int) -> int:
    return int64(min(int16(a), int16(b)))


@inlined
def magnitude(x: int) -> int:
    return high(x, -x)


@inlined
def _order(a: int, b: int) -> Pair:
    return high(a, b), low(a, b)


@inlined
def descending(v0: int, v1: int, v2: int, v3: int, v4: int, v5: int, v6: int, v7: int) -> Eight:
    """Eight values sorted by a fixed network of 19 comparisons."""
    (v0, v2), (v1, v3) = _order(v0, v2), _order(v1, v3)
    (v4, v6), (v5, v7) = _order(v4, v6), _order(v5, v7)
    (v0, v4), (v1, v5) = _order(v0, v4), _order(v1, v5)
    (v2, v6), (v3, v7) = _order(v2, v6), _order(v3, v7)
    (v0, v1), (v2, v3) = _order(v0, v1), _order(v2, v3)
    (v4, v5), (v6, v7) = _order(v4, v5), _order(v6, v7)
    (v2, v4), (v3, v5) = _order(v2, v4), _order(v3, v5)
    (v1, v4), (v3, v6) = _order(v1, v4), _order(v3, v6)
    (v1, v2), (v3, v4), (v5, v6) = _order(v1, v2), _order(v3, v4), _order(v5, v6)
    return v0, v1, v2, v3, v4, v5, v6, v7


@inlined
def ranked(key: int, i: int) -> int:
    """A key that carries its ring index, such that of two equal keys the lower index wins."""
    return key * 8 + 7 - i


@inlined
def index_of(ranked_key: int) -> int:
    return 7 - (ranked_key & 7)
